//! Turns a refusal into issues that a model can act on.

mod explainer;
mod issues;
mod keywords;
mod place;
mod unevaluated;
mod unions;

pub(super) use explainer::Explainer;
pub use issues::{MAX_ISSUES, finish_issues};
