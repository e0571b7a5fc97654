use std::fmt;

use standard_tool::{BoxError, Error, ErrorKind};

/// Why a command ended badly: a message for standard error, and the exit status.
///
/// `?` makes one from any error, with the status for a source that can't be reached.
#[derive(Debug)]
pub struct Failure {
    pub(crate) status: u8,
    pub(crate) message: String,
}

impl Failure {
    /// The command line or its input is wrong: status 2.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self {
            status: 2,
            message: message.to_string(),
        }
    }

    /// The tools can't be reached: status 3.
    pub fn unavailable(message: impl fmt::Display) -> Self {
        Self {
            status: 3,
            message: message.to_string(),
        }
    }

    /// A tool failed or was refused: status 1.
    pub(crate) fn failed(message: impl fmt::Display) -> Self {
        Self {
            status: 1,
            message: message.to_string(),
        }
    }

    /// A call's error. Whoever runs a command is the operator, so the causes are shown.
    pub(crate) fn of_call(error: &Error) -> Self {
        let message = with_causes(error);
        match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::UnknownTool => Self::usage(message),
            ErrorKind::Unavailable => Self::unavailable(message),
            _ => Self::failed(message),
        }
    }
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes =
        std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |all, cause| {
        if all.contains(&cause) {
            all
        } else {
            format!("{all}: {cause}")
        }
    })
}

impl<E: Into<BoxError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::unavailable(with_causes(&*error.into()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
