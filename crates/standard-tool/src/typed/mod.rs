//! Between JSON and Rust types, with a path for every failure.

mod inspect;

use std::any::TypeId;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use serde_path_to_error::{Path, Segment};
use standard_tool_schema::{Document, dialect, digits, integers, words::phrases::cut_at};

use self::inspect::Inspector;
use crate::{
    Context, ConversionError, DerivedSchema, Error, Issue, Json, PathSegment, Schema, StandardTool,
    Target,
};

/// serde's messages quote the whole value.
const LONGEST_MESSAGE: usize = 300;

pub(crate) async fn call<I: Serialize, O: DeserializeOwned>(
    tool: &impl StandardTool,
    input: I,
    context: Context,
) -> Result<O, Error> {
    let input = write(&input).map_err(|issue| Error::invalid_input([issue]))?;
    let output = tool.execute(input, context).await?;
    read(output.json()).map_err(|issue| match tool.definition().output_schema() {
        Some(schema) => {
            Error::invalid_output([without_secret(issue, |target| schema.output(target))])
        }
        None => Error::invalid_output([issue]),
    })
}

/// Refuses a number that `T` would round in silence, in a [`Value`] or a decimal.
pub(crate) fn check_digits<T: 'static>(
    input: &Json,
    schema: Option<&DerivedSchema>,
) -> Result<(), Error> {
    let text = input.as_text().filter(|text| digits::has_long_number(text));
    let lost = text.and_then(|text| match schema {
        Some(schema) => integers::first_rounded(schema.checker().document(), text, true),
        None if TypeId::of::<T>() == TypeId::of::<Value>() => {
            integers::first_rounded(&Document::take(true.into()), text, true)
        }
        None => None,
    });
    lost.map_or(Ok(()), |issue| Err(Error::invalid_input([issue])))
}

/// The refusal of input that a Rust type can't be read from.
pub(crate) fn unreadable_input(issue: Issue, schema: Option<&dyn Schema>) -> Error {
    match schema {
        Some(schema) => {
            Error::invalid_input([without_secret(issue, |target| schema.input(target))])
        }
        None => Error::invalid_input([issue]),
    }
}

/// serde's words may quote the value, so they are not passed on where that is secret.
fn without_secret(
    issue: Issue,
    schema: impl Fn(&Target) -> Result<Value, ConversionError>,
) -> Issue {
    match dialect::modern(schema).map(Document::take) {
        Ok(document) if document.may_hold_secret(issue.path()) => {
            Issue::new("is not valid").with_path(issue.path().iter().cloned())
        }
        _ => issue,
    }
}

/// Reads a value that its schema has accepted, as a handler's input is read.
pub fn read_valid<T: DeserializeOwned>(json: &Json) -> Result<T, Error> {
    read(json).map_err(|issue| Error::invalid_input([issue]))
}

pub(crate) fn read<T: DeserializeOwned>(json: &Json) -> Result<T, Issue> {
    let direct = match json.as_value() {
        Some(tree) => T::deserialize(tree),
        None => serde_json::from_str(json.as_text().unwrap_or_default()),
    };
    direct.or_else(|_| read_as_validated(json))
}

/// Reads the value as JSON Schema does and serde doesn't: `5.0` is an integer, and a repeated key has its last value.
fn read_as_validated<T: DeserializeOwned>(json: &Json) -> Result<T, Issue> {
    let mut tree = match json.as_text() {
        Some(text) => {
            digits::read(text).map_err(|error| Issue::new(format!("not valid JSON: {error}")))?
        }
        None => digits::read_output(json),
    };
    integers::replace_all(&mut tree);
    // Only text can give a long number to its type.
    let read = if digits::is_in(&tree) {
        let text = digits::write(&tree);
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
    } else {
        serde_path_to_error::deserialize(&tree)
    };
    read.map_err(|error| issue(error.path(), error.inner()))
}

pub(crate) fn write<T: Serialize>(value: &T) -> Result<Json, Issue> {
    let text = serde_json::to_string(value).map_err(|error| Issue::new(error.to_string()))?;
    // serde_json writes NaN and the infinities as null, which a schema may well allow.
    if text.contains("null")
        && value.serialize(Inspector).is_err()
        && let Err(error) = serde_path_to_error::serialize(value, Inspector)
    {
        return Err(issue(error.path(), error.inner()));
    }
    Ok(Json::from_text(text))
}

fn issue(path: &Path, error: &serde_json::Error) -> Issue {
    Issue::new(cut_at(&error.to_string(), LONGEST_MESSAGE)).with_path(path.iter().filter_map(
        |segment| match segment {
            Segment::Seq { index } => Some(PathSegment::Index(*index)),
            Segment::Map { key } | Segment::Enum { variant: key } => {
                Some(PathSegment::from(key.as_str()))
            }
            Segment::Unknown => None,
        },
    ))
}
