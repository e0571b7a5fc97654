use std::time::Duration;

use http::StatusCode;
use serde_json::{Value, json};
use standard_tool::{AttachmentKind, Error, ErrorKind, Output};
use standard_tool_openapi::OpenApi;
use tokio::net::TcpSocket;

use crate::support::*;

fn counter() -> OpenApi {
    let schema = json!({"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]});
    let content = json!({"application/xml": {}, "application/json": {"schema": schema}});
    api(
        "post /",
        json!({"responses": {"200": {"content": content}}}),
    )
}

async fn answered(
    api: OpenApi,
    status: u16,
    content_type: &'static str,
    body: impl AsRef<[u8]>,
) -> Result<Output, Error> {
    let reply = (
        StatusCode::from_u16(status).unwrap(),
        [("content-type", content_type)],
        body.as_ref().to_vec(),
    );
    let server = Server::answering(move |_| reply.clone()).await;
    call(&server.tools(api), json!({})).await
}

#[tokio::test]
async fn json_is_asked_for_where_there_is_a_choice() {
    let server = Server::start().await;
    assert_eq!(
        server
            .sent(&server.tools(counter()), json!({}))
            .await
            .header("accept"),
        "application/json, */*;q=0.5"
    );
}

#[tokio::test]
async fn output_is_neither_checked_nor_advertised_unless_asked() {
    let drifted = r#"{"count": "many"}"#;
    assert_eq!(
        tools(counter())
            .find("op")
            .unwrap()
            .output_json_schema()
            .unwrap(),
        None
    );
    assert_eq!(
        answered(counter(), 200, "application/json", drifted)
            .await
            .unwrap()
            .into_value(),
        json!({"count": "many"})
    );

    let error = answered(
        counter().check_output(true),
        200,
        "application/json",
        drifted,
    )
    .await
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidOutput);
    assert!(error.to_string().contains("count"), "{error}");
}

#[tokio::test]
async fn a_success_without_a_body_is_a_success() {
    for (status, body, text) in [
        (204, "", "HTTP 204 No Content"),
        (200, "", "HTTP 200 OK"),
        (200, "\n", "HTTP 200 OK"),
    ] {
        let output = answered(
            counter().check_output(true),
            status,
            "application/json",
            body,
        )
        .await
        .unwrap();
        assert_eq!(
            (output.to_value(), output.text()),
            (Value::Null, Some(text))
        );
    }
}

#[tokio::test]
async fn text_is_decoded_by_its_content_type() {
    let cases: [(_, &[u8], _); 6] = [
        ("application/problem+json", b"\xef\xbb\xbf[1]", json!([1])),
        ("application/json", b"OK", json!("OK")),
        ("text/plain", b"007", json!("007")),
        ("text/plain", b"[1]", json!("[1]")),
        (
            "TEXT/CSV; charset=\"ISO-8859-1\"",
            b"caf\xe9",
            json!("café"),
        ),
        ("application/atom+xml", b"<a/>", json!("<a/>")),
    ];
    for (content_type, body, expected) in cases {
        assert_eq!(
            answered(counter(), 200, content_type, body)
                .await
                .unwrap()
                .into_value(),
            expected
        );
    }
}

#[tokio::test]
async fn images_and_other_bytes_are_media() {
    use AttachmentKind::{Audio, Image, Resource};
    for (content_type, kind) in [
        ("image/png", Image),
        ("audio/wav", Audio),
        ("application/pdf", Resource),
    ] {
        let output = answered(
            counter().check_output(true),
            200,
            content_type,
            b"\x89\xff\x00",
        )
        .await
        .unwrap();
        let [media] = output.media() else {
            panic!("{output:?}")
        };
        assert_eq!(
            (media.kind(), media.mime_type(), media.bytes()),
            (kind, Some(content_type), &b"\x89\xff\x00"[..])
        );
    }
}

#[tokio::test]
async fn a_failure_has_its_status_and_body() {
    let error = answered(
        counter(),
        422,
        "application/json",
        r#"{"detail": "too late"}"#,
    )
    .await
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Failed);
    assert_eq!(
        error.to_string(),
        r#"HTTP 422 Unprocessable Entity: {"detail":"too late"}"#
    );
    assert_eq!(
        error.data(),
        Some(&json!({"status": 422, "body": {"detail": "too late"}}))
    );

    let error = answered(counter(), 502, "text/html", "é".repeat(1_000_000))
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        format!(
            "HTTP 502 Bad Gateway (the request may have taken effect): {}…",
            "é".repeat(2_000)
        )
    );
}

#[tokio::test]
async fn a_response_has_a_size_limit() {
    assert!(
        answered(counter().response_limit(4), 200, "text/plain", "1234")
            .await
            .is_ok()
    );
    let error = answered(counter().response_limit(4), 201, "text/plain", "12345")
        .await
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("the request succeeded (HTTP 201 Created), but"),
        "{error}"
    );
}

#[tokio::test]
async fn a_silent_server_times_out_and_an_absent_one_is_unavailable() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/?key=SECRET", socket.local_addr().unwrap());

    let error = call(&tools(counter().base_url(&url)), json!({}))
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(!format!("{error:?}").contains("SECRET"));

    let _never_accepts = socket.listen(1).unwrap();
    let hurried = tools(counter().base_url(&url).timeout(Duration::from_millis(50)));
    assert_eq!(
        call(&hurried, json!({})).await.unwrap_err().kind(),
        ErrorKind::TimedOut
    );
}
