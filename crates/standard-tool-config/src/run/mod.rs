//! From entries to one set of tools.

mod environment;
mod gateway;
mod member;
mod secrets;
mod shape;

pub(crate) use gateway::start;
pub use gateway::{Gateway, SkippedTool};
pub(crate) use member::Mode;
