//! Errors whose words are for the operator alone.

use crate::{Error, ErrorKind, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    /// The same tool, with the text and data of its `Failed` and `Internal` errors kept from the
    /// caller. The whole error is the [source](std::error::Error::source) of the masked one.
    ///
    /// The other kinds tell a caller what to do next, and pass as they are.
    #[must_use]
    pub fn mask_errors(&self) -> Self {
        self.map_outcome(|outcome| outcome.map_err(mask))
    }
}

impl ToolSet {
    /// The same tools, each with its [errors masked](Tool::mask_errors).
    #[must_use]
    pub fn mask_errors(&self) -> Self {
        self.map(Tool::mask_errors)
    }
}

fn mask(error: Error) -> Error {
    let message = match error.kind() {
        ErrorKind::Failed => "the tool failed",
        ErrorKind::Internal => "the tool failed with an internal error",
        _ => return error,
    };
    Error::new(error.kind(), message).with_source(error)
}
