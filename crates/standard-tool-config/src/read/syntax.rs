//! From bytes to a tree. A line of the file may hold a secret, so no message quotes one.

use std::{fs::File, io::Read, path::Path};

use jsonc_parser::{JsonValue, ParseOptions, errors::ParseErrorKind};
use serde_json::Value;

use standard_tool_schema::digits;
use toml::de::{DeTable, DeValue};

use super::ours::KEY;
use crate::{ConfigError, limits::MAX_FILE_BYTES};

pub(super) fn load(path: &Path) -> Result<String, ConfigError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| ConfigError::unavailable(format!("cannot read it: {error}")))?;
    check_size(bytes.len())?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(ConfigError::invalid(
            "it is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8",
        )),
    }
}

fn check_size(bytes: usize) -> Result<(), ConfigError> {
    if bytes > MAX_FILE_BYTES {
        return Err(ConfigError::invalid(format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(())
}

pub(super) fn parse(text: &str, file: Option<&Path>) -> Result<Value, ConfigError> {
    check_size(text.len())?;
    let text = text.trim_start_matches('\u{feff}');
    // No TOML starts like this. A fault in a file that calls itself JSON is best told in its terms.
    if text.trim_start().starts_with(['{', '/']) {
        return json(text);
    }
    let extension = file.and_then(Path::extension).unwrap_or_default();
    match toml(text) {
        Err(_) if extension.eq_ignore_ascii_case("json") => json(text),
        parsed => parsed,
    }
}

fn json(text: &str) -> Result<Value, ConfigError> {
    // A missing comma is a slip, and the file would not work in its own client.
    let options = ParseOptions {
        allow_missing_commas: false,
        // `\x` and `\v` are far more often the start of a Windows folder's name.
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    let mut tree = jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| {
        let hint = match error.kind() {
            ParseErrorKind::String(_) => r"; within a string, write a backslash as \\",
            _ => "",
        };
        ConfigError::invalid(format!("it is not JSON: {error}{hint}"))
    })?;
    if text.contains(KEY)
        && let Ok(Some(written)) = jsonc_parser::parse_to_value(text, &options)
    {
        keep_digits(&written, &mut tree, false);
    }
    Ok(tree)
}

/// Has the numbers of each pin stay as they were written.
fn keep_digits(written: &JsonValue<'_>, tree: &mut Value, is_pinned: bool) {
    match (written, tree) {
        (JsonValue::Number(text), number) if is_pinned => {
            if let Ok(exact) = digits::read(text) {
                *number = exact;
            }
        }
        (JsonValue::Array(written), Value::Array(items)) => {
            for (written, item) in written.iter().zip(items) {
                keep_digits(written, item, is_pinned);
            }
        }
        (JsonValue::Object(written), Value::Object(fields)) => {
            for (key, field) in fields {
                if let Some(written) = written.get(key) {
                    keep_digits(written, field, is_pinned || key == "pin");
                }
            }
        }
        _ => {}
    }
}

fn toml(text: &str) -> Result<Value, ConfigError> {
    let invalid = |error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let breaks = text.bytes().take(start).filter(|byte| *byte == b'\n');
        ConfigError::invalid(format!(
            "it is neither JSON nor TOML: {} on line {}",
            error.message(),
            breaks.count() + 1
        ))
    };
    let mut tree = toml::from_str(text).map_err(invalid)?;
    let written = DeTable::parse(text).map_err(invalid)?.into_inner();
    keep_toml_digits(&DeValue::Table(written), &mut tree, false);
    Ok(tree)
}

/// As [`keep_digits`]. TOML's integers all fit 64 bits.
fn keep_toml_digits(written: &DeValue<'_>, tree: &mut Value, is_pinned: bool) {
    match (written, tree) {
        (DeValue::Float(float), number) if is_pinned => {
            if let Ok(exact) = digits::read(float.as_str().trim_start_matches('+')) {
                *number = exact;
            }
        }
        (DeValue::Array(written), Value::Array(items)) => {
            for (written, item) in written.iter().zip(items) {
                keep_toml_digits(written.get_ref(), item, is_pinned);
            }
        }
        (DeValue::Table(_), Value::Object(fields)) => {
            for (key, field) in fields {
                if let Some(written) = written.get(key.as_str()) {
                    keep_toml_digits(written.get_ref(), field, is_pinned || key == "pin");
                }
            }
        }
        _ => {}
    }
}
