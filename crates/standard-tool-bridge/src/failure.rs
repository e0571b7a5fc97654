//! Every error, in the one shape that a host makes its exceptions of.

use std::fmt;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use standard_tool::{Error, Issue};
use standard_tool_providers::{
    BindError, BindErrorKind, OutputError, OutputErrorKind, ResponseError,
};

/// An error as `{type, kind?, message, summary?, tool?, issues}`. The message lists the issues.
///
/// | `type` | `kind` |
/// |---|---|
/// | `usage` | None. The host's caller passed something that makes no sense |
/// | `bind` | `too_many_tools`, `no_tools`, `refused`, `unknown_tool`, `unsupported` |
/// | `response` | None |
/// | `output` | `refused`, `cut`, `invalid`, `unfinished`, `response`, `unchecked` |
/// | `tool` | Those of [`ErrorKind`](standard_tool::ErrorKind) |
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    message: String,
    /// A tool's message without its issues.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<Box<str>>,
    issues: Vec<Issue>,
}

impl Failure {
    fn new(r#type: &'static str, kind: Option<&'static str>, message: impl fmt::Display) -> Self {
        Self {
            r#type,
            kind,
            message: message.to_string(),
            summary: None,
            tool: None,
            issues: Vec::new(),
        }
    }

    /// The host's caller passed something that makes no sense.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new("usage", None, message)
    }

    /// The failure as JSON text.
    pub fn to_json(&self) -> String {
        json!(self).to_string()
    }
}

/// Reads JSON text from the host. `what` names it in the error.
pub(crate) fn read<T: DeserializeOwned>(what: &str, text: &str) -> Result<T, Failure> {
    serde_json::from_str(text)
        .map_err(|error| Failure::usage(format!("cannot read {what}: {error}")))
}

/// Reads what a provider sent.
pub(crate) fn read_response(text: &str) -> Result<Value, Failure> {
    serde_json::from_str(text).map_err(|error| {
        Failure::new(
            "response",
            None,
            format!("cannot read the response: {error}"),
        )
    })
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self {
            issues: error.issues().to_vec(),
            summary: Some(error.message().into()),
            ..Self::new("tool", Some(error.kind().as_str()), error)
        }
    }
}

impl From<BindError> for Failure {
    fn from(error: BindError) -> Self {
        let kind = match error.kind() {
            BindErrorKind::TooManyTools => "too_many_tools",
            BindErrorKind::NoTools => "no_tools",
            BindErrorKind::UnknownTool => "unknown_tool",
            BindErrorKind::Unsupported => "unsupported",
            _ => "refused",
        };
        Self {
            tool: error.tool().map(Box::from),
            ..Self::new("bind", Some(kind), error)
        }
    }
}

impl From<ResponseError> for Failure {
    fn from(error: ResponseError) -> Self {
        Self::new("response", None, error)
    }
}

impl From<OutputError> for Failure {
    fn from(error: OutputError) -> Self {
        let kind = match error.kind() {
            OutputErrorKind::Refused => "refused",
            OutputErrorKind::Cut => "cut",
            OutputErrorKind::Invalid => "invalid",
            OutputErrorKind::Unfinished => "unfinished",
            OutputErrorKind::Response => "response",
            _ => "unchecked",
        };
        Self {
            issues: error.issues().to_vec(),
            ..Self::new("output", Some(kind), error)
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
