//! The two kinds of schema that this crate makes. What they know is in `standard-tool-schema`.

mod derived;
mod generate;
mod raw;

pub use derived::DerivedSchema;
pub use raw::{RawSchema, SchemaError};
