//! Reading standard input, on a thread of its own.
//!
//! A read of Tokio's standard input can't be cancelled, so it would keep the program alive after `SIGTERM`. And rmcp
//! leaves a request that it can't parse waiting for a reply.

use std::{
    io::{self, BufRead, Read},
    sync::Arc,
};

use rmcp::{
    ErrorData,
    model::{
        CallToolRequest, ClientJsonRpcMessage, ClientRequest, JsonRpcRequest, RequestId,
        ServerJsonRpcMessage,
    },
};
use serde::{Deserialize, de::IgnoredAny};
use tokio::sync::mpsc;

use crate::{
    server::{bypass::Bypass, peek::Peek},
    wire::text::is_plain,
};

/// A message, or the reply to a line that is none.
pub(super) type Line = Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>>;

pub(super) fn start(limit: usize) -> io::Result<mpsc::Receiver<Line>> {
    let (sender, lines) = mpsc::channel(16);
    std::thread::Builder::new()
        .name("mcp-stdin".into())
        .spawn(move || {
            let mut input = io::stdin().lock();
            while let Ok(Some(line)) = read(&mut input, limit)
                && sender.blocking_send(line).is_ok()
            {}
        })?;
    Ok(lines)
}

/// The next line that needs handling, or none at the end of the input.
fn read(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    loop {
        let mut line = Vec::new();
        if input
            .take((limit as u64).saturating_add(1))
            .read_until(b'\n', &mut line)?
            == 0
        {
            return Ok(None);
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let (id, error) = if line.len() > limit && !line.ends_with(b"\n") {
            // The id may come last, so the rest of the line streams past in search of it.
            let id = request_id(text.chain(&mut *input));
            input.skip_until(b'\n')?;
            (
                id,
                ErrorData::invalid_request(
                    format!("the request is larger than {limit} bytes"),
                    None,
                ),
            )
        } else if let Some(call) = call(text) {
            return Ok(Some(Ok(call)));
        } else {
            match serde_json::from_slice(text) {
                // This server asks nothing, and rmcp would end the session over an answer that comes first.
                Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => continue,
                Ok(message) => return Ok(Some(Ok(message))),
                Err(error) if error.is_data() => (
                    request_id(text),
                    ErrorData::invalid_request("this is not a JSON-RPC 2.0 request", None),
                ),
                Err(error) => (
                    request_id(text),
                    ErrorData::parse_error(format!("unreadable JSON: {error}"), None),
                ),
            }
        };
        // A reply to anything but a request could be echoed back for ever.
        if id.is_some() {
            return Ok(Some(Err(Box::new(ServerJsonRpcMessage::error(error, id)))));
        } else if !text.trim_ascii().is_empty() {
            tracing::warn!("skipped a line of input: {}", error.message);
        }
    }
}

/// A call with its arguments taken out. Any that is out of the ordinary is rmcp's to read, or to refuse.
fn call(text: &[u8]) -> Option<ClientJsonRpcMessage> {
    let peek = Peek::new(text);
    peek.tool()?;
    let (arguments, rest) = peek.split(text).filter(|(arguments, _)| {
        is_plain(arguments) || serde_json::from_str::<serde_json::Value>(arguments).is_ok()
    })?;
    // Told no type, rmcp would try that of every other request first.
    let mut sent: JsonRpcRequest<CallToolRequest> = serde_json::from_slice(&rest).ok()?;
    sent.request
        .extensions
        .insert(Arc::new(Bypass::new(Some(arguments), true)));
    Some(ClientJsonRpcMessage::request(
        ClientRequest::CallToolRequest(sent.request),
        sent.id,
    ))
}

/// Skipping a value checks less than parsing it, so this gets past deep nesting, huge numbers and lone surrogates.
fn request_id(text: impl Read) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    Envelope::deserialize(&mut serde_json::Deserializer::from_reader(text))
        .ok()
        .map(|envelope| envelope.id)
}
