//! Schemas and values in words, for messages, reference pages and descriptions.

mod limits;
mod nearest;
pub mod phrases;

pub use limits::limit;
pub(crate) use nearest::is_one_edit_apart;
pub use nearest::{fold, nearest};
