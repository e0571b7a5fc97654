//! Changing one field of the root object: hiding it, or narrowing it to some values.
//!
//! Only the root's own field changes. A definition that nested values share is copied first.

mod edit;
mod field;
mod hide;
mod narrow;

pub use field::{Field, Unfit, field_names};
pub use narrow::Narrowed;
