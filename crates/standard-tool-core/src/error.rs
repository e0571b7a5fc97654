use std::{fmt, sync::Arc};

use serde_json::Value;

use crate::{
    Attachment, BoxError, Issue, Json,
    metadata::{Detail, Metadata},
};

/// How many issues the message lists. [`Error::issues`] has them all.
const LISTED_ISSUES: usize = 20;

/// Ends the message of an invalid output, lest the caller repeat a call that it takes for undone.
const CALL_RAN: &str = "; the call ran, and may have taken effect";

/// Why a call gave no result.
///
/// Its `Display` is written for the caller, who may be a model. What only the operator should read, such as the text
/// of a panic, is in the [source](std::error::Error::source) chain.
///
/// ```
/// use standard_tool_core::{Error, ErrorKind, Issue};
///
/// let error = Error::invalid_input([Issue::new("is in the past").with_path(["date"])]);
/// assert_eq!(error.kind(), ErrorKind::InvalidInput);
/// assert_eq!(error.to_string(), "input validation failed: date: is in the past");
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: ErrorKind,
    message: String,
    issues: Vec<Issue>,
    data: Option<Detail>,
    media: Vec<Attachment>,
    metadata: Metadata,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input was refused. The caller can correct it.
    InvalidInput,
    /// The tool ran, and its result broke the output schema.
    InvalidOutput,
    /// The tool ran and reported a failure.
    Failed,
    /// The caller may not make this call.
    Denied,
    /// The call ran out of time. It may still have taken effect.
    TimedOut,
    /// No tool has that name.
    UnknownTool,
    /// Whatever runs the tool can't be reached.
    Unavailable,
    /// A fault in the program, such as a panic.
    Internal,
}

impl ErrorKind {
    /// The kind's name in snake case, for logs and wire formats.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidInput => "invalid_input",
            Self::InvalidOutput => "invalid_output",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::TimedOut => "timed_out",
            Self::UnknownTool => "unknown_tool",
            Self::Unavailable => "unavailable",
            Self::Internal => "internal",
        }
    }
}

impl Error {
    /// An error with a message that the caller may read.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Inner {
            kind,
            message: message.into(),
            issues: Vec::new(),
            data: None,
            media: Vec::new(),
            metadata: Metadata::default(),
            source: None,
        }))
    }

    /// The input was refused: `input validation failed: city: …`.
    pub fn invalid_input(issues: impl IntoIterator<Item = Issue>) -> Self {
        Self::new(ErrorKind::InvalidInput, "input validation failed").with_issues(issues)
    }

    /// The result broke the output schema: `output validation failed: total: …; the call ran, …`.
    pub fn invalid_output(issues: impl IntoIterator<Item = Issue>) -> Self {
        Self::new(ErrorKind::InvalidOutput, "output validation failed").with_issues(issues)
    }

    /// Replaces the message, and keeps the rest.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self
    }

    /// Sets the issues, which are listed after the message.
    #[must_use]
    pub fn with_issues(mut self, issues: impl IntoIterator<Item = Issue>) -> Self {
        self.0.issues = issues.into_iter().collect();
        self
    }

    /// Sets structured detail for the caller, such as an HTTP status and body.
    #[must_use]
    pub fn with_data(self, data: Value) -> Self {
        self.with_data_json(Some(data.into()))
    }

    /// Replaces or removes the data. Text keeps the digits of a long number.
    #[must_use]
    pub fn with_data_json(mut self, data: Option<Json>) -> Self {
        self.0.data = data.map(Detail::new);
        self
    }

    /// Adds one piece of media, such as a screenshot of what went wrong. MCP carries it.
    #[must_use]
    pub fn with_media(mut self, attachment: Attachment) -> Self {
        self.0.media.push(attachment);
        self
    }

    /// Sets one key of the metadata, which is for the host and is not shown to a model.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.metadata.insert(key.into(), value.into());
        self
    }

    /// Sets the cause, for the operator. It never appears in the message.
    #[must_use]
    pub fn with_source(mut self, source: impl Into<BoxError>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message, without the issues that `Display` lists after it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Everything that validation found. Empty for other errors.
    pub fn issues(&self) -> &[Issue] {
        &self.0.issues
    }

    /// Structured detail for the caller, if any.
    pub fn data(&self) -> Option<&Value> {
        self.0.data.as_ref().map(|data| &data.tree)
    }

    /// The data as it was given, so that a long number has all its digits.
    pub fn data_json(&self) -> Option<Json> {
        self.0.data.as_ref().map(Detail::to_json)
    }

    /// The images, audio, resources and links.
    pub fn media(&self) -> &[Attachment] {
        &self.0.media
    }

    /// The media, to change.
    pub fn media_mut(&mut self) -> &mut Vec<Attachment> {
        &mut self.0.media
    }

    /// The keys and values of the metadata.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.metadata.trees()
    }

    /// The metadata as it was given, so that a long number has all its digits.
    pub fn metadata_json(&self) -> impl Iterator<Item = (&str, Json)> {
        self.0.metadata.as_given()
    }

    /// Replaces all of the metadata.
    #[must_use]
    pub fn with_metadata_json(mut self, entries: impl IntoIterator<Item = (String, Json)>) -> Self {
        self.0.metadata = Metadata::new(entries);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        for (index, issue) in self.0.issues.iter().take(LISTED_ISSUES).enumerate() {
            write!(f, "{} {issue}", if index == 0 { ":" } else { ";" })?;
        }
        if let more @ 1.. = self.0.issues.len().saturating_sub(LISTED_ISSUES) {
            write!(f, "; and {more} more")?;
        }
        // An error that has crossed a wire as text says so already.
        if self.0.kind == ErrorKind::InvalidOutput && !self.0.message.contains(CALL_RAN) {
            f.write_str(CALL_RAN)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}
