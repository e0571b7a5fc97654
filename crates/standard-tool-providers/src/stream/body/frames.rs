//! AWS's binary event stream. A frame becomes the object with one key that the SDKs give.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use serde_json::Value;

use super::event::{Event, Sink, WITHIN_AN_EVENT, parse};
use crate::stream::fault::Fault;

pub(in crate::stream) struct Frames {
    decoder: MessageFrameDecoder,
    /// What the decoder has not taken yet.
    unread: Vec<u8>,
    is_within_frame: bool,
}

impl Frames {
    pub(super) fn new() -> Self {
        Self {
            decoder: MessageFrameDecoder::new_with_size_limits(),
            unread: Vec::new(),
            is_within_frame: false,
        }
    }

    pub(super) fn feed(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        self.unread.extend_from_slice(bytes);
        let mut rest = self.unread.as_slice();
        while !rest.is_empty() {
            self.is_within_frame = true;
            let frame = self.decoder.decode_frame(&mut rest);
            let frame =
                frame.map_err(|error| Fault::Malformed(format!("its frame is damaged: {error}")));
            let DecodedFrame::Complete(message) = frame? else {
                break;
            };
            self.is_within_frame = false;
            let header = |name: &str| {
                let mut headers = message.headers().iter();
                let header = headers.find(|header| header.name().as_str() == name)?;
                Some(header.value().as_string().ok()?.as_str())
            };
            sink(Event::Json(&event(header, message.payload())?))?;
        }
        let taken = self.unread.len() - rest.len();
        self.unread.drain(..taken);
        Ok(())
    }

    pub(super) fn end(&self) -> Result<(), Fault> {
        if self.is_within_frame {
            Err(WITHIN_AN_EVENT)
        } else {
            Ok(())
        }
    }
}

fn event<'a>(header: impl Fn(&str) -> Option<&'a str>, payload: &[u8]) -> Result<Value, Fault> {
    if let (Some("event") | None, Some(kind)) = (header(":message-type"), header(":event-type")) {
        return Ok(Value::from_iter([(kind, parse(payload)?)]));
    }
    let kind = header(":exception-type").or(header(":error-code"));
    let body = parse(payload).unwrap_or_default();
    let message = header(":error-message").or(body["message"].as_str());
    Err(Fault::Reported(format!(
        "{}: {}",
        kind.unwrap_or("a frame that is no event"),
        message.unwrap_or("no message")
    )))
}
