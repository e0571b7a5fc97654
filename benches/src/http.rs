//! MCP calls a second over HTTP on loopback: our server beside a plain rmcp one.

use std::{
    net::SocketAddr,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use axum::serve::ListenerExt;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::{Value, json};
use standard_tool::BoxError;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    runtime::Builder,
    task::JoinSet,
};

use crate::{
    peers::Rmcp,
    report::{median, table},
    workload::{NAME, arguments, search, tools},
};

const ADDRESS: &str = "127.0.0.1:0";
const PROTOCOL: &str = "2026-07-28";
const CONNECTIONS: usize = 8;
pub(crate) const ROUNDS: usize = 21;
const ROUND: Duration = Duration::from_millis(200);

type Ready = mpsc::Sender<SocketAddr>;

async fn ours(ready: Ready) -> Result<(), BoxError> {
    let server = standard_tool_mcp::Server::new(tools()?)
        .bind(ADDRESS)
        .await?;
    ready.send(server.local_addr())?;
    Ok(server.serve().await?)
}

/// rmcp in its quickest setting, which is also ours: no sessions, and plain JSON replies.
async fn plain(ready: Ready) -> Result<(), BoxError> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let server = Rmcp::new();
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let listener = TcpListener::bind(ADDRESS).await?;
    ready.send(listener.local_addr()?)?;
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}

/// Runs a server on one thread of its own, until the program ends.
fn start<F: Future<Output = Result<(), BoxError>> + 'static>(
    serve: fn(Ready) -> F,
) -> Result<SocketAddr, BoxError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let (ready, address) = mpsc::channel();
    std::thread::spawn(move || {
        runtime
            .block_on(serve(ready))
            .inspect_err(|error| eprintln!("{error}"))
    });
    Ok(address.recv()?)
}

/// Text that every right reply holds.
pub(crate) fn part_of_result(arguments: &str) -> Result<String, BoxError> {
    let result = serde_json::to_value(search(serde_json::from_str(arguments)?))?;
    Ok(result["orders"][4].to_string())
}

fn request(address: SocketAddr, arguments: &str) -> Result<Arc<str>, BoxError> {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": PROTOCOL,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": NAME, "arguments": serde_json::from_str::<Value>(arguments)?, "_meta": meta});
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let head = format!(
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\nAccept: application/json, text/event-stream\r\n\
         Content-Type: application/json\r\nMCP-Protocol-Version: {PROTOCOL}\r\nMcp-Method: tools/call\r\n\
         Mcp-Name: {NAME}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    Ok((head + &body).into())
}

/// Calls on one connection until `end`, and counts the replies, each of which must hold `expected`. It is written on
/// a bare socket so that the server, and not the client, sets the pace.
async fn drive(
    address: SocketAddr,
    request: Arc<str>,
    expected: Arc<str>,
    end: Instant,
) -> Result<u32, BoxError> {
    let mut stream = BufReader::new(TcpStream::connect(address).await?);
    stream.get_ref().set_nodelay(true)?;
    let mut replies = 0;
    while Instant::now() < end {
        stream.write_all(request.as_bytes()).await?;
        let mut head = String::new();
        while stream.read_line(&mut head).await? > "\r\n".len() {}
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![
            0;
            length
                .ok_or_else(|| format!("a reply has no length: {head}"))?
                .parse()?
        ];
        stream.read_exact(&mut body).await?;
        let body = String::from_utf8(body)?;
        if !body.contains(&*expected) {
            return Err(format!("a reply lacks the result: {body}").into());
        }
        replies += 1;
    }
    Ok(replies)
}

pub(crate) async fn calls_a_second(address: SocketAddr, arguments: &str) -> Result<f64, BoxError> {
    let expected: Arc<str> = part_of_result(arguments)?.into();
    let (request, started) = (request(address, arguments)?, Instant::now());
    let connections: JoinSet<_> = (0..CONNECTIONS)
        .map(|_| drive(address, request.clone(), expected.clone(), started + ROUND))
        .collect();
    let replies = connections
        .join_all()
        .await
        .into_iter()
        .sum::<Result<u32, _>>()?;
    Ok(f64::from(replies) / started.elapsed().as_secs_f64())
}

pub(crate) fn markdown() -> Result<String, BoxError> {
    let servers = [start(ours)?, start(plain)?];
    let client = Builder::new_current_thread().enable_all().build()?;
    let mut rows = Vec::new();
    for (size, arguments) in arguments() {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (address, samples) in servers.iter().zip(&mut samples) {
                samples.push(client.block_on(calls_a_second(*address, &arguments))?);
            }
        }
        let [ours, plain] = samples.map(median);
        rows.push(vec![
            size.to_owned(),
            format!("{ours:.0}"),
            format!("{plain:.0}"),
            format!("{:.2}", ours / plain),
        ]);
    }
    Ok(table(
        &[
            "Arguments",
            "`standard-tool-mcp`, calls/s",
            "Plain rmcp, calls/s",
            "Ratio",
        ],
        rows,
    ))
}
