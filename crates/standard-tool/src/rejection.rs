use std::{error::Error as StdError, fmt, iter::successors};

use serde_json::Value;

use crate::{BoxError, Error, ErrorKind, Issue, MissingContext};

/// A handler's or a layer's way to turn a call down: its input is wrong, it is not allowed, or it can't be served
/// now. Any other error from a handler means that the tool failed.
///
/// It is found anywhere in an error's source chain, so it may travel inside anyhow's or your own error type.
///
/// ```
/// use standard_tool::{Rejection, tool};
///
/// /// Books a room.
/// #[tool]
/// fn book(from: u32, to: u32) -> Result<u32, Rejection> {
///     to.checked_sub(from).ok_or_else(|| Rejection::invalid_input("must not be before `from`").with_path(["to"]))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Rejection(Reason);

/// It stands one step down the chain because anyhow and `#[error(transparent)]` hide the type of their top error.
#[derive(Clone, Debug)]
struct Reason {
    fault: Fault,
    data: Option<Box<Value>>,
}

#[derive(Clone, Debug)]
enum Fault {
    InvalidInput(Vec<Issue>),
    Denied(String),
    Unavailable(String),
}

impl Rejection {
    fn new(fault: Fault) -> Self {
        Self(Reason { fault, data: None })
    }

    /// The input breaks a rule that the schema can't state. It fits `map_err`, for garde's or validator's report.
    pub fn invalid_input(message: impl fmt::Display) -> Self {
        Self::from_issues([Issue::new(message.to_string().trim_end())])
    }

    /// The input has these issues.
    pub fn from_issues(issues: impl IntoIterator<Item = Issue>) -> Self {
        Self::new(Fault::InvalidInput(issues.into_iter().collect()))
    }

    /// The caller may not make this call.
    pub fn denied(message: impl fmt::Display) -> Self {
        Self::new(Fault::Denied(message.to_string()))
    }

    /// Something that the tool needs is down or busy, so the same call may work later.
    pub fn unavailable(message: impl fmt::Display) -> Self {
        Self::new(Fault::Unavailable(message.to_string()))
    }

    /// Says which field of the input is invalid. Other rejections have no path.
    #[must_use]
    pub fn with_path(
        mut self,
        path: impl IntoIterator<Item = impl Into<crate::PathSegment>>,
    ) -> Self {
        if let Fault::InvalidInput(issues) = &mut self.0.fault {
            let path: Vec<_> = path.into_iter().map(Into::into).collect();
            for issue in issues {
                *issue = issue.clone().with_path([&path, issue.path()].concat());
            }
        }
        self
    }

    /// Sets structured detail for the calling program, which reads it from [`Error::data`]. What a
    /// model must know belongs in the message.
    #[must_use]
    pub fn with_data(mut self, data: Value) -> Self {
        self.0.data = Some(Box::new(data));
        self
    }
}

impl Reason {
    fn to_error(&self) -> Error {
        let error = match &self.fault {
            Fault::InvalidInput(issues) => Error::invalid_input(issues.clone()),
            Fault::Denied(message) => Error::new(ErrorKind::Denied, message),
            Fault::Unavailable(message) => Error::new(ErrorKind::Unavailable, message),
        };
        match &self.data {
            Some(data) => error.with_data(Value::clone(data)),
            None => error,
        }
    }
}

/// So that a [layer](crate::ToolSet::around) can turn a call down with `?`.
impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        rejection.0.to_error()
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_error().fmt(f)
    }
}

impl StdError for Rejection {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&self.0)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the call was rejected")
    }
}

impl StdError for Reason {}

/// An error of the macros' own, such as the want of a thread, which keeps its kind.
#[derive(Debug)]
pub(crate) struct Verbatim(pub(crate) Error);

impl fmt::Display for Verbatim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl StdError for Verbatim {}

/// A handler's error, as the caller gets it.
pub(crate) fn classify(error: BoxError) -> Error {
    let error = match error.downcast::<Verbatim>() {
        Ok(verbatim) => return verbatim.0,
        Err(error) => error,
    };
    let chain = || {
        successors(Some(&*error as &(dyn StdError + 'static)), |&error| {
            error.source()
        })
    };
    if let Some(reason) = chain().find_map(|error| error.downcast_ref::<Reason>()) {
        // The rejection is not kept as a source: a tool that calls this one would pass the blame to its own caller.
        return reason.to_error();
    }
    let kind = if chain().any(|error| error.is::<MissingContext>()) {
        ErrorKind::Internal
    } else {
        ErrorKind::Failed
    };
    Error::new(kind, error.to_string()).with_source(error)
}
