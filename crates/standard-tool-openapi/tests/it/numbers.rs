use http::StatusCode;
use serde_json::{Value, json};
use standard_tool::{Context, ErrorKind, Json};

use crate::support::*;

const LONG: [&str; 6] = [
    "123456789012345678901",
    "100000000000000000000",
    "-9223372036854775809",
    "12345678901234567.89",
    "0.1234567890123456789",
    "1.00000000000000000001e5",
];

#[tokio::test]
async fn a_request_has_the_digits_that_were_written() {
    let server = Server::start().await;
    let parameters = [("p", "path"), ("q", "query"), ("h", "header")];
    let parameters = parameters.map(|(name, location)| parameter(name, location));
    let schema = json!({"properties": {"b": {"type": "array", "items": {"type": "number"}}}});
    for (media_type, before, after) in [
        ("application/json", "{\"b\":[", "]}"),
        ("application/x-www-form-urlencoded", "b=", ""),
        ("multipart/form-data", "\r\n\r\n", "\r\n"),
    ] {
        let operation =
            json!({"parameters": parameters, "requestBody": body(media_type, schema.clone())});
        let tools = server.tools(api("post /{p}", operation));
        for n in LONG {
            let text = format!(r#"{{"p": {n}, "q": [{n}, "\"{n}"], "h": {n}, "b": [{n}]}}"#);
            tools
                .execute("op", Json::from_text(text), Context::new())
                .await
                .unwrap();
            let [seen] = server.take().try_into().unwrap();
            assert_eq!(seen.target, format!("/{n}?q={n}&q=%22{n}"));
            assert_eq!(seen.header("h"), n);
            assert!(
                seen.text().contains(&format!("{before}{n}{after}")),
                "{}",
                seen.text()
            );
        }
    }
}

#[tokio::test]
async fn a_number_that_may_have_been_rounded_is_not_sent() {
    let server = Server::start().await;
    let fields = json!({"id": {"type": "integer"}, "sum": {"type": "number"}, "any": {}});
    let api = posting(json!({"properties": fields}), json!({}));
    let tools = server.tools(api.clone());
    for (name, number) in [
        ("id", "100000000000000000001"),
        ("any", "[100000000000000000001]"),
        ("sum", "12345678901234567.89"),
    ] {
        let rounded: Value = serde_json::from_str(number).unwrap();
        let refusal = server.refusal(&tools, json!({name: rounded})).await;
        assert!(
            refusal.starts_with(name)
                && (refusal.contains("digits") || refusal.contains("held exactly")),
            "{refusal}"
        );
    }
    let exact = json!({"id": u64::MAX, "sum": 6.02214076e23, "any": 0.1 + 0.2});
    assert_eq!(server.sent(&tools, exact.clone()).await.json(), exact);

    let error = call(&server.tools(api.pin("id", 1e20)), json!({}))
        .await
        .unwrap_err();
    let cause = std::error::Error::source(&error).unwrap().to_string();
    assert!(
        error.kind() == ErrorKind::Internal && cause.contains("held exactly"),
        "{cause}"
    );
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn a_response_keeps_its_digits() {
    let answering = async |status, text: String| {
        let headers = [("content-type", "application/json")];
        let server = Server::answering(move |_| (status, headers, text.clone())).await;
        call(&server.tools(api("get /", json!({}))), json!({})).await
    };
    for n in LONG {
        let output = answering(StatusCode::OK, format!("[{n}, 1.5]"))
            .await
            .unwrap();
        let expected = format!("[{n},1.5]");
        assert_eq!(output.json().to_string(), expected);

        let error = answering(StatusCode::GONE, format!("[{n}]"))
            .await
            .unwrap_err();
        assert_eq!(error.to_string(), format!("HTTP 410 Gone: [{n}]"));
        let data = error.data_json().unwrap().to_string();
        assert!(data.contains(&format!(r#""body":[{n}]"#)), "{data}");
    }
}
