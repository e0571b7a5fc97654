use std::fmt;

use crate::ToolSetError;

/// Why a tool or a set can't be reshaped. It never quotes a pinned value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReshapeError(pub(super) String);

impl From<ToolSetError> for ReshapeError {
    fn from(error: ToolSetError) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for ReshapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ReshapeError {}
