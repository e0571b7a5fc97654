//! The ways in which real servers encode a reply or word an error, over each transport.

#[path = "../../examples/mcp_fixture/raw.rs"]
mod raw;

use std::{io::Write, process::Command, time::Duration};

use axum::{Json, Router, response::IntoResponse, routing::post};
use flate2::{Compression, write::GzEncoder};
use http::StatusCode;
use serde_json::{Value, json};
use standard_tool::{Context, Error, ErrorKind, Output, ToolSet};
use standard_tool_mcp::{Client, Server};

use crate::support::{NEW, OLD, call, fixture, request, run, start, start_app};

async fn over_http(media_type: &'static str, coding: &'static str) -> String {
    let answer = async move |request: String| {
        let Some(mut body) = raw::answer(&request) else {
            return StatusCode::ACCEPTED.into_response();
        };
        if media_type == "text/event-stream" {
            body = [b": hello\n\ndata: ", &body[..], b"\n\n"].concat();
        }
        if coding == "gzip" {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&body).unwrap();
            body = encoder.finish().unwrap();
        }
        (
            [("content-type", media_type), ("content-encoding", coding)],
            body,
        )
            .into_response()
    };
    start_app(Router::new().route("/mcp", post(answer))).await
}

/// On standard input, and over HTTP as JSON, as events, and as each of those compressed.
async fn on_each_transport() -> Vec<ToolSet> {
    let mut command = Command::new(fixture());
    command.arg("raw");
    let mut builders = vec![Client::command(command)];
    for coding in ["identity", "gzip"] {
        for media_type in ["application/json", "text/event-stream"] {
            builders.push(Client::url(over_http(media_type, coding).await));
        }
    }
    let mut sets = Vec::new();
    for builder in builders {
        // A reply that was skipped shows as a timeout.
        sets.push(
            builder
                .timeout(Duration::from_secs(30))
                .connect()
                .await
                .unwrap()
                .tools(),
        );
    }
    sets
}

fn with_result(result: &str) -> String {
    format!(r#"{{"result":{result},"jsonrpc":"2.0","id":ID}}"#)
}

fn with_text(text: &str) -> String {
    with_result(&format!(
        r#"{{"content":[{{"type":"text","text":"{text}"}}]}}"#
    ))
}

async fn say(tools: &ToolSet, reply: &str) -> Result<Output, Error> {
    run(tools, "say", json!({"reply": reply})).await
}

#[tokio::test]
async fn an_odd_reply_gives_its_value() {
    let cases = [
        (with_text(r"good \ud83d"), json!("good \u{fffd}")),
        (
            with_text(r"\udc4d\ud83d\ud83d\udc4d \\ud83d"),
            json!("\u{fffd}\u{fffd}👍 \\ud83d"),
        ),
        (with_text("caf¤"), json!("caf\u{fffd}")),
        (format!("\u{feff}{}", with_text("a")), json!("a")),
        (with_text("a").replace("ID", r#""ID""#), json!("a")),
        (with_text("a").replace("ID", "ID.0"), json!("a")),
        (
            with_text("a").replace("ID", r#"ID,"error":null"#),
            json!("a"),
        ),
        (with_result(r#"{"content":"bare"}"#), json!("bare")),
        (
            with_result(r#"{"content":{"type":"text","text":"one"},"isError":null}"#),
            json!("one"),
        ),
        (
            with_result(r#"{"content":null,"structured_content":{"a":1},"_meta":null}"#),
            json!({"a": 1}),
        ),
    ];
    for tools in on_each_transport().await {
        for (reply, value) in &cases {
            let output = say(&tools, reply).await;
            assert_eq!(
                &output
                    .unwrap_or_else(|error| panic!("{reply}: {error}"))
                    .into_value(),
                value,
                "{reply}"
            );
        }
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_fails_its_call_which_ran() {
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let structured = |value: &str| {
        with_result(&format!(
            r#"{{"structuredContent":{{"id":9,"a":{value}}}}}"#
        ))
    };
    let replies = [
        structured("NaN"),
        structured("-Infinity"),
        structured("1e999"),
        structured(&deep),
        with_text("a\tb \\\" } \\x"),
        with_result("null"),
        r#"{"jsonrpc":"2.0","id":ID}"#.into(),
        r#"{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"te"#.into(),
    ];
    for tools in on_each_transport().await {
        for reply in &replies {
            let error = say(&tools, reply).await.unwrap_err();
            assert_eq!(
                error.kind(),
                ErrorKind::InvalidOutput,
                "{reply:.80}: {error}"
            );
            assert!(
                error
                    .to_string()
                    .ends_with("the call ran, and may have taken effect")
            );
        }
        assert_eq!(
            say(&tools, &with_text("a")).await.unwrap().into_value(),
            "a"
        );
    }
}

#[tokio::test]
async fn a_reply_past_the_limit_fails_its_call_alone() {
    for tools in &on_each_transport().await[..3] {
        let error = say(tools, &with_text("HUGE")).await.unwrap_err();
        assert_ne!(error.kind(), ErrorKind::TimedOut);
        assert!(
            error.to_string().ends_with("may have taken effect"),
            "{error}"
        );
        assert_eq!(say(tools, &with_text("a")).await.unwrap().into_value(), "a");
    }
}

#[tokio::test]
async fn a_log_line_is_no_reply_even_with_an_id() {
    let tools = &on_each_transport().await[0];
    let logs = r#"{"id":ID,"error":"slow"}
{"id":ID,"result":NaN}
reply {"jsonrpc":"2.0","id":ID,"result":{}}"#;
    let output = say(tools, &format!("{logs}\n{}", with_text("a"))).await;
    assert_eq!(output.unwrap().into_value(), "a");
}

#[tokio::test]
async fn an_error_is_one_however_it_is_worded() {
    let with_error =
        |error: &str| format!(r#"{{"jsonrpc":"2.0","id":ID,"result":null,"error":{error}}}"#);
    let cases = [
        (with_error(r#""no disk""#), "no disk"),
        (with_error(r#"{"message":"no disk"}"#), "no disk"),
        (
            with_error(r#"{"code":"ENOSPC","message":"no disk"}"#),
            "no disk",
        ),
        (
            with_error(r#"{"code":1,"message":"","data":{"detail":"no disk"}}"#),
            "no disk",
        ),
        (
            with_error(r#"{"code":1}"#),
            r#"the server gave the error {"code":1}"#,
        ),
        (
            with_result(r#"{"is_error":true,"content":["no disk"]}"#),
            "no disk",
        ),
        (
            with_result(r#"{"isError":"true","content":"no disk"}"#),
            "no disk",
        ),
        (
            with_result(r#"{"isError":true,"structuredContent":{"error":{"message":"no disk"}}}"#),
            "no disk",
        ),
        (
            with_result(r#"{"isError":true,"content":["no disk",{"type":"image","data":"!"}]}"#),
            "no disk",
        ),
    ];
    for tools in on_each_transport().await {
        for (reply, message) in &cases {
            let error = say(&tools, reply).await.unwrap_err();
            assert_eq!(
                (error.kind(), &*error.to_string()),
                (ErrorKind::Failed, *message),
                "{reply}"
            );
        }
    }
}

#[tokio::test]
async fn an_image_may_be_a_data_url_or_in_the_alphabet_for_urls() {
    let tools = &on_each_transport().await[0];
    for data in ["+/8=", "-_8", "data:image/png;base64,+/8="] {
        let result =
            json!({"content": [{"type": "image", "data": data, "mime_type": "image/png"}]});
        let output = say(tools, &with_result(&result.to_string())).await.unwrap();
        assert_eq!(
            output.media(),
            [standard_tool::Attachment::image([0xfb, 0xff], "image/png")]
        );
    }
}

#[tokio::test]
async fn long_numbers_keep_their_digits_and_a_repeated_key_is_sent_once() {
    const DIGITS: &str = "123456789012345678901.25";
    let reply = with_result(&format!(
        r#"{{"content":[{{"type":"text","text":REQUEST}}],"structuredContent":{{"n":{DIGITS}}}}}"#
    ));
    for tools in on_each_transport().await {
        let send = async |fields: &str| {
            let input = standard_tool::Json::from_text(format!(
                "{{\n{fields},\n\"reply\":{}}}",
                json!(reply)
            ));
            tools.execute("say", input, Context::new()).await.unwrap()
        };
        let output = send(&format!(r#""sent":{DIGITS}"#)).await;
        assert!(
            output
                .text()
                .unwrap()
                .contains(&format!(r#""sent":{DIGITS}"#))
        );
        let output = send(r#""a":"unchecked","\u0061":"checked""#).await;
        assert!(!output.text().unwrap().contains("unchecked"));

        let url = start(Server::new(tools)).await;
        let params =
            json!({"name": "say", "arguments": {"reply": reply}, "_meta": {"progressToken": 1}});
        let served = request(&url, OLD, "tools/call", params)
            .send()
            .await
            .unwrap();
        assert!(
            served
                .text()
                .await
                .unwrap()
                .contains(&format!(r#""structuredContent":{{"n":{DIGITS}}}"#))
        );
    }
}

#[tokio::test]
async fn an_error_is_served_again_as_it_came_unless_it_is_masked() {
    let mut result = json!({
        "isError": true,
        "content": [
            {"type": "image", "data": "YWJj", "mimeType": "image/png"},
            {"type": "text", "text": "no such button", "annotations": {"priority": 0.5}},
            {"type": "resource", "resource": {"uri": "a:page", "text": "x".repeat(5000)}},
        ],
        "structuredContent": {"code": 7},
        "_meta": {"example/trace": "t-1"},
    });
    let tools = on_each_transport().await.remove(0);
    let served = async |tools: ToolSet, result: &Value| {
        let url = start(Server::new(tools)).await;
        let mut again = call(
            &url,
            OLD,
            "say",
            json!({"reply": with_result(&result.to_string())}),
        )
        .await;
        again["_meta"]
            .as_object_mut()
            .unwrap()
            .remove("standard-tool/error");
        again
    };
    assert_eq!(served(tools.clone(), &result).await, result);
    result.as_object_mut().unwrap().remove("structuredContent");
    assert_eq!(served(tools.clone(), &result).await, result);

    let limited = served(tools.output_limit(300), &result).await;
    assert_eq!(
        (&limited["content"][1], &limited["_meta"]),
        (&result["content"][1], &result["_meta"])
    );
    assert!(limited.to_string().len() < 700, "{limited}");
    let masked = served(tools.mask_errors(), &result).await;
    assert_eq!(
        masked,
        json!({"isError": true, "content": [{"type": "text", "text": "the tool failed"}], "_meta": {}})
    );
}

#[tokio::test]
async fn a_tool_with_an_invalid_header_mark_is_skipped_by_name() {
    let answer = async |Json(message): Json<Value>| {
        let tool = |name, header| {
            let region = json!({"type": "string", "x-mcp-header": header});
            json!({"name": name, "inputSchema": {"type": "object", "properties": {"region": region}}})
        };
        let mut result = match message["method"].as_str() {
            Some("tools/list") => {
                json!({"tools": [tool("bad", "no spaces"), tool("good", "Region")]})
            }
            _ => json!({"supportedVersions": [NEW], "capabilities": {"tools": {}}}),
        };
        result["resultType"] = "complete".into();
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
        Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))
    };
    let url = start_app(Router::new().route("/mcp", post(answer))).await;
    let client = Client::url(url).connect().await.unwrap();
    assert_eq!(
        client
            .tools()
            .iter()
            .map(|tool| tool.name())
            .collect::<Vec<_>>(),
        ["good"]
    );
    assert!(
        client.skipped()[0]
            .to_string()
            .starts_with("bad: its input schema has an invalid `x-mcp-header`")
    );
}
