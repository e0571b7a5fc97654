//! Reading standard input, on a thread of its own.
//!
//! A read of Tokio's standard input can't be cancelled, so it would keep the program alive after `SIGTERM`.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use crate::rpc::{INVALID_REQUEST, Message, PARSE_ERROR, Raw, Reply, raw};

/// A message, or the reply to a line that is none.
pub(super) type Line = Result<Message, String>;

/// The next line that needs handling, or none at the end of the input.
pub(super) fn read(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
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
        let (id, code, problem) = if line.len() > limit && !line.ends_with(b"\n") {
            // The id may come last, so the rest of the line streams past in search of it.
            let id = request_id(text.chain(&mut *input));
            input.skip_until(b'\n')?;
            (
                id,
                INVALID_REQUEST,
                format!("the request is larger than {limit} bytes"),
            )
        } else {
            match serde_json::from_slice(text) {
                Ok(message) => return Ok(Some(Ok(message))),
                Err(error) if error.is_data() => (
                    request_id(text),
                    INVALID_REQUEST,
                    "this is not a JSON-RPC 2.0 request".into(),
                ),
                Err(error) => (
                    request_id(text),
                    PARSE_ERROR,
                    format!("unreadable JSON: {error}"),
                ),
            }
        };
        // A reply to anything but a request could be echoed back for ever.
        if let Some(id) = id {
            return Ok(Some(Err(Reply::error(code, problem).to(&id))));
        } else if !text.trim_ascii().is_empty() {
            tracing::warn!("skipped a line of input: {problem}");
        }
    }
}

/// Skipping a value checks less than parsing it, so this gets past bytes that are not UTF-8.
fn request_id(text: impl Read) -> Option<Raw> {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    let envelope = Envelope::deserialize(&mut serde_json::Deserializer::from_reader(text)).ok()?;
    (!envelope.id.is_null()).then(|| raw(&envelope.id))
}
