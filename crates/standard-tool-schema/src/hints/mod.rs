//! Formats that only tell a caller what to write, since a parser has the last word.
//!
//! `url::Url` reads and writes a `|`, which its format, `uri`, forbids. The mark is in the schema
//! itself, so it holds for whoever checks a value: a decoder, a wrapper, or a client of our server.
//!
//! ```text
//! {"type": "string", "format": "uri", "x-format-is-hint": true}
//! ```

mod formats;
mod mark;
mod probe;
mod sample;

pub use formats::{is_near_a_format, mark_all};
pub use mark::{MARK, any, remove_formats, remove_marks};
pub use probe::mark_parsed;
