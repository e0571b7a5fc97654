//! Server-sent events, whose data is JSON.

use std::num::NonZeroUsize;

use sse_core::{MessageEvent, SseDecoder, SseEvent};

use super::{
    event::{Event, Sink},
    objects::Objects,
};
use crate::stream::fault::Fault;

/// llama.cpp has written its errors under this field, which the decoder would pass over.
const ERROR_FIELD: &[u8] = b"error:";

pub(in crate::stream) struct Sse {
    decoder: SseDecoder,
    /// The start of a character whose end is still to come.
    unchecked: Vec<u8>,
    /// The start of the current line, or all of it if it is an error.
    line: Vec<u8>,
    /// Set once a line starts with a brace. Gemini ends a stream that fails with a bare JSON error,
    /// which the decoder would pass over.
    bare: Option<Objects>,
}

impl Sse {
    pub(super) fn new() -> Self {
        Self {
            // The limit on the whole stream covers each event.
            decoder: SseDecoder::with_limit(NonZeroUsize::MAX),
            unchecked: Vec::new(),
            line: Vec::new(),
            bare: None,
        }
    }

    pub(super) fn feed(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        // The decoder would replace a bad byte, and a call would run with text that nobody wrote.
        let mut text = std::mem::take(&mut self.unchecked);
        text.extend_from_slice(bytes);
        let Err(error) = str::from_utf8(&text) else {
            return self.split(&text, sink);
        };
        let (valid, rest) = text.split_at(error.valid_up_to());
        self.split(valid, sink)?;
        if error.error_len().is_some() {
            return Err(Fault::malformed("it is not UTF-8"));
        }
        self.unchecked = rest.to_vec();
        Ok(())
    }

    /// A saved stream has often lost its last blank line. The JSON shows whether more is missing.
    pub(super) fn end(&mut self, sink: Sink<'_>) -> Result<(), Fault> {
        self.end_line()?;
        self.decode(b"\n\n", sink)?;
        self.bare.as_ref().map_or(Ok(()), Objects::end)
    }

    fn split(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        if let Some(bare) = &mut self.bare {
            return bare.feed(bytes, sink);
        }
        for (position, byte) in bytes.iter().enumerate() {
            if self.line.is_empty() && *byte == b'{' {
                self.decode(&bytes[..position], sink)?;
                return self
                    .bare
                    .insert(Objects::default())
                    .feed(&bytes[position..], sink);
            }
            if matches!(byte, b'\n' | b'\r') {
                self.end_line()?;
            } else if self.line.len() < ERROR_FIELD.len() || self.line.starts_with(ERROR_FIELD) {
                self.line.push(*byte);
            }
        }
        self.decode(bytes, sink)
    }

    fn end_line(&mut self) -> Result<(), Fault> {
        if let Some(error) = self.line.strip_prefix(ERROR_FIELD) {
            return Err(match serde_json::from_slice(error) {
                Ok(error) => Fault::reported(&error),
                Err(_) => Fault::Reported(String::from_utf8_lossy(error).trim().to_owned()),
            });
        }
        self.line.clear();
        Ok(())
    }

    fn decode(&mut self, mut bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        while let Some(event) = self.decoder.next(&mut bytes) {
            if let SseEvent::Message(message) = event.map_err(|_| Fault::TooLarge)? {
                read(&message, sink)?;
            }
        }
        Ok(())
    }
}

fn read(message: &MessageEvent, sink: Sink<'_>) -> Result<(), Fault> {
    let parsed = crate::reply::parse_event(&message.data);
    match (&*message.event, parsed) {
        ("error", Ok(data)) => Err(Fault::reported(data.get("error").unwrap_or(&data))),
        ("error", Err(_)) => Err(Fault::Reported(message.data.clone())),
        ("ping" | "keepalive" | "keep-alive" | "heartbeat", _) => Ok(()),
        (_, Ok(event)) => sink(Event::Json(&event)),
        // `[DONE]`, nothing, or several events that have lost the blank lines between them.
        (_, Err(_)) => {
            let mut objects = Objects::default();
            objects.feed(message.data.as_bytes(), sink)?;
            objects.end()
        }
    }
}
