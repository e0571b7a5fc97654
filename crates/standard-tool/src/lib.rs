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
//! - [`ToolSet::around`] puts a function around each call, for a guard or an audit log.
//! - [`ToolSet::pin`] hides an argument, and [`ToolSet::needs_approval_if`] has a person agree to a call.
//! - [`ToolSet::search`] and [`ToolSet::searchable_except`] are for more tools than a model should see.
//!
//! The crate needs no async runtime, with any of its features. None is on by default.
//!
//! | Feature | Does |
//! |---|---|
//! | `preserve-order` | Keeps a schema's properties in the order they were written, by switching on serde_json's `preserve_order` |
//! | `tower` | Makes a set a `Service`, and adds `layer`, which takes tower's layers |
//! | `tracing` | Runs each call in an `execute_tool` span, and adds `trace_arguments` |

pub mod builder;
mod bytes;
mod call;
pub mod docs;
pub mod keep_null;
mod layer;
mod macro_support;
mod media;
mod rank;
mod record;
mod rejection;
mod reshape;
mod schema;
mod searchable;
mod set;
mod skipped;
mod tool;
mod typed;

pub use bytes::Base64;
pub use call::{CallId, InputLimit};
pub use layer::{Invocation, Next};
pub use media::{IntoOutput, Media};
pub use rejection::Rejection;
pub use reshape::ReshapeError;
pub use schema::{DerivedSchema, RawSchema, SchemaError};
pub use set::{ToolSet, ToolSetError};
pub use skipped::Skipped;
pub use standard_tool_core::*;
/// Makes a tool of a sync or async function.
///
/// The function stays as it is. Beside `fn name`, a new `fn name_tool() -> Tool` gives the tool. The doc comment is
/// its description, and the return type gives its output schema. The function may return a value, `()`, `Media`, or
/// a `Result` of one under any alias.
///
/// | Parameter | Meaning |
/// |---|---|
/// | `city: String` | A field of the input. It takes a doc comment, `#[schemars(..)]` and `#[serde(..)]`. `&str`, `&[T]` and `&T` work too. Unknown fields are refused |
/// | `note: Option<Option<String>>` | An optional field in which null is `Some(None)`, and absence is `None` |
/// | `#[input] query: Query` | The whole input, in place of fields |
/// | `#[context] user: &User` | A value from the call's `Context`. With `Option<&User>` it may be missing |
/// | `#[context] context: &Context` | The call's `Context` itself |
///
/// | Option | Meaning |
/// |---|---|
/// | `name = ".."` | The tool's name, in place of the function's |
/// | `title = ".."` | A name for people |
/// | `description = ".."` | The description, in place of the doc comment |
/// | `meta(read_only, open_world = false, team = "billing")` | Static facts. The hints are `read_only`, `destructive`, `idempotent` and `open_world`; any other key needs a value |
/// | `needs_approval` | A call runs only once it is [approved](Context::on_approval) |
/// | `blocking` | Runs a sync function on a thread of its own, not inline, where the target has threads |
///
/// ```
/// use standard_tool::tool;
///
/// struct Locale(&'static str);
///
/// /// Greets a person.
/// #[tool(title = "Greeting", meta(read_only))]
/// async fn greet(
///     /// The person's first name.
///     #[schemars(length(min = 1))]
///     name: &str,
///     #[context] locale: Option<&Locale>,
/// ) -> String {
///     match locale {
///         Some(Locale("fr")) => format!("Bonjour, {name}"),
///         _ => format!("Hello, {name}"),
///     }
/// }
///
/// assert_eq!(greet_tool().name(), "greet");
/// ```
///
pub use standard_tool_macros::tool;
/// Makes tools of the `#[tool]` methods in an impl block, which share the value's state.
///
/// It adds `fn tools(self: &Arc<Self>) -> Result<ToolSet, ToolSetError>`, and a `name_tool` for each method. The
/// fields of `self` never appear in a schema, so that is the place for clients and secrets.
///
/// A second block on one type needs another name for that method: `#[tools(name = "admin_tools")]`.
///
/// ```
/// use std::sync::{Arc, atomic::{AtomicU32, Ordering}};
///
/// #[derive(Default)]
/// struct Counter(AtomicU32);
///
/// #[standard_tool::tools]
/// impl Counter {
///     /// Gives the next number.
///     #[tool]
///     fn next(&self) -> u32 {
///         self.0.fetch_add(1, Ordering::Relaxed)
///     }
/// }
///
/// let tools = Arc::new(Counter::default()).tools()?;
/// assert!(tools.get("next").is_some());
/// # Ok::<(), standard_tool::ToolSetError>(())
/// ```
///
pub use standard_tool_macros::tools;
pub use tool::Tool;
pub use {schemars, serde, serde_json};

/// For the macros and the sibling crates, which pin this crate's exact version. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        call::{Prepared, boundary::from_framework, input::Codec, redact::Redactor},
        docs::{
            field::Field,
            markdown::hints,
            outline::{Outline, Section},
        },
        macro_support::*,
        rank::LONGEST_QUERY,
        reshape::standing::{Glob, Rules, Selection, StandingPin},
        searchable::{native_search, searchable},
        set::unknown_tool,
        tool::{fitted, own_input_schema},
        typed::read_valid,
    };
}
