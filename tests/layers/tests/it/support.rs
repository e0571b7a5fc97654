use std::sync::LazyLock;

use opentelemetry::trace::{TraceContextExt, TraceId, TracerProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use rig_agent::{
    AgentBuilder,
    test_utils::{MockCompletionModel, MockTurn},
};
use serde_json::{Value, json};
use standard_tool::{ToolSet, tool};
use standard_tool_mcp::Server;
use standard_tool_rig::rig_0_44::to_rig;
use tracing::Instrument;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{filter::LevelFilter, prelude::*};

/// Shouts a word.
#[tool]
pub(crate) fn shout(#[schemars(length(min = 1))] word: &str) -> String {
    assert!(word != "boom");
    word.to_uppercase()
}

static EXPORTER: LazyLock<InMemorySpanExporter> = LazyLock::new(|| {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder()
        .with_simple_exporter(exporter.clone())
        .build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    tracing_subscriber::registry()
        .with(LevelFilter::INFO)
        .with(layer)
        .init();
    exporter
});

/// Every test that calls a tool starts with this. A span that is first reached while the
/// subscriber is being set may stay switched off for all of them.
pub(crate) fn start_exporting() {
    LazyLock::force(&EXPORTER);
}

/// The spans that have ended, in that order.
pub(crate) fn exported() -> Vec<SpanData> {
    EXPORTER.get_finished_spans().unwrap()
}

/// The ended spans of a trace whose names begin like this.
pub(crate) fn spans_of(trace: TraceId, name: &str) -> Vec<SpanData> {
    let mut spans = exported();
    spans.retain(|span| span.span_context.trace_id() == trace && span.name.starts_with(name));
    spans
}

/// Does the work in a trace of its own, and gives that trace's `execute_tool` spans. The work
/// must not call `execute` before its first poll, when there may be no subscriber yet.
pub(crate) async fn traced(work: impl Future) -> Vec<SpanData> {
    start_exporting();
    let root = tracing::info_span!(parent: None, "test");
    let trace = root.context().span().span_context().trace_id();
    work.instrument(root).await;
    spans_of(trace, "execute_tool")
}

pub(crate) fn attribute(span: &SpanData, key: &str) -> Option<String> {
    let found = span.attributes.iter().find(|pair| pair.key.as_str() == key);
    found.map(|pair| pair.value.to_string())
}

/// Serves over MCP until the test ends, and gives the URL.
pub(crate) async fn serve(tools: ToolSet) -> String {
    let server = Server::new(tools).shutdown_signal(std::future::pending());
    let server = server.bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", server.local_addr());
    tokio::spawn(server.serve());
    url
}

pub(crate) fn http() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap()
}

/// An MCP call of `shout` by hand, which can have any id and `_meta`.
pub(crate) fn request(url: &str, id: Value, meta: Value) -> reqwest::RequestBuilder {
    let params = json!({"name": "shout", "arguments": {"word": "hi"}, "_meta": meta});
    http()
        .post(url)
        .header("accept", "application/json, text/event-stream")
        .json(&json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}))
}

pub(crate) async fn text_of(request: reqwest::RequestBuilder) -> Value {
    let mut reply: Value = request.send().await.unwrap().json().await.unwrap();
    reply["result"]["content"][0]["text"].take()
}

/// Claude's reply, with a call for each id, tool and input.
pub(crate) fn claude_reply(calls: &[(&str, &str, Value)]) -> Value {
    let blocks = calls.iter().map(
        |(id, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}),
    );
    json!({"type": "message", "role": "assistant", "content": blocks.collect::<Value>()})
}

/// Runs a rig agent whose model calls `shout`, and gives the history that the model then saw.
pub(crate) async fn run_in_rig(tools: &ToolSet) -> String {
    let call = MockTurn::tool_call("rig_1", "shout", json!({"word": "hi"}));
    let model = MockCompletionModel::from_turns([call, MockTurn::text("Done.")]);
    let agent = AgentBuilder::new(model.clone())
        .dynamic_tools(to_rig(tools).unwrap())
        .build();
    agent.prompt("Go.").max_turns(2).await.unwrap();
    format!("{:?}", model.requests().pop().unwrap().chat_history)
}
