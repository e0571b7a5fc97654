//! A flat view of what a schema allows, for describing it and for guessing what a value was meant
//! to be.
//!
//! ```text
//! schema   {"required": ["id"], "anyOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}]}
//! shapes   the schema's own keywords with Cat's, and the schema's own keywords with Dog's
//! ```
//!
//! It gives no verdicts. Where it is unsure, or the schema is too tangled, it errs toward allowing
//! more.

mod expand;
mod flat;
pub(crate) mod flatten;
mod likeness;
mod menu;
mod overlap;
mod secrecy;

pub use flat::{Shape, Shapes};
pub use likeness::Likeness;
pub use menu::{Branch, Menu};
pub use overlap::{Comparison, Silence};
