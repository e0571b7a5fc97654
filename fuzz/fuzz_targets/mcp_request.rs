//! Any body gets an answer from the MCP server, and never a 500. No socket is opened.
//!
//! ```sh
//! mkdir -p fuzz/corpus/mcp_request
//! cargo +nightly fuzz run --sanitizer none mcp_request fuzz/corpus/mcp_request fuzz/seeds/mcp_request
//! ```
#![no_main]

use std::{sync::LazyLock, time::Duration};

use http_body_util::BodyExt;
use serde_json::Value;
use standard_tool::{Tool, tool_set};
use standard_tool_mcp::{HttpService, Server};
use tokio::runtime::{Builder, Runtime};
use tower_service::Service;

static SERVER: LazyLock<(Runtime, HttpService)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let echo = Tool::builder("f", "f").handler(|input: Value, _| async { Ok(input) });
    let service = runtime.block_on(async { Server::new(tool_set![echo].unwrap()).into_service() });
    (runtime, service.unwrap())
});

libfuzzer_sys::fuzz_target!(|body: &str| {
    let (runtime, service) = &*SERVER;
    let message: Value = serde_json::from_str(body).unwrap_or_default();
    for version in ["2025-03-26", "2025-11-25", "2026-07-28"] {
        let request = http::Request::post("/mcp")
            .header("host", "127.0.0.1")
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", version)
            .header("mcp-method", message["method"].as_str().unwrap_or_default())
            .header("mcp-name", "f");
        let Ok(request) = request.body(body.to_owned()) else {
            return;
        };
        runtime.block_on(async {
            let response = service.clone().call(request).await.unwrap();
            assert!(!response.status().is_server_error(), "{body}");
            // A subscription never ends.
            _ = tokio::time::timeout(Duration::from_millis(2), response.into_body().collect())
                .await;
        });
    }
});
