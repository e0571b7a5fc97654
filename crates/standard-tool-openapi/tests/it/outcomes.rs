//! What a call reports is true: redirects, compressed bodies, and what an error holds.

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde_json::{Value, json};
use standard_tool::ErrorKind;
use standard_tool_openapi::OpenApi;

use crate::support::*;

/// 4,000 times the letter `a`.
const GZIP: &[u8] =
    b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xed\xc1\x31\x01\x00\x00\x00\xc2\xa0\xac\
    \xeb\x5f\xc2\x18\x3e\x40\x01\x00\x00\x00\x6f\x03\xeb\xbe\x85\x78\xa0\x0f\x00\x00";

fn redirect(status: u16, location: &str) -> Response {
    let status = StatusCode::from_u16(status).unwrap();
    (status, [("location", location)]).into_response()
}

/// Redirects `/notes` to `/notes/`, which answers with `then`.
async fn moved(status: u16, then: StatusCode) -> Server {
    Server::answering(move |seen| match seen.target.as_str() {
        "/notes" => redirect(status, "/notes/"),
        _ => (then, "there").into_response(),
    })
    .await
}

fn noting(method: &str) -> OpenApi {
    let note = body("application/json", json!({"properties": {"text": {}}}));
    api(&format!("{method} /notes"), json!({"requestBody": note}))
}

fn requests(server: &Server) -> Vec<String> {
    let line = |seen: &Seen| format!("{} {} {}", seen.method, seen.target, seen.text());
    server.take().iter().map(line).collect()
}

#[tokio::test]
async fn a_write_fails_at_a_301_or_302() {
    for status in [301, 302] {
        let server = moved(status, StatusCode::OK).await;
        for method in ["post", "put", "patch", "delete"] {
            let error = call(&server.tools(noting(method)), json!({}))
                .await
                .unwrap_err();
            let message = error.to_string();
            assert!(
                message.contains("/notes/") && message.contains("may have taken effect"),
                "{message}"
            );
            assert_eq!(
                error.data(),
                Some(&json!({"status": status, "location": "/notes/"}))
            );
            assert_eq!(server.take().len(), 1);
        }
    }
}

#[tokio::test]
async fn any_other_redirect_keeps_the_method_and_the_body() {
    for (method, status) in [("post", 307), ("delete", 308), ("get", 301), ("query", 302)] {
        let server = moved(status, StatusCode::OK).await;
        let output = call(&server.tools(noting(method)), json!({"text": 1})).await;
        assert_eq!(output.unwrap().into_value(), "there");
        let expected = format!(r#"{} /notes/ {{"text":1}}"#, method.to_uppercase());
        assert_eq!(requests(&server)[1], expected);
    }
}

#[tokio::test]
async fn a_write_that_gets_a_303_succeeded_whatever_follows() {
    let server = moved(303, StatusCode::OK).await;
    let output = call(&server.tools(noting("post")), json!({})).await;
    assert_eq!(output.unwrap().into_value(), "there");
    assert_eq!(requests(&server), ["POST /notes {}", "GET /notes/ "]);

    let server = moved(303, StatusCode::FORBIDDEN).await;
    let output = call(&server.tools(noting("post")), json!({}))
        .await
        .unwrap();
    assert_eq!(output.text(), Some("HTTP 303 See Other\nLocation: /notes/"));
    assert!(call(&server.tools(noting("get")), json!({})).await.is_err());
}

async fn compressed(status: StatusCode, body: &'static [u8]) -> Server {
    let headers = [("content-type", "text/plain"), ("content-encoding", "gzip")];
    Server::answering(move |_| (status, headers, body)).await
}

#[tokio::test]
async fn a_compressed_body_is_decoded_and_then_held_to_the_limit() {
    let server = compressed(StatusCode::OK, GZIP).await;
    let limited = |bytes| server.tools(api("get /", json!({})).response_limit(bytes));
    let output = call(&limited(4000), json!({})).await.unwrap();
    assert_eq!(output.into_value(), "a".repeat(4000));
    assert_eq!(
        server.take()[0].header("accept-encoding"),
        "gzip, deflate, br, zstd"
    );
    let error = call(&limited(3999), json!({})).await.unwrap_err();
    assert!(error.to_string().contains("limit of 3999 bytes"), "{error}");

    let server = compressed(StatusCode::CONFLICT, GZIP).await;
    let error = call(&server.tools(api("get /", json!({}))), json!({})).await;
    assert_eq!(error.unwrap_err().data().unwrap()["body"], "a".repeat(4000));
}

#[tokio::test]
async fn a_body_that_cannot_be_decoded_does_not_hide_the_status() {
    for (status, start) in [
        (
            StatusCode::CREATED,
            "the request succeeded (HTTP 201 Created), but",
        ),
        (StatusCode::CONFLICT, "HTTP 409 Conflict"),
    ] {
        let server = compressed(status, b"plain").await;
        let error = call(&server.tools(noting("post")), json!({}))
            .await
            .unwrap_err();
        assert!(error.to_string().starts_with(start), "{error}");
    }
}

#[tokio::test]
async fn retry_after_is_reported_and_never_acted_on() {
    let date = "Fri, 31 Dec 1999 23:59:59 GMT";
    for (status, header, in_data) in [(429, "30", json!(30)), (503, date, json!(date))] {
        let code = StatusCode::from_u16(status).unwrap();
        let server = Server::answering(move |_| (code, [("retry-after", header)])).await;
        let error = call(&server.tools(noting("get")), json!({}))
            .await
            .unwrap_err();
        assert!(
            error
                .to_string()
                .contains(&format!("Retry-After: {header}")),
            "{error}"
        );
        assert_eq!(
            error.data(),
            Some(&json!({"status": status, "retry_after": in_data}))
        );
        assert_eq!(server.take().len(), 1);
    }
}

#[tokio::test]
async fn an_error_never_repeats_a_secret_pin_or_a_secret_argument() {
    let server = Server::answering(|seen| {
        let echo = json!({"url": seen.target, "raw": seen.text(), "got": seen.json(), "n": 47110});
        (StatusCode::BAD_REQUEST, axum::Json(echo))
    })
    .await;
    let card = json!({"properties": {"pin": {"writeOnly": true}, "bank": {}}});
    let fields = json!({"password": {"format": "password"}, "cards": {"items": reference("Card")}});
    let operation = json!({"requestBody": body("application/json", json!({"properties": fields}))});
    let document = document("post /{account}", operation, json!({"Card": card}));
    let tools = server.tools(
        OpenApi::from_value(document)
            .unwrap()
            .pin_secret("account", "acme/east 1"),
    );

    let arguments = json!({"password": "hun\"ter\n2", "cards": [{"pin": 4711, "bank": "Giro"}]});
    let error = call(&tools, arguments).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Failed);
    let body: &Value = &error.data().unwrap()["body"];
    let cards = json!([{"pin": "[hidden]", "bank": "Giro"}]);
    assert_eq!(body["got"], json!({"password": "[hidden]", "cards": cards}));
    assert_eq!(
        (&body["url"], &body["n"]),
        (&json!("/[hidden]"), &json!(47110))
    );
    let shown = format!("{error} {error:?}").replace("47110", "");
    for secret in ["acme", "hun", "4711"] {
        assert!(!shown.contains(secret), "{shown}");
    }
}
