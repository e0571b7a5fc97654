//! All that the standard-tool crates know about JSON Schema.
//!
//! **This crate is internal, and promises nothing.** Its siblings pin its exact version, and any
//! release may change any of it. Use `standard_tool::RawSchema` instead.
//!
//! ```
//! use serde_json::json;
//! use standard_tool_schema::{Document, Types};
//!
//! // Any draft is read once, into draft 2020-12 with references of one form.
//! let document = Document::new(&json!({
//!     "$schema": "http://json-schema.org/draft-07/schema#",
//!     "properties": {"id": {"$ref": "#/definitions/Id"}},
//!     "definitions": {"Id": {"type": "integer"}},
//! }));
//! assert_eq!(document.root["properties"]["id"]["$ref"], "#/$defs/Id");
//!
//! // A shape says what a value may be, wherever the keywords stand.
//! let shapes = document.shapes(&document.root);
//! assert_eq!(document.field(&shapes[0], "id").types(), Types::INTEGER);
//! ```

pub mod budget;
pub mod compare;
pub mod dialect;
pub mod digits;
pub mod document;
pub mod hints;
pub mod integers;
pub mod keywords;
pub mod lint;
pub mod node;
pub mod ops;
pub mod pattern;
pub mod plain_pattern;
pub mod shape;
#[cfg(feature = "text")]
pub mod text;
pub mod typed_walk;
mod types;
pub mod validate;
pub mod value;
pub mod walk;
pub mod widths;
pub mod words;

pub use budget::Budget;
pub use document::Document;
pub use node::Node;
pub use shape::{Shape, Shapes};
pub use types::Types;
pub use validate::Checker;
