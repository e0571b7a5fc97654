use std::{error::Error as StdError, fmt, iter::successors};

use crate::{BoxError, Error, ErrorKind, Issue};

/// A handler's way to blame the caller. Any other error from a handler means that the tool failed.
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
enum Reason {
    InvalidInput(Vec<Issue>),
    Denied(String),
}

impl Rejection {
    /// The input breaks a rule that the schema can't state. It fits `map_err`, for garde's or validator's report.
    pub fn invalid_input(message: impl fmt::Display) -> Self {
        Self::from_issues([Issue::new(message.to_string().trim_end())])
    }

    /// The input has these issues.
    pub fn from_issues(issues: impl IntoIterator<Item = Issue>) -> Self {
        Self(Reason::InvalidInput(issues.into_iter().collect()))
    }

    /// The caller may not make this call.
    pub fn denied(message: impl fmt::Display) -> Self {
        Self(Reason::Denied(message.to_string()))
    }

    /// Says which field of the input is invalid. A denial has no path.
    #[must_use]
    pub fn with_path(self, path: impl IntoIterator<Item = impl Into<crate::PathSegment>>) -> Self {
        let Reason::InvalidInput(issues) = &self.0 else {
            return self;
        };
        let path: Vec<_> = path.into_iter().map(Into::into).collect();
        Self::from_issues(issues.iter().map(|issue| {
            issue
                .clone()
                .with_path(path.iter().chain(issue.path()).cloned())
        }))
    }
}

impl Reason {
    fn to_error(&self) -> Error {
        match self {
            Self::InvalidInput(issues) => Error::invalid_input(issues.clone()),
            Self::Denied(message) => Error::new(ErrorKind::Denied, message),
        }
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

/// An error of the macros' own, such as a missing context value, which keeps its kind.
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
    let mut chain = successors(Some(&*error as &(dyn StdError + 'static)), |&error| {
        error.source()
    });
    match chain.find_map(|error| error.downcast_ref::<Reason>()) {
        // The rejection is not kept as a source: a tool that calls this one would pass the blame to its own caller.
        Some(reason) => reason.to_error(),
        None => Error::new(ErrorKind::Failed, error.to_string()).with_source(error),
    }
}
