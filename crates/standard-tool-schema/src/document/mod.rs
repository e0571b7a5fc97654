//! Reading a schema once: its references are resolved, its slips mended, and its draft upgraded.

mod draft;
mod loose_pattern;
pub mod mend;
mod model;
pub mod openapi;
pub(crate) mod plain;
mod read;
mod resolve;
pub mod upgrade;

pub use draft::{DRAFT_2020_12, Draft};
pub use model::Document;
