//! What is wrong with a schema as its author wrote it, where, and how to put it right.
//!
//! ```text
//! schema   {"properties": {"n": {"type": "integer", "default": "5"}}}
//! fault    invalid-default at n: set `/inputSchema/properties/n/default` to 5
//! ```
//!
//! The rest of this crate reads a [`Document`](crate::Document), in which slips are mended and
//! definitions have moved. An author needs the place in their own text, which [`Written`] keeps.

mod advice;
mod fault;
pub mod fix;
pub mod invisible;
mod places;
mod required;
mod samples;
mod validity;
mod written;

pub use advice::{open_objects, unclear_parameters};
pub use fault::{Fault, Rule, rules};
pub use places::Place;
pub use required::{Declared, undeclared_required};
pub use samples::invalid_samples;
pub use validity::{invalid_keywords, old_spellings};
pub use written::Written;
