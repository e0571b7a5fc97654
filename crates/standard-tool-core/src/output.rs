use serde_json::Value;

use crate::{Attachment, Json, metadata::Metadata};

/// A tool's result: a JSON value, with optional text, media and metadata.
///
/// ```
/// use serde_json::json;
/// use standard_tool_core::Output;
///
/// // A program gets the value, and a model reads the text.
/// let output = Output::new(json!({"celsius": 21})).with_text("It is mild.");
/// assert_eq!(output.text(), Some("It is mild."));
/// assert_eq!(output.into_value()["celsius"], 21);
/// ```
#[derive(Clone, Debug)]
pub struct Output {
    json: Json,
    // Most results are a value alone, and they are moved through several futures.
    extras: Option<Box<Extras>>,
}

#[derive(Clone, Debug, Default)]
struct Extras {
    text: Option<String>,
    media: Vec<Attachment>,
    metadata: Metadata,
}

impl Output {
    /// A result that is a value alone.
    pub fn new(json: impl Into<Json>) -> Self {
        Self {
            json: json.into(),
            extras: None,
        }
    }

    /// Replaces the value, and keeps the rest.
    #[must_use]
    pub fn with_json(mut self, json: impl Into<Json>) -> Self {
        self.json = json.into();
        self
    }

    /// Sets the text that a model reads in place of the value.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.extras.get_or_insert_default().text = Some(text.into());
        self
    }

    /// Removes the text, so that a model reads the value.
    #[must_use]
    pub fn without_text(mut self) -> Self {
        if let Some(extras) = &mut self.extras {
            extras.text = None;
        }
        self
    }

    /// Adds one piece of media.
    #[must_use]
    pub fn with_media(mut self, attachment: Attachment) -> Self {
        self.extras.get_or_insert_default().media.push(attachment);
        self
    }

    /// Sets one key of the metadata, which is for the host and is not shown to a model.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extras
            .get_or_insert_default()
            .metadata
            .insert(key.into(), value.into());
        self
    }

    /// The value, as it is held.
    pub fn json(&self) -> &Json {
        &self.json
    }

    /// Takes the value out, and leaves null beside the text, media and metadata.
    pub fn take_json(&mut self) -> Json {
        std::mem::replace(&mut self.json, Value::Null.into())
    }

    /// The value, as it is held.
    pub fn into_json(self) -> Json {
        self.json
    }

    /// The value as a tree. If the tool gave text that is not JSON, that text is a string.
    pub fn into_value(self) -> Value {
        self.json.into_value_or_string()
    }

    /// A copy of the value as a tree, as [`into_value`](Self::into_value) gives it.
    pub fn to_value(&self) -> Value {
        self.json.clone().into_value_or_string()
    }

    /// The text that a model reads in place of the value, if the tool gave any.
    pub fn text(&self) -> Option<&str> {
        self.extras.as_ref()?.text.as_deref()
    }

    /// The images, audio, resources and links.
    pub fn media(&self) -> &[Attachment] {
        self.extras.as_ref().map_or(&[], |extras| &extras.media)
    }

    /// The media, to change.
    pub fn media_mut(&mut self) -> &mut Vec<Attachment> {
        &mut self.extras.get_or_insert_default().media
    }

    /// The keys and values of the metadata.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.extras
            .iter()
            .flat_map(|extras| extras.metadata.trees())
    }

    /// The metadata as it was given, so that a long number has all its digits.
    pub fn metadata_json(&self) -> impl Iterator<Item = (&str, Json)> {
        self.extras
            .iter()
            .flat_map(|extras| extras.metadata.as_given())
    }

    /// Replaces all of the metadata.
    #[must_use]
    pub fn with_metadata_json(mut self, entries: impl IntoIterator<Item = (String, Json)>) -> Self {
        self.extras.get_or_insert_default().metadata = Metadata::new(entries);
        self
    }
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self::new(value)
    }
}
