//! JSON objects, one after another. They are usually one to a line, but a provider's error comes
//! over several lines, and Gemini without `alt=sse` sends them as one array.

use super::event::{Event, Sink, WITHIN_AN_EVENT, parse};
use crate::stream::{fault::Fault, nesting::Nesting};

const DONE: &[u8] = b"DONE";

#[derive(Default)]
pub(in crate::stream) struct Objects {
    /// The text so far of the object that is being read. It is empty between objects.
    object: Vec<u8>,
    nesting: Nesting,
    /// How much of `DONE` has been read.
    letters: usize,
}

impl Objects {
    pub(super) fn feed(&mut self, mut bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        while let Some((&byte, after)) = bytes.split_first() {
            if self.object.is_empty() && (byte != b'{' || self.letters > 0) {
                self.between_objects(byte, sink)?;
                bytes = after;
                continue;
            }
            let Some(end) = self.nesting.find_end(bytes) else {
                self.object.extend_from_slice(bytes);
                break;
            };
            self.object.extend_from_slice(&bytes[..end]);
            bytes = &bytes[end..];
            let event = parse(&self.object)?;
            self.object.clear();
            sink(Event::Json(&event))?;
        }
        Ok(())
    }

    pub(super) fn end(&self) -> Result<(), Fault> {
        if self.object.is_empty() && self.letters == 0 {
            Ok(())
        } else {
            Err(WITHIN_AN_EVENT)
        }
    }

    fn between_objects(&mut self, byte: u8, sink: Sink<'_>) -> Result<(), Fault> {
        if DONE.get(self.letters) == Some(&byte) {
            self.letters = (self.letters + 1) % DONE.len();
            return if self.letters == 0 {
                sink(Event::Done)
            } else {
                Ok(())
            };
        }
        if self.letters == 0 && (byte.is_ascii_whitespace() || b"[],\"".contains(&byte)) {
            return Ok(());
        }
        Err(Fault::malformed("it is not a JSON object"))
    }
}
