use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{Raw, raw};

/// A JSON object whose values stay text. Of two fields with one key, the last counts.
#[derive(Clone, Default)]
pub(crate) struct Object(Vec<(String, Raw)>);

impl Object {
    pub(crate) fn parse(json: &RawValue) -> Option<Self> {
        serde_json::from_str(json.get()).ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), &**value))
    }

    /// Null counts as absent.
    pub(crate) fn get(&self, key: &str) -> Option<&RawValue> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        (value.get() != "null").then_some(value)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// A field, if it has this type.
    pub(crate) fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.get(key)?.get()).ok()
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.read(key)
    }

    /// The object under a key. Anything else is an empty one.
    pub(crate) fn object(&self, key: &str) -> Self {
        self.read(key).unwrap_or_default()
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Raw> {
        let (_, value) = self.0.extract_if(.., |(name, _)| name == key).last()?;
        (value.get() != "null").then_some(value)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|(key, _)| keep(key));
    }

    pub(crate) fn set_raw(&mut self, key: &str, value: Raw) {
        match self.0.iter_mut().rfind(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }

    pub(crate) fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.set_raw(key, raw(value));
    }

    pub(crate) fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.set(key, value);
        self
    }

    /// Changes the object under a key, and leaves it out if it ends up empty.
    pub(crate) fn edit(&mut self, key: &str, change: impl FnOnce(&mut Self)) {
        let mut inner = self.object(key);
        change(&mut inner);
        if inner.is_empty() {
            self.take(key);
        } else {
            self.set(key, &inner);
        }
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
