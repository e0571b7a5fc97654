//! From what the model sent to what the original schema describes: repair, and undo the encodings.
//! Like the rewriter, it knows schemas and no tools.

mod decoder;
mod repair;
mod text;
pub(crate) mod undo;

pub(crate) use decoder::Decoder;
