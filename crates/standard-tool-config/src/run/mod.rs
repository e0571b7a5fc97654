//! From entries to one set of tools.

mod environment;
mod gateway;
mod member;
mod secrets;
mod shape;

pub use gateway::Gateway;
pub(crate) use gateway::start;
pub(crate) use member::Mode;
