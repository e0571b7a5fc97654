//! Calls a second over HTTP, beside a plain rmcp server for the same function: `cargo bench -p standard-tool-mcp`.
//!
//! The plain server is rmcp at its fastest: no sessions, JSON replies, no router, and no schema enforced. Rounds
//! alternate, so that both meet the same noise.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::serve::ListenerExt;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{self, CallToolRequestParams, CallToolResponse, CallToolResult},
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{BoxError, tool, tool_set};
use standard_tool_mcp::Server;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

const CONNECTIONS: usize = 64;
const ROUNDS: usize = 21;
const ROUND: Duration = Duration::from_millis(400);

#[derive(Deserialize, JsonSchema)]
struct Query {
    #[schemars(length(min = 1))]
    customer: String,
    #[schemars(range(min = 1, max = 100))]
    limit: u32,
    tags: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    orders: Vec<Order>,
}

#[derive(Serialize, JsonSchema)]
struct Order {
    id: u32,
    customer: String,
    tags: Vec<String>,
}

/// Finds orders.
#[tool]
fn search(#[input] query: Query) -> Page {
    let order = |id| Order { id, customer: query.customer.clone(), tags: query.tags.clone() };
    Page { orders: (0..query.limit).map(order).collect() }
}

#[derive(Clone)]
struct Plain(Arc<model::Tool>);

impl ServerHandler for Plain {
    fn get_tool(&self, _: &str) -> Option<model::Tool> {
        Some(model::Tool::clone(&self.0))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let failed = |error: serde_json::Error| ErrorData::invalid_params(error.to_string(), None);
        let query = serde_json::from_value(Value::Object(call.arguments.unwrap_or_default())).map_err(failed)?;
        Ok(CallToolResult::structured(serde_json::to_value(search(query)).map_err(failed)?).into())
    }
}

async fn start_plain() -> Result<SocketAddr, BoxError> {
    let handler =
        Plain(Arc::new(model::Tool::new("search", "", model::JsonObject::new()).with_input_schema::<Query>()));
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::<NeverSessionManager>::default(), config);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).into_future());
    Ok(address)
}

fn request() -> String {
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {
        "name": "search",
        "arguments": {"customer": "Ada Lovelace", "limit": 5, "tags": ["gift", "express"]},
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        },
    }})
    .to_string();
    format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAccept: application/json, text/event-stream\r\n\
         Content-Type: application/json\r\nMCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\n\
         Mcp-Name: search\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// One round. A reply is small enough to come in one read, and any other shows as a failure.
async fn calls_a_second(address: SocketAddr) -> Result<f64, BoxError> {
    let (request, started) = (request(), Instant::now());
    let connection = async || {
        let (mut stream, mut reply, mut calls) = (TcpStream::connect(address).await?, [0; 4096], 0_u32);
        while started.elapsed() < ROUND {
            stream.write_all(request.as_bytes()).await?;
            let length = stream.read(&mut reply).await?;
            let reply = std::str::from_utf8(&reply[..length])?;
            if !reply.contains(r#""isError":false"#) {
                return Err(BoxError::from(format!("unexpected reply: {reply}")));
            }
            calls += 1;
        }
        Ok(calls)
    };
    let calls = futures_util::future::try_join_all((0..CONNECTIONS).map(|_| connection())).await?;
    Ok(f64::from(calls.into_iter().sum::<u32>()) / started.elapsed().as_secs_f64())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let server =
        Server::new(tool_set![search_tool()]?).shutdown_signal(std::future::pending()).bind("127.0.0.1:0").await?;
    let (ours, plain) = (server.local_addr(), start_plain().await?);
    tokio::spawn(server.serve());

    // `cargo test --all-targets` runs this without the flag, and one round shows that it works.
    let count = if std::env::args().any(|argument| argument == "--bench") { ROUNDS } else { 1 };
    let mut rounds = Vec::new();
    for _ in 0..count {
        rounds.push((calls_a_second(ours).await?, calls_a_second(plain).await?));
    }
    println!("standard-tool-mcp  {:>6.0} calls/s", median(rounds.iter().map(|round| round.0)));
    println!("plain rmcp         {:>6.0} calls/s", median(rounds.iter().map(|round| round.1)));
    println!("ratio              {:>6.2}", median(rounds.iter().map(|round| round.0 / round.1)));
    Ok(())
}
