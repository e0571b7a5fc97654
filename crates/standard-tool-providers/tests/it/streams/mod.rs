//! Streams, written here after each API's documents. `recorded` has real ones.

mod bodies;
mod endings;
mod formats;
#[cfg(feature = "bedrock-frames")]
mod frames;
mod quirks;
mod turns;
mod versions;
mod vertex;

use serde_json::{Value, json};
use standard_tool::ToolSet;
use standard_tool_providers::{Bound, Delta};

use crate::{echo, provider};

#[derive(Debug, PartialEq)]
pub(crate) struct Read {
    pub(crate) deltas: Vec<Delta>,
    pub(crate) reply: Value,
}

pub(crate) fn pushed<'a>(
    bound: &Bound,
    events: impl IntoIterator<Item = &'a Value>,
) -> Result<Read, String> {
    let mut stream = bound.stream();
    let mut deltas = Vec::new();
    // An error is ignored here, since `finish` must give it again.
    for event in events {
        deltas.extend(stream.push(event).unwrap_or_default());
    }
    let reply = stream.finish().map_err(|error| error.to_string())?;
    Ok(Read { deltas, reply })
}

/// Feeds a body in pieces of the lengths that `next_length` gives.
pub(crate) fn fed(
    bound: &Bound,
    mut body: &[u8],
    mut next_length: impl FnMut() -> usize,
) -> Result<Read, String> {
    let mut stream = bound.stream();
    let mut deltas = Vec::new();
    while !body.is_empty() {
        let (piece, rest) = body.split_at(next_length().min(body.len()));
        deltas.extend(stream.feed(piece).unwrap_or_default());
        body = rest;
    }
    let reply = stream.finish().map_err(|error| error.to_string())?;
    Ok(Read { deltas, reply })
}

/// What a person has seen by the end.
#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    /// Each tool and its arguments.
    pub(crate) calls: Vec<(String, String)>,
}

impl Shown {
    pub(crate) fn from(deltas: &[Delta]) -> Self {
        let mut shown = Self::default();
        for delta in deltas {
            match delta {
                Delta::Text(text) => shown.text += text,
                Delta::Reasoning(text) => shown.reasoning += text,
                Delta::Call { index, tool, .. } => {
                    assert_eq!(*index, shown.calls.len());
                    shown.calls.push((tool.clone(), String::new()));
                }
                Delta::Arguments { index, text, .. } => shown.calls[*index].1 += text,
                other => panic!("{other:?}"),
            }
        }
        shown
    }
}

/// The tools `f` and `g`, which would run with `{}`.
fn bound(name: &str) -> Bound {
    let schema = json!({"type": "object", "properties": {"s": {"type": "string"}}});
    let tools = ToolSet::from_tools([echo("f", schema.clone()), echo("g", schema)]).unwrap();
    provider(name).bind(&tools).unwrap()
}

fn read(name: &str, events: &[Value]) -> Result<Read, String> {
    pushed(&bound(name), events)
}

/// Each call of a stream as `[tool, arguments]`, with null for arguments if it would not run.
fn calls(name: &str, events: &[Value]) -> Value {
    let reply = read(name, events).unwrap().reply;
    let calls = bound(name).calls(&reply).unwrap();
    calls
        .iter()
        .map(|call| json!([call.tool(), call.arguments().ok()]))
        .collect()
}

fn sse(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}
