//! Rewrites a schema to fit a provider's [`Rules`]. It knows schemas and rules, and nothing else.
//!
//! A rewrite is the list of passes in [`passes`]. A pass that changes how a value is written leaves
//! an [`Inverse`](plan::Inverse) in the node's plan, which the decoder follows.

mod cycles;
mod descend;
mod job;
mod limits;
mod passes;
pub(crate) mod plan;
mod positions;
pub(crate) mod refusals;
mod rewritten;
pub(crate) mod rules;
mod run;
mod site;
mod source;
mod step;
mod words;

pub(crate) use limits::TooLarge;
pub(crate) use rewritten::{Change, Recipe, Rewritten};
pub(crate) use run::{json_schema, rewrite, spell};
