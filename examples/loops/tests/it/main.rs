//! Each example, against a scripted model on loopback.
#![allow(clippy::unwrap_used)]

use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::HeaderMap, routing::post};
use serde_json::{Value, json};

/// Runs an example, whose model gives `replies` in turn. Gives the conversation of its last request.
async fn run(
    program: &str,
    prefix: &str,
    path: &str,
    key_header: &'static str,
    replies: [Value; 2],
) -> Value {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let model = move |headers: HeaderMap, Json(body): Json<Value>| async move {
        assert!(headers[key_header].to_str().unwrap().ends_with("test-key"));
        assert!(body["tools"].to_string().contains("search_orders"));
        let mut seen = seen.lock().unwrap();
        seen.push(body);
        Json(replies[seen.len() - 1].clone())
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route(path, post(model))).into_future());
    let settings = [
        ("BASE_URL", base.as_str()),
        ("API_KEY", "test-key"),
        ("MODEL", "m"),
    ];
    let mut command = tokio::process::Command::new(program);
    command
        .envs(settings.map(|(name, value)| (format!("{prefix}_{name}"), value)))
        .env("NO_PROXY", "127.0.0.1");
    let output = command.output().await.unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "One has.\n",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    requests.lock().unwrap().pop().unwrap()
}

#[tokio::test]
async fn openai() {
    let arguments =
        json!({"status": "shipped", "customer": null, "total": null, "limit": 1}).to_string();
    let turn = json!([{"type": "reasoning", "id": "r"}, {"type": "function_call", "call_id": "c", "name": "search_orders", "arguments": arguments}]);
    let done = json!({"output": [{"type": "message", "content": [{"type": "output_text", "text": "One has."}]}]});
    let last = run(
        env!("CARGO_BIN_EXE_openai"),
        "OPENAI",
        "/responses",
        "authorization",
        [json!({"output": turn}), done],
    )
    .await;
    assert_eq!(json!(last["input"].as_array().unwrap()[1..3]), turn);
    assert!(
        last["input"][3]["output"]
            .as_str()
            .unwrap()
            .contains(r#""id":1007"#)
    );
}

#[tokio::test]
async fn anthropic() {
    let call = json!([{"type": "tool_use", "id": "c", "name": "search_orders", "input": {"status": "shipped", "limit": 1}}]);
    let replies = [call.clone(), json!([{"type": "text", "text": "One has."}])]
        .map(|content| json!({"type": "message", "content": content}));
    let last = run(
        env!("CARGO_BIN_EXE_anthropic"),
        "ANTHROPIC",
        "/v1/messages",
        "x-api-key",
        replies,
    )
    .await;
    assert_eq!(
        last["messages"][1],
        json!({"role": "assistant", "content": call})
    );
    assert!(
        last["messages"][2]["content"][0]["content"]
            .as_str()
            .unwrap()
            .contains(r#""id":1007"#)
    );
}

#[tokio::test]
async fn gemini() {
    let call = json!({"functionCall": {"name": "search_orders", "args": {"status": "shipped", "limit": 1.0}}, "thoughtSignature": "s"});
    let replies = [call.clone(), json!({"text": "One has."})]
        .map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}));
    let last = run(
        env!("CARGO_BIN_EXE_gemini"),
        "GEMINI",
        "/v1beta/models/m:generateContent",
        "x-goog-api-key",
        replies,
    )
    .await;
    assert_eq!(last["contents"][1]["parts"][0], call);
    assert_eq!(
        last["contents"][2]["parts"][0]["functionResponse"]["response"]["output"][0]["id"],
        1007
    );
}
