//! Puts a streamed reply together again.
//!
//! ```text
//! bytes ── body/ ──▶ events ── one assembler to a wire format ──▶ deltas, and at last the reply
//! ```
//!
//! An assembler only rebuilds what the unstreamed request would have given. Whether a call of that
//! reply may run is decided where whole replies are read.

mod anthropic;
mod arguments;
mod assembler;
mod bedrock;
mod blocks;
mod body;
mod chat;
mod delta;
mod fault;
mod gemini;
mod interactions;
mod merge;
mod nesting;
mod ollama;
mod reason;
mod reply_stream;
mod responses;
mod tally;
mod versions;

pub use delta::Delta;
pub use reply_stream::ReplyStream;
