//! How much of a stream has been read, for its limit and for the words of an error.

use std::io;

use super::fault::Fault;
use crate::ResponseError;

const SIZE_LIMIT: usize = 128 << 20;

/// How many bytes an error quotes of a body that is no stream.
const QUOTED: usize = 200;

pub(super) struct Tally {
    pub(super) provider: &'static str,
    pub(super) limit: usize,
    size: usize,
    pub(super) events: usize,
    opening: Vec<u8>,
}

impl Tally {
    pub(super) fn new(provider: &'static str) -> Self {
        Self {
            provider,
            limit: SIZE_LIMIT,
            size: 0,
            events: 0,
            opening: Vec::new(),
        }
    }

    pub(super) fn count(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.size = self.size.saturating_add(bytes.len());
        if self.size > self.limit {
            return Err(Fault::TooLarge);
        }
        let room = QUOTED - self.opening.len();
        self.opening.extend(bytes.iter().take(room));
        Ok(())
    }

    pub(super) fn explain(&self, fault: Fault) -> ResponseError {
        let name = self.provider;
        ResponseError(match fault {
            Fault::Reported(message) => format!("{name} reported an error: {message:.500}"),
            Fault::Foreign if self.size == 0 => format!("the {name} stream is empty"),
            Fault::Foreign => format!(
                "not a usable {name} stream: it holds nothing of a reply, and begins with {:?}",
                String::from_utf8_lossy(&self.opening)
            ),
            Fault::BrokeOff(place) => format!(
                "the {name} stream broke off {place}, so none of its calls may run; send the \
                 request again"
            ),
            Fault::Malformed(problem) => {
                format!(
                    "not a usable {name} stream: at event {}, {problem}",
                    self.events + 1
                )
            }
            Fault::TooLarge if self.limit >> 20 > 0 && self.limit.is_multiple_of(1 << 20) => {
                format!(
                    "the {name} stream is larger than the limit of {} MiB",
                    self.limit >> 20
                )
            }
            Fault::TooLarge => {
                format!(
                    "the {name} stream is larger than the limit of {} bytes",
                    self.limit
                )
            }
        })
    }
}

/// Measures an event without keeping its text.
impl io::Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.count(bytes).map_err(|_| io::ErrorKind::FileTooLarge)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
