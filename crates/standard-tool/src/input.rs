//! What happens to a call's input before any schema sees it.

use serde_json::{Map, Value};
use standard_tool_schema::{
    Document,
    value::{MAX_DEPTH, size},
};

use crate::{Context, ConversionError, Error, Issue, Json};

/// The most bytes of JSON that a call may bring. Put one in the call's [`Context`], or use
/// [`ToolSet::input_limit`](crate::ToolSet::input_limit).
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

/// Refuses input past the limits, and reads absent arguments as `{}`.
///
/// `takes_null` reads the tool's schema, which is slow, so it is asked only when the input is null.
pub(crate) fn admit(
    input: Json,
    context: &Context,
    takes_null: impl FnOnce() -> bool,
) -> Result<Json, Error> {
    let InputLimit(limit) = context.get().copied().unwrap_or(InputLimit::DEFAULT);
    let refuse = |message: String| Error::invalid_input([Issue::new(message)]);
    let size = match input.as_value() {
        Some(tree) => size(tree, MAX_DEPTH)
            .ok_or_else(|| refuse(format!("nested more than {MAX_DEPTH} levels deep")))?,
        None => input.as_text().map_or(0, str::len),
    };
    if size > limit {
        return Err(refuse(format!(
            "the arguments are larger than the limit of {limit} bytes, so send less"
        )));
    }
    let text = input.as_text().map(str::trim_ascii);
    let is_null = text == Some("null") || input.as_value().is_some_and(Value::is_null);
    let absent = text == Some("") || (is_null && !takes_null());
    Ok(if absent {
        Value::Object(Map::new()).into()
    } else {
        input
    })
}

/// Null is an argument in its own right only where no schema objects, or where the schema names it.
pub(crate) fn takes_null(input_schema: Result<Option<Value>, ConversionError>) -> bool {
    let Ok(schema) = input_schema else {
        return false;
    };
    schema.is_none_or(|schema| {
        let document = Document::take(schema);
        document.types(&document.root).names_null()
    })
}
