use std::fmt;

use serde_json::Value;

use crate::{Json, metadata::Metadata};

/// One piece of media in a result: an image, audio, a resource or a link.
#[derive(Clone, PartialEq, Eq)]
pub struct Attachment {
    kind: AttachmentKind,
    body: Body,
    mime_type: Option<String>,
    uri: Option<String>,
    name: Option<String>,
    metadata: Metadata,
}

#[derive(Clone, PartialEq, Eq)]
enum Body {
    Bytes(Vec<u8>),
    Text(String),
}

/// The class of an [`Attachment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttachmentKind {
    /// The bytes of an image.
    Image,
    /// The bytes of a sound.
    Audio,
    /// Any other content, as bytes or text, with a URI that names it.
    Resource,
    /// A URI, without its content.
    Link,
}

impl Attachment {
    fn new(kind: AttachmentKind, body: Body, uri: Option<String>) -> Self {
        Self {
            kind,
            body,
            mime_type: None,
            uri,
            name: None,
            metadata: Metadata::default(),
        }
    }

    /// An image, from its raw bytes (not Base64) and a type such as `image/png`.
    pub fn image(bytes: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::new(AttachmentKind::Image, Body::Bytes(bytes.into()), None).with_mime_type(mime_type)
    }

    /// A sound, from its raw bytes (not Base64) and a type such as `audio/wav`.
    pub fn audio(bytes: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::new(AttachmentKind::Audio, Body::Bytes(bytes.into()), None).with_mime_type(mime_type)
    }

    /// A binary resource, such as a PDF.
    pub fn resource(uri: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(
            AttachmentKind::Resource,
            Body::Bytes(bytes.into()),
            Some(uri.into()),
        )
    }

    /// A resource that is text, such as a source file.
    pub fn text_resource(uri: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(
            AttachmentKind::Resource,
            Body::Text(text.into()),
            Some(uri.into()),
        )
    }

    /// A link to something that the reader can fetch.
    pub fn link(uri: impl Into<String>) -> Self {
        Self::new(
            AttachmentKind::Link,
            Body::Bytes(Vec::new()),
            Some(uri.into()),
        )
    }

    /// Sets the media type.
    #[must_use]
    pub fn with_mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.mime_type = Some(mime_type.into());
        self
    }

    /// Replaces the URI.
    #[must_use]
    pub fn with_uri(mut self, uri: impl Into<String>) -> Self {
        self.uri = Some(uri.into());
        self
    }

    /// Replaces the content of a resource by text.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.body = Body::Text(text.into());
        self
    }

    /// Sets a short name, such as a file name.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets one key of the metadata, such as MCP's `annotations`.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// The class of the attachment.
    pub fn kind(&self) -> AttachmentKind {
        self.kind
    }

    /// The content. A link has none.
    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Bytes(bytes) => bytes,
            Body::Text(text) => text.as_bytes(),
        }
    }

    /// The content of a text resource.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::Bytes(_) => None,
            Body::Text(text) => Some(text),
        }
    }

    /// The media type. Images and audio always have one.
    pub fn mime_type(&self) -> Option<&str> {
        self.mime_type.as_deref()
    }

    /// The URI. Resources and links always have one.
    pub fn uri(&self) -> Option<&str> {
        self.uri.as_deref()
    }

    /// A short name, such as a file name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The keys and values of the metadata.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.metadata.trees()
    }

    /// The metadata as it was given, so that a long number has all its digits.
    pub fn metadata_json(&self) -> impl Iterator<Item = (&str, Json)> {
        self.metadata.as_given()
    }

    /// Replaces all of the metadata.
    #[must_use]
    pub fn with_metadata_json(mut self, entries: impl IntoIterator<Item = (String, Json)>) -> Self {
        self.metadata = Metadata::new(entries);
        self
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment")
            .field("kind", &self.kind)
            .field("mime_type", &self.mime_type)
            .field("uri", &self.uri)
            .field("len", &self.bytes().len())
            .finish_non_exhaustive()
    }
}
