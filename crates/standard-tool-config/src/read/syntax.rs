//! From bytes to a tree. A line of the file may hold a secret, so no message quotes one.

use std::{fs::File, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use jsonc_parser::{CollectOptions, ParseOptions, ast, errors::ParseErrorKind};
use serde_json::{Map, Value};
use standard_tool_schema::digits;
use toml_edit::{Document, Item};

use super::ours::{KEY, REPEATED};
use standard_tool_schema::text::{self, Unreadable};

use crate::{ConfigError, limits::MAX_FILE_BYTES};

/// A file's text, and how it was encoded.
pub(crate) struct Saved {
    pub(crate) bytes: Vec<u8>,
    pub(crate) text: String,
}

impl Saved {
    pub(crate) fn read(path: &Path) -> Result<Self, ConfigError> {
        let failed = |why| match why {
            Unreadable::Io(error) => ConfigError::unavailable(format!("cannot read it: {error}")),
            why => ConfigError::invalid(why),
        };
        let file = File::open(path).map_err(|error| failed(Unreadable::Io(error)))?;
        let bytes = text::read_bytes(file, MAX_FILE_BYTES).map_err(failed)?;
        Ok(Self {
            text: text::decode(&bytes).map_err(failed)?,
            bytes,
        })
    }

    /// Other text, in this file's encoding. encoding_rs writes no UTF-16.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let (encoding, mark) = Encoding::for_bom(&self.bytes).unwrap_or((UTF_8, 0));
        let mut bytes = self.bytes[..mark].to_vec();
        match encoding == UTF_8 {
            true => bytes.extend(text.bytes()),
            false => bytes.extend(text.encode_utf16().flat_map(if encoding == UTF_16LE {
                u16::to_le_bytes
            } else {
                u16::to_be_bytes
            })),
        }
        bytes
    }
}

fn check_size(bytes: usize) -> Result<(), ConfigError> {
    if bytes > MAX_FILE_BYTES {
        return Err(ConfigError::invalid(Unreadable::TooLarge(MAX_FILE_BYTES)));
    }
    Ok(())
}

/// No TOML starts like this.
pub(crate) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '/'])
}

pub(crate) fn parse(text: &str, file: Option<&Path>) -> Result<Value, ConfigError> {
    check_size(text.len())?;
    let text = text.trim_start_matches('\u{feff}');
    if is_json(text) {
        return json(text);
    }
    // A fault in a file that calls itself JSON is best told in its terms.
    let extension = file.and_then(Path::extension).unwrap_or_default();
    match toml(text) {
        Err(_) if extension.eq_ignore_ascii_case("json") => json(text),
        parsed => parsed,
    }
}

pub(crate) fn json_options() -> ParseOptions {
    ParseOptions {
        // A missing comma is a slip, and the file would not work in its own client.
        allow_missing_commas: false,
        // `\x` and `\v` are far more often the start of a Windows folder's name.
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    }
}

fn json(text: &str) -> Result<Value, ConfigError> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &json_options())
        .map_err(|error| {
            let hint = match error.kind() {
                ParseErrorKind::String(_) => r"; within a string, write a backslash as \\",
                _ => "",
            };
            ConfigError::invalid(format!("it is not JSON: {error}{hint}"))
        })?;
    Ok(parsed
        .value
        .map(|root| from_json(root, Within::default()))
        .unwrap_or_default())
}

/// What the keys above a value say of it.
#[derive(Clone, Copy, Default)]
struct Within {
    ours: bool,
    /// A program or a server will get it as text, so `3.10` must not become `3.1`.
    text: bool,
}

impl Within {
    fn key(self, key: &str) -> Self {
        let is_text = !self.ours
            && [
                "args",
                "command",
                "env",
                "environment",
                "headers",
                "http_headers",
            ]
            .contains(&key);
        Self {
            ours: self.ours || key == KEY,
            text: is_text,
        }
    }

    fn number(self, written: &str, value: impl FnOnce() -> Option<Value>) -> Value {
        let exact = digits::read(written.trim_start_matches('+'))
            .ok()
            .filter(|_| self.ours);
        if self.text {
            written.into()
        } else {
            exact.or_else(value).unwrap_or_else(|| written.into())
        }
    }

    /// A field of an `env` is text too, but a server that is called `env` has objects and switches.
    fn field(self, key: &str, is_number: bool) -> Self {
        if is_number { self } else { self.key(key) }
    }
}

fn from_json(node: ast::Value<'_>, within: Within) -> Value {
    match node {
        ast::Value::StringLit(text) => text.value.into(),
        ast::Value::NumberLit(number) => within.number(number.value, || number.value.parse().ok()),
        ast::Value::BooleanLit(switch) => switch.value.into(),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => array
            .elements
            .into_iter()
            .map(|item| from_json(item, within))
            .collect(),
        ast::Value::Object(object) => {
            let (mut fields, mut repeated) = (Map::new(), None);
            for property in object.properties {
                let key = property.name.into_string();
                let inner = within.field(&key, matches!(property.value, ast::Value::NumberLit(_)));
                let mut value = from_json(property.value, inner);
                // The note rises to the entry, whose plan then fails.
                let noted = value
                    .as_object_mut()
                    .filter(|_| inner.ours)
                    .and_then(|it| it.shift_remove(REPEATED));
                let holds_ours = |old: Value| inner.ours || old.get(KEY).is_some();
                let twice = fields
                    .insert(key.clone(), value)
                    .is_some_and(holds_ours)
                    .then(|| Value::from(key.clone()));
                match (twice, fields.get_mut(&key)) {
                    (Some(twice), Some(Value::Object(entry))) if !inner.ours => {
                        drop(entry.insert(REPEATED.into(), twice))
                    }
                    (twice, _) => repeated = repeated.or(noted).or(twice),
                }
            }
            fields.extend(repeated.map(|key| (REPEATED.to_owned(), key)));
            fields.into()
        }
    }
}

fn toml(text: &str) -> Result<Value, ConfigError> {
    let document = Document::parse(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = text
            .bytes()
            .take(start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        ConfigError::invalid(format!(
            "it is neither JSON nor TOML: {} on line {line}",
            error.message()
        ))
    })?;
    Ok(from_toml(document.as_item(), text, Within::default()))
}

fn from_toml(item: &Item, text: &str, within: Within) -> Value {
    if let Some(table) = item.as_table_like() {
        let field = |(key, item): (&str, &Item)| {
            (
                key.to_owned(),
                from_toml(
                    item,
                    text,
                    within.field(key, item.is_integer() || item.is_float()),
                ),
            )
        };
        return table.iter().map(field).collect();
    }
    let written = item
        .span()
        .and_then(|span| text.get(span))
        .unwrap_or_default();
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => text.value().as_str().into(),
        Some(toml_edit::Value::Boolean(switch)) => (*switch.value()).into(),
        Some(toml_edit::Value::Integer(number)) => {
            within.number(written, || Some((*number.value()).into()))
        }
        Some(toml_edit::Value::Float(number)) => {
            within.number(&written.replace('_', ""), || Some((*number.value()).into()))
        }
        Some(toml_edit::Value::Datetime(_)) => written.into(),
        _ => (0..)
            .map_while(|index: usize| item.get(index))
            .map(|item| from_toml(item, text, within))
            .collect(),
    }
}
