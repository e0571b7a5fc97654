//! From entries to one set of tools.

mod cache;
mod environment;
mod gateway;
mod member;
mod secrets;

pub use gateway::{Gateway, View};
pub use member::ServerState;
pub(crate) use secrets::Secrets;
