//! Equality as JSON Schema has it: `1` and `1.0` are one value, and the order of keys is nothing.

use std::{
    collections::HashSet,
    hash::{Hash, Hasher},
};

pub use jsonschema::json::cmp::equal;
use serde_json::Value;

use crate::{Types, digits};

/// Whether a value is among these.
pub fn is_among<'a>(value: &Value, values: impl IntoIterator<Item = &'a Value>) -> bool {
    let value = digits::plain(value);
    values.into_iter().any(|other| equal(&value, other))
}

/// A set of values, for asking many times what [`is_among`] answers once.
#[derive(Debug, Default)]
pub struct ValueSet<'a>(HashSet<Key<'a>>);

impl<'a> ValueSet<'a> {
    /// Adds a value. False if the set had it already.
    pub fn insert(&mut self, value: &'a Value) -> bool {
        self.0.insert(Key(value))
    }

    /// Whether the set has a value.
    pub fn contains(&self, value: &Value) -> bool {
        self.0.contains(&Key(value))
    }
}

impl<'a> FromIterator<&'a Value> for ValueSet<'a> {
    fn from_iter<I: IntoIterator<Item = &'a Value>>(values: I) -> Self {
        Self(values.into_iter().map(Key).collect())
    }
}

#[derive(Debug)]
struct Key<'a>(&'a Value);

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        equal(self.0, other.0)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            // Adding zero turns -0.0 into 0.0.
            Value::Number(number) => number
                .as_f64()
                .map(|float| (float + 0.0).to_bits())
                .hash(state),
            Value::Array(items) => {
                for item in items {
                    Key(item).hash(state);
                }
            }
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_key(|(name, _)| *name);
                for (name, field) in fields {
                    (name, Key(field)).hash(state);
                }
            }
            other => other.hash(state),
        }
    }
}

/// The values of these types that every list has, in the first one's order. `None` without a list.
pub(crate) fn shared_values<'a>(
    mut lists: impl Iterator<Item = &'a [Value]>,
    types: Types,
) -> Option<Vec<&'a Value>> {
    let mut common: Vec<&Value> = lists.next()?.iter().collect();
    common.retain(|value| types.allows(value));
    for list in lists {
        let list: ValueSet<'_> = list.iter().collect();
        common.retain(|value| list.contains(value));
    }
    Some(common)
}
