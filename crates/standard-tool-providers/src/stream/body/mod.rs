//! Splits the bytes of a body into events. The first byte tells which of three ways frames them.

mod event;
#[cfg(feature = "bedrock-frames")]
mod frames;
mod objects;
mod sse;

pub(super) use self::event::{Event, Sink};
use self::{objects::Objects, sse::Sse};
use super::fault::Fault;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum Body {
    Unknown,
    Sse(Box<Sse>),
    Objects(Objects),
    #[cfg(feature = "bedrock-frames")]
    Frames(frames::Frames),
}

impl Body {
    pub(super) fn feed(&mut self, bytes: &[u8], sink: Sink<'_>) -> Result<(), Fault> {
        match self {
            Self::Unknown => {
                let is_lead =
                    |byte: &u8| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(byte);
                let Some(start) = bytes.iter().position(|byte| !is_lead(byte)) else {
                    return Ok(());
                };
                *self = Self::starting_with(bytes[start])?;
                self.feed(&bytes[start..], sink)
            }
            Self::Sse(sse) => sse.feed(bytes, sink),
            Self::Objects(objects) => objects.feed(bytes, sink),
            #[cfg(feature = "bedrock-frames")]
            Self::Frames(frames) => frames.feed(bytes, sink),
        }
    }

    /// Fails if the body ends within an event.
    pub(super) fn end(&mut self, sink: Sink<'_>) -> Result<(), Fault> {
        match self {
            Self::Unknown => Ok(()),
            Self::Sse(sse) => sse.end(sink),
            Self::Objects(objects) => objects.end(),
            #[cfg(feature = "bedrock-frames")]
            Self::Frames(frames) => frames.end(),
        }
    }

    fn starting_with(byte: u8) -> Result<Self, Fault> {
        match byte {
            b'{' | b'[' => Ok(Self::Objects(Objects::default())),
            // A frame starts with its length, in four bytes, and is shorter than 32 MiB.
            #[cfg(feature = "bedrock-frames")]
            0 | 1 => Ok(Self::Frames(frames::Frames::new())),
            #[cfg(not(feature = "bedrock-frames"))]
            0 | 1 => Err(Fault::malformed(
                "it is binary; for Bedrock's frames, switch on the feature `bedrock-frames` of \
                 standard-tool-providers",
            )),
            _ => Ok(Self::Sse(Box::new(Sse::new()))),
        }
    }
}
