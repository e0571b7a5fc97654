use std::fmt;

use standard_tool::{Error, ErrorKind, Issue};

use crate::{Ending, ResponseError};

/// Why a reply has no answer that fits the schema.
#[derive(Clone, Debug)]
pub struct OutputError {
    kind: OutputErrorKind,
    message: String,
    issues: Vec<Issue>,
}

/// The class of an [`OutputError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputErrorKind {
    /// The model declined, or a filter stepped in.
    Refused,
    /// The answer ran out of tokens or time. It is not read, even if it parses.
    Cut,
    /// The answer is not JSON, or breaks the schema. The message is fit to send to the model.
    Invalid,
    /// The turn is not the last: it has calls, or is to be continued.
    Unfinished,
    /// The request failed, or the value is not a reply of this provider.
    Response,
    /// The schema could give no verdict.
    Unchecked,
}

impl OutputError {
    pub(super) fn new(kind: OutputErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            issues: Vec::new(),
        }
    }

    pub(super) fn without_answer(ending: &Ending) -> Self {
        let kind = match ending {
            Ending::Refused { .. } => OutputErrorKind::Refused,
            Ending::Cut { .. } => OutputErrorKind::Cut,
            _ => OutputErrorKind::Unfinished,
        };
        Self::new(kind, format!("there is no answer: {ending}"))
    }

    pub(super) fn of_response(error: ResponseError) -> Self {
        Self::new(OutputErrorKind::Response, error.0)
    }

    /// From the refusal of a schema or of the decoder, which speak of a tool's input.
    pub(super) fn of_check(error: Error) -> Self {
        if error.kind() != ErrorKind::InvalidInput {
            let message = format!("the answer could not be checked: {error}");
            return Self::new(OutputErrorKind::Unchecked, message);
        }
        let issues = match error.issues() {
            [] => vec![Issue::new(error.to_string())],
            issues => issues.to_vec(),
        };
        let listed = Error::new(ErrorKind::InvalidInput, "the answer is not valid");
        Self {
            kind: OutputErrorKind::Invalid,
            message: listed.with_issues(issues.clone()).to_string(),
            issues,
        }
    }

    /// The class of the error.
    pub fn kind(&self) -> OutputErrorKind {
        self.kind
    }

    /// What is wrong with an invalid answer. Empty for other errors.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }
}

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for OutputError {}
