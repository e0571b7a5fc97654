//! Ranking tools by the words of a query, with no model.

mod index;
mod text;
mod words;

pub(crate) use index::Index;
pub use index::LONGEST_QUERY;
pub(crate) use words::{is_stop_word, words};
