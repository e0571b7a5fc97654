//! One streamed reply.

use serde_json::{Value, json};
use standard_tool_providers::{__private::parse_event, Delta, ReplyStream};

use crate::failure::Failure;

/// A [`ReplyStream`]. Its deltas come as an array of `{type: "text" | "reasoning", text}`,
/// `{type: "call", index, id?, tool}` and `{type: "arguments", index, text}`.
#[derive(Debug)]
pub struct Stream(pub(crate) ReplyStream);

impl Stream {
    /// Takes the next piece of the response's body, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<String, Failure> {
        Ok(describe(self.0.feed(bytes)?))
    }

    /// Takes the next event, which an SDK has parsed.
    pub fn push(&mut self, event: &str) -> Result<String, Failure> {
        // An event that can't be read must fail the stream for good, as null does.
        let event = parse_event(event).unwrap_or(Value::Null);
        Ok(describe(self.0.push(&event)?))
    }

    /// The reply that the same request would have given unstreamed.
    pub fn finish(self) -> Result<String, Failure> {
        Ok(self.0.finish()?.to_string())
    }
}

fn describe(deltas: Vec<Delta>) -> String {
    Value::from_iter(deltas.into_iter().filter_map(describe_one)).to_string()
}

fn describe_one(delta: Delta) -> Option<Value> {
    Some(match delta {
        Delta::Text(text) => json!({"type": "text", "text": text}),
        Delta::Reasoning(text) => json!({"type": "reasoning", "text": text}),
        Delta::Call {
            index, id, tool, ..
        } => {
            let mut call = json!({"type": "call", "index": index, "tool": tool});
            if let Some(id) = id {
                call["id"] = id.into();
            }
            call
        }
        Delta::Arguments { index, text, .. } => {
            json!({"type": "arguments", "index": index, "text": text})
        }
        _ => return None,
    })
}
