//! The values of an object, by type. A message names the key, and never quotes its value.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::ConfigError;

/// Null counts as absent.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a>(pub(crate) &'a Map<String, Value>);

type Read<T> = Result<Option<T>, ConfigError>;

impl<'a> Keys<'a> {
    pub(super) fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    /// The first of these keys that is there.
    pub(crate) fn first_of<'k>(self, keys: &[&'k str]) -> Option<&'k str> {
        keys.iter().copied().find(|key| self.get(key).is_some())
    }

    pub(super) fn read<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Read<T> {
        let wrong = || ConfigError::invalid(format!("`{key}` must be {expected}"));
        let value = self.get(key);
        value
            .map(|value| convert(value).ok_or_else(wrong))
            .transpose()
    }

    pub(super) fn text(self, key: &str) -> Read<&'a str> {
        self.read(key, "a string", Value::as_str)
    }

    pub(super) fn switch(self, key: &str) -> Read<bool> {
        self.read(key, "true or false", Value::as_bool)
    }

    pub(super) fn object(self, key: &str) -> Read<Self> {
        self.read(key, "an object", |value| value.as_object().map(Keys))
    }

    pub(super) fn texts(self, key: &str) -> Read<Vec<String>> {
        self.read(key, "a list of strings", |value| {
            value.as_array()?.iter().map(as_text).collect()
        })
    }

    /// An object of strings, such as `env`.
    pub(super) fn table(self, key: &str) -> Result<Vec<(String, String)>, ConfigError> {
        let table = self.read(key, "an object of strings", |value| {
            let members = value.as_object()?.iter();
            members
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| Some((name.clone(), as_text(value)?)))
                .collect()
        });
        Ok(table?.unwrap_or_default())
    }

    /// A time that is written as a number of `unit`s.
    pub(super) fn time(self, key: &str, unit: Duration) -> Read<Duration> {
        self.read(key, "a number above zero", |value| {
            let time = Duration::try_from_secs_f64(as_number(value)? * unit.as_secs_f64());
            time.ok().filter(|time| !time.is_zero())
        })
    }
}

/// People write a timeout in quotes.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    as_text(value)?.parse().ok()
}

/// People write a port or a switch without quotes.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
