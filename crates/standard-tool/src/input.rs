//! What happens to a call's input before any schema sees it.

use serde_json::{Map, Number, Value};

use crate::{
    Context, ConversionError, Error, Issue, Json,
    schema::{document::Document, shape::Types},
};

/// serde_json's limit for text. Trees get the same one, since validation recurses.
pub(crate) const MAX_DEPTH: usize = 127;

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
        let types = document.types(&document.root);
        types != Types::ANY && types.overlaps(Types::NULL)
    })
}

/// At most the length of the value's compact text, or `None` if it nests deeper than `depth`.
pub fn size(value: &Value, depth: usize) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.len() + 2),
        Value::Array(items) => {
            let depth = depth.checked_sub(1)?;
            items
                .iter()
                .try_fold(1, |sum, item| Some(sum + 1 + size(item, depth)?))
        }
        Value::Object(fields) => {
            let depth = depth.checked_sub(1)?;
            fields.iter().try_fold(1, |sum, (key, field)| {
                Some(sum + key.len() + 4 + size(field, depth)?)
            })
        }
        _ => Some(1),
    }
}

/// The integer that a float such as `5.0` spells. From 2^53 on, a float stands for several integers, so it has none.
pub fn whole_number(number: &Number) -> Option<Number> {
    const EXACT: f64 = (1_u64 << 53) as f64;
    let float = number.as_f64().filter(|_| number.is_f64())?;
    (float.fract() == 0.0 && float.abs() < EXACT).then(|| Number::from(float as i64))
}
