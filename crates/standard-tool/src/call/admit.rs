//! The Admit stage: what happens to a call's input before any schema sees it.

use serde_json::{Map, Value};
use standard_tool_schema::value::{MAX_DEPTH, size};

use crate::{Error, Issue, Json};

/// The most bytes of JSON that a call may bring. Put one in the call's [`Context`](crate::Context),
/// or use [`ToolSet::input_limit`](crate::ToolSet::input_limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputLimit(usize);

impl InputLimit {
    /// 16 MiB.
    pub const DEFAULT: Self = Self(16 << 20);

    /// A limit of this many bytes.
    pub const fn new(bytes: usize) -> Self {
        Self(bytes)
    }

    /// The number of bytes.
    pub const fn bytes(self) -> usize {
        self.0
    }
}

fn refusal(message: String) -> Error {
    Error::invalid_input([Issue::new(message)])
}

/// The input's size in bytes, unless it is nested too deep to be walked.
pub(crate) fn measure(input: &Json) -> Result<usize, Error> {
    match input.as_value() {
        Some(tree) => size(tree, MAX_DEPTH)
            .ok_or_else(|| refusal(format!("nested more than {MAX_DEPTH} levels deep"))),
        None => Ok(input.as_text().map_or(0, str::len)),
    }
}

pub(crate) fn check_size(size: usize, limit: usize) -> Result<(), Error> {
    if size > limit {
        return Err(refusal(format!(
            "the arguments are larger than the limit of {limit} bytes, so send less"
        )));
    }
    Ok(())
}

/// Reads absent arguments as `{}`. `takes_null` reads a schema, so it is asked only about null.
pub(crate) fn or_empty(input: Json, takes_null: impl FnOnce() -> bool) -> Json {
    let text = input.as_text().map(str::trim_ascii);
    let is_null = text == Some("null") || input.as_value().is_some_and(Value::is_null);
    if text == Some("") || (is_null && !takes_null()) {
        Value::Object(Map::new()).into()
    } else {
        input
    }
}
