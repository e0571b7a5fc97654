use std::fmt;

use serde_json::Value;

use crate::{Error, Issue};

/// A JSON value, held as text or as a tree, whichever its maker had. Nothing is converted until someone needs it.
///
/// There is no `From<&str>`, which could mean either JSON text or a JSON string.
///
/// ```
/// use serde_json::json;
/// use standard_tool_core::Json;
///
/// assert_eq!(Json::from_text("[1, 2]").into_value()?, json!([1, 2]));
/// assert_eq!(Json::from(json!([1, 2])).into_text(), "[1,2]");
/// # Ok::<(), standard_tool_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Json(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Text(String),
    Tree(Value),
    /// Text, and the tree that it reads as.
    Both(Box<(String, Value)>),
}

impl Json {
    /// Holds JSON text. It is not checked until it is read.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self(Repr::Text(text.into()))
    }

    /// Sets the tree that text reads as, in place of a parser's. A tree rounds a long number, and
    /// this lets the maker of the text say how.
    #[must_use]
    pub fn with_tree(self, tree: Value) -> Self {
        Self(Repr::Both(Box::new((self.into_text(), tree))))
    }

    /// The text, if that is how the value is held. Text keeps every digit of a long number.
    pub fn as_text(&self) -> Option<&str> {
        match &self.0 {
            Repr::Text(text) => Some(text),
            Repr::Both(both) => Some(&both.0),
            Repr::Tree(_) => None,
        }
    }

    /// The tree, if that is how the value is held.
    pub fn as_value(&self) -> Option<&Value> {
        match &self.0 {
            Repr::Text(_) | Repr::Both(_) => None,
            Repr::Tree(value) => Some(value),
        }
    }

    /// The value as text, written out if need be.
    pub fn into_text(self) -> String {
        match self.0 {
            Repr::Text(text) => text,
            Repr::Both(both) => both.0,
            Repr::Tree(value) => value.to_string(),
        }
    }

    /// The value as a tree, parsed if need be. Text that is not JSON is an invalid-input error.
    pub fn into_value(self) -> Result<Value, Error> {
        match self.0 {
            Repr::Text(text) => serde_json::from_str(&text).map_err(|error| {
                Error::invalid_input([Issue::new(format!("not valid JSON: {error}"))])
            }),
            _ => Ok(self.into_value_or_string()),
        }
    }

    pub(crate) fn into_value_or_string(self) -> Value {
        match self.0 {
            Repr::Text(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            Repr::Both(both) => both.1,
            Repr::Tree(value) => value,
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(Repr::Tree(value))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Text(text) => f.write_str(text),
            Repr::Both(both) => f.write_str(&both.0),
            Repr::Tree(value) => value.fmt(f),
        }
    }
}
