//! Verdicts, which come from the jsonschema crate, and the explanation of a refusal.

mod checker;
mod compile;
mod cost;
mod deferral;
mod duplicate_keys;
mod explain;
mod flaws;
mod fuse;
mod loops;
mod serde_rules;

pub use checker::Checker;
pub use compile::Origin;
pub use cost::COPIES_IN_A_VALIDATOR;
pub use deferral::pattern_compiles;
pub use duplicate_keys::is_unambiguous;
pub use explain::{MAX_ISSUES, finish_issues};
