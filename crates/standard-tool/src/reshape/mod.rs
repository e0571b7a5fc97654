//! The methods that give a tool or a set in another shape. Each only changes a tool's record.

mod approval;
mod argument;
mod describe;
pub(crate) mod each;
mod error;
mod format;
mod pin;
mod restrict;
mod settings;
pub(crate) mod standing;

pub use error::ReshapeError;
