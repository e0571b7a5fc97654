//! Writing a schema in another dialect. The result gives the verdicts of the original, or the
//! conversion is refused.

mod draft07;
mod growth;
mod openapi;
mod target;
mod unevaluated;

pub(crate) use target::upgraded;
pub use target::{modern, to};
