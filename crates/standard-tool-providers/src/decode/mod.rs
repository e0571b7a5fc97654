//! From what the model sent to what the original schema describes: repair, undo the encodings, and
//! validate. Like the rewriter, it knows schemas and no tools.

mod decoder;
mod integers;
mod repair;
mod typed_walk;
pub(crate) mod undo;

pub use decoder::HOST_VENDOR;
pub(crate) use decoder::{Decoded, Decoder};
