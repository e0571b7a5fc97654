//! Write a tool once. Call it, test it, document it, and hand it to any provider or framework.
//!
//! ```
//! use standard_tool::{Context, StandardTool, serde_json::json, tool};
//!
//! /// Repeats a word.
//! #[tool(meta(read_only))]
//! fn repeat(word: &str, #[schemars(range(max = 5))] times: usize) -> String {
//!     word.repeat(times)
//! }
//!
//! # futures_executor::block_on(async {
//! let tool = repeat_tool();
//! let output = tool.execute(json!({"word": "ab", "times": 2}).into(), Context::new()).await?;
//! assert_eq!(output.into_value(), "abab");
//!
//! let refused = tool.execute(json!({"word": "ab", "times": 9}).into(), Context::new()).await;
//! assert_eq!(refused.unwrap_err().to_string(), "input validation failed: times: must be at most 5, got 9");
//! # Ok::<(), standard_tool::Error>(()) }).unwrap();
//! ```
//!
//! - [`#[tool]`](macro@tool), [`#[tools]`](macro@tools) and [`Tool::builder`] make a [`Tool`].
//! - A schema is derived from a Rust type, read from JSON ([`RawSchema`]), or your own [`Schema`].
//! - A [`ToolSet`] is what providers, servers and command lines take.
//!
//! The crate needs no async runtime. Its one feature, `preserve-order`, keeps a schema's properties in the order they
//! were written, by switching on serde_json's `preserve_order`.

pub mod builder;
pub mod docs;
mod format;
mod input;
mod macro_support;
mod media;
mod nearest;
mod pipeline;
mod rejection;
mod schema;
mod set;
mod tool;
mod typed;
mod wrappers;

pub use format::Formatted;
pub use input::InputLimit;
pub use media::{IntoOutput, Media};
pub use rejection::Rejection;
pub use schema::{DerivedSchema, RawSchema, SchemaError};
pub use set::{ToolSet, ToolSetError};
pub use standard_tool_core::*;
pub use standard_tool_macros::{tool, tools};
pub use tool::Tool;
pub use {schemars, serde, serde_json};

/// For the macros and the sibling crates, which pin this crate's exact version. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        docs::{
            limits::limit,
            markdown::hints,
            outline::{Field, Outline, Section},
        },
        input::{size, whole_number},
        macro_support::*,
        nearest::nearest,
        schema::{
            document::Document,
            object_root::ObjectRoot,
            shape::{Shape, Types},
            walk::{ANNOTATIONS, remove, rename, subschemas, subschemas_mut},
        },
        set::unknown_tool,
    };
}
