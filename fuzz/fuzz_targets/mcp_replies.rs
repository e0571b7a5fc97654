//! Whatever a server replies, the MCP client ends each request with a result or an error.
//!
//! The input has the replies in turn, with a NUL between them and `@` for the request's id. A server on loopback sends
//! each as JSON if it starts with `{`, and otherwise as an event stream.
//!
//! ```sh
//! mkdir -p fuzz/corpus/mcp_replies
//! cargo +nightly fuzz run --sanitizer none mcp_replies fuzz/corpus/mcp_replies fuzz/seeds/mcp_replies
//! ```
#![no_main]

use std::{
    collections::VecDeque,
    sync::{LazyLock, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use standard_tool::{Context, StandardTool};
use standard_tool_mcp::Client;
use tokio::{
    net::TcpListener,
    runtime::{Builder, Runtime},
};

static REPLIES: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());

static SERVER: LazyLock<(Runtime, String)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let router = axum::Router::new().route("/", axum::routing::post(reply));
    runtime.spawn(axum::serve(listener, router).into_future());
    (runtime, url)
});

async fn reply(request: String) -> impl axum::response::IntoResponse {
    let id = serde_json::from_str::<Value>(&request).unwrap()["id"].to_string();
    let template = REPLIES.lock().unwrap().pop_front().unwrap_or_default();
    let kind = match template.first() {
        Some(b'{') => "application/json",
        _ => "text/event-stream",
    };
    let body = Vec::from_iter(template.split(|byte| *byte == b'@')).join(id.as_bytes());
    ([("content-type", kind)], body)
}

libfuzzer_sys::fuzz_target!(|replies: &[u8]| {
    let (runtime, url) = &*SERVER;
    *REPLIES.lock().unwrap() = replies.split(|byte| *byte == 0).map(Vec::from).collect();
    runtime.block_on(async {
        let patience = Duration::from_millis(200);
        let client = Client::url(url).connect_timeout(patience).timeout(patience);
        let Ok(client) = client.connect().await else {
            return;
        };
        for tool in &client.tools() {
            _ = tool.execute(json!({"a": 1}).into(), Context::new()).await;
        }
        client.shutdown().await;
    });
});
