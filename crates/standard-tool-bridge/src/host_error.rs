//! An error that a tool or a validator raised in the host.

use serde::Deserialize;
use serde_json::Value;
use standard_tool::{Error, ErrorKind, Issue, PathSegment};

const KINDS: [ErrorKind; 8] = [
    ErrorKind::InvalidInput,
    ErrorKind::InvalidOutput,
    ErrorKind::Failed,
    ErrorKind::Denied,
    ErrorKind::TimedOut,
    ErrorKind::UnknownTool,
    ErrorKind::Unavailable,
    ErrorKind::Internal,
];

#[derive(Deserialize)]
struct HostError {
    kind: String,
    message: Option<String>,
    #[serde(default)]
    issues: Vec<HostIssue>,
    data: Option<Value>,
}

#[derive(Deserialize)]
struct HostIssue {
    message: String,
    #[serde(default)]
    path: Vec<Value>,
}

/// An error of the host's as a person or a model reads it, with its issues.
pub fn describe_error(error: &str) -> String {
    read(error).to_string()
}

/// It can't fail, since the call may have taken effect and must get a result.
pub(crate) fn read(text: &str) -> Error {
    let Ok(error) = serde_json::from_str::<HostError>(text) else {
        let message = "the tool failed with an error that can't be read";
        return Error::new(ErrorKind::Failed, message);
    };
    let kind = KINDS.into_iter().find(|kind| kind.as_str() == error.kind);
    let issues = error.issues.into_iter().map(issue);
    let read = match (kind.unwrap_or(ErrorKind::Failed), error.message) {
        (kind, Some(message)) => Error::new(kind, message).with_issues(issues),
        (ErrorKind::InvalidInput, None) => Error::invalid_input(issues),
        (ErrorKind::InvalidOutput, None) => Error::invalid_output(issues),
        (kind, None) => Error::new(kind, "the tool failed").with_issues(issues),
    };
    error.data.into_iter().fold(read, Error::with_data)
}

fn issue(issue: HostIssue) -> Issue {
    Issue::new(issue.message).with_path(issue.path.into_iter().map(segment))
}

fn segment(step: Value) -> PathSegment {
    let index = step.as_u64().and_then(|index| usize::try_from(index).ok());
    match (index, step) {
        (Some(index), _) => index.into(),
        (None, Value::String(key)) => key.into(),
        (None, other) => other.to_string().into(),
    }
}
