//! Formats on which a type that parses a string may differ from JSON Schema.
//!
//! `url::Url` reads and writes a `|`, which its format, `uri`, forbids. The mark is in the schema
//! itself, so that a wrapper or a client of our server leaves the verdict to the tool. A Rust tool
//! then checks the format [leniently](lenient), and in Python the type has the last word.
//!
//! ```text
//! {"type": "string", "format": "uri", "x-format-is-hint": true}
//! ```

pub mod lenient;
mod mark;

pub use mark::{MARK, any, mark, remove_formats, remove_marks};
