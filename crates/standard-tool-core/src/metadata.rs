//! The JSON that goes beside a result or an error.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::Json;

/// A value that is read as a tree, and passed on as the text that it came as, if it did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub(crate) tree: Value,
    text: Option<String>,
}

impl Detail {
    pub(crate) fn new(json: Json) -> Self {
        Self {
            text: json.as_text().map(str::to_owned),
            tree: json.into_value_or_string(),
        }
    }

    pub(crate) fn to_json(&self) -> Json {
        match &self.text {
            Some(text) => Json::from_text(text),
            None => self.tree.clone().into(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Metadata(BTreeMap<String, Detail>);

impl Metadata {
    pub(crate) fn new(entries: impl IntoIterator<Item = (String, Json)>) -> Self {
        let entries = entries.into_iter();
        Self(
            entries
                .map(|(key, json)| (key, Detail::new(json)))
                .collect(),
        )
    }

    pub(crate) fn insert(&mut self, key: String, value: Value) {
        self.0.insert(key, Detail::new(value.into()));
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, it)| (key.as_str(), &it.tree))
    }

    pub(crate) fn as_given(&self) -> impl Iterator<Item = (&str, Json)> {
        self.0.iter().map(|(key, it)| (key.as_str(), it.to_json()))
    }
}
