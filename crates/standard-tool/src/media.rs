use serde::Serialize;
use serde_json::Value;

use crate::{Attachment, DerivedSchema, Error, Output, record::blame_output, typed};

/// A handler's result with text, media or metadata beside its value. The output schema describes the value alone.
///
/// ```
/// use standard_tool::{Attachment, Media, tool};
///
/// /// Draws a chart.
/// #[tool]
/// fn chart() -> Media {
///     Media::empty().with(Attachment::image(b"\x89PNG".to_vec(), "image/png"))
/// }
/// ```
// This must never implement `Serialize`: that is what keeps its `IntoOutput` apart from the blanket one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Media<T = ()> {
    value: T,
    extras: Output,
}

impl Media {
    /// A result without a value.
    pub fn empty() -> Self {
        Self::new(())
    }
}

impl<T> Media<T> {
    /// A result with this value.
    pub fn new(value: T) -> Self {
        Self {
            value,
            extras: Output::new(Value::Null),
        }
    }

    /// Adds an image, a sound, a resource or a link.
    pub fn with(self, attachment: Attachment) -> Self {
        Self {
            extras: self.extras.with_media(attachment),
            ..self
        }
    }

    /// Sets the text that a model reads in place of the value.
    pub fn with_text(self, text: impl Into<String>) -> Self {
        Self {
            extras: self.extras.with_text(text),
            ..self
        }
    }

    /// Sets one key of the metadata, which is for the host and is not shown to a model.
    pub fn with_metadata(self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self {
            extras: self.extras.with_metadata(key, value),
            ..self
        }
    }
}

/// What a handler can give: any `Serialize` type, or one inside [`Media`].
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "add `#[derive(Serialize, JsonSchema)]` to the type"
)]
pub trait IntoOutput {
    /// The type that the output schema describes.
    type Value: Serialize;

    /// The value, and whatever goes beside it.
    fn into_media(self) -> Media<Self::Value>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> IntoOutput for T {
    type Value = T;

    fn into_media(self) -> Media<T> {
        Media::new(self)
    }
}

impl<T: Serialize> IntoOutput for Media<T> {
    type Value = T;

    fn into_media(self) -> Self {
        self
    }
}

/// A handler's result as JSON, held to its derived schema if it has one.
pub(crate) fn output(
    result: impl IntoOutput,
    schema: Option<&DerivedSchema>,
) -> Result<Output, Error> {
    let Media { value, extras } = result.into_media();
    let json = typed::write(&value).map_err(|issue| Error::invalid_output([issue]))?;
    if let Some(schema) = schema {
        schema.checker().check_json(&json).map_err(blame_output)?;
    }
    Ok(extras.with_json(json))
}
