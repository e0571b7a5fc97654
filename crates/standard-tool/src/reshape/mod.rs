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
pub(crate) mod redact;
mod restrict;
pub(crate) mod standing;

pub use error::ReshapeError;
