//! Tools that are other tools in another shape. Each wraps the original, which stays the one to
//! enforce its own schemas, so a schema that transforms still runs once.

mod argument;
mod closed;
mod describe;
mod error;
mod guard;
mod limit;
mod mask;
mod outcome;
mod pin;
mod redact;
mod restrict;

pub use error::ReshapeError;
