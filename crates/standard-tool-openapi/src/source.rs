//! Where an operation stands in its document.

use serde_json::Value;

/// An operation as the document has it.
pub(crate) struct Source<'a> {
    pub(crate) method: &'a str,
    pub(crate) path: &'a str,
    pub(crate) item: &'a Value,
    pub(crate) operation: &'a Value,
}
