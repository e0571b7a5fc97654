use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use standard_tool::{Context, Definition, Error, Output, RawSchema, Tool, ToolSet};
use standard_tool_mcp::Server;

pub(crate) const NEW: &str = "2026-07-28";
pub(crate) const OLD: &str = "2025-11-25";

/// Serves until the test ends, and gives the URL.
pub(crate) async fn start(server: Server) -> String {
    let server = server
        .shutdown_signal(std::future::pending())
        .bind("127.0.0.1:0")
        .await
        .unwrap();
    let url = format!("http://{}/mcp", server.local_addr());
    tokio::spawn(server.serve());
    url
}

pub(crate) async fn start_app(app: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, app).await });
    url
}

pub(crate) fn server(tools: impl IntoIterator<Item = Tool>) -> Server {
    Server::new(ToolSet::from_tools(tools).unwrap())
}

pub(crate) fn request(
    url: &str,
    version: &str,
    method: &str,
    mut params: Value,
) -> reqwest::RequestBuilder {
    let mut request = reqwest::Client::builder()
        .tls_certs_only([])
        .build()
        .unwrap()
        .post(url);
    if version == NEW {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        params["_meta"]["io.modelcontextprotocol/clientInfo"] =
            json!({"name": "test", "version": "1"});
        request = request.header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }
    }
    request
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", version)
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

pub(crate) async fn reply(request: reqwest::RequestBuilder) -> Value {
    request.send().await.unwrap().json().await.unwrap()
}

pub(crate) async fn list(url: &str, version: &str) -> Value {
    reply(request(url, version, "tools/list", json!({}))).await["result"]["tools"].take()
}

pub(crate) async fn call(url: &str, version: &str, name: &str, arguments: Value) -> Value {
    reply(request(
        url,
        version,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    ))
    .await["result"]
        .take()
}

pub(crate) async fn run(tools: &ToolSet, name: &str, input: Value) -> Result<Output, Error> {
    tools.execute(name, input.into(), Context::new()).await
}

pub(crate) fn schema(schema: Value) -> RawSchema {
    RawSchema::new(schema).unwrap()
}

pub(crate) fn echo(definition: Definition) -> Tool {
    Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) })
}

pub(crate) fn giving(name: &str, output: Output) -> Tool {
    Tool::from_definition(Definition::new(name, ""), move |_, _| {
        std::future::ready(Ok(output.clone()))
    })
}

/// Waits for something that is on its way. The deadline is only there to end a test that has failed.
pub(crate) async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), waiting)
        .await
        .unwrap();
}

/// The `mcp_fixture` example. Plain `cargo test` builds it, and with `--test` or `--all-targets` it is built here.
pub(crate) fn fixture() -> PathBuf {
    let path = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .with_file_name("examples")
        .join("mcp_fixture");
    if !path.exists() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        cargo
            .args(["build", "--example", "mcp_fixture"])
            .args((!cfg!(debug_assertions)).then_some("--release"));
        assert!(cargo.status().unwrap().success());
    }
    path
}
