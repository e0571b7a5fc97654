//! What changed between two versions of a schema, and whether it breaks anyone.
//!
//! ```text
//! old      {"properties": {"qty": {"type": "integer"}}}
//! new      {"properties": {"qty": {"type": "integer", "maximum": 10}}}
//! change   breaking at `qty`, as {"qty": 11} shows
//! ```
//!
//! One version is the *sender's* and the other the *receiver's*, and all that the first allows the
//! second must accept. A caller sends arguments by the old schema, and a tool sends results by the
//! new one.
//!
//! The two are walked side by side, which splits that question into small ones. Each is settled by
//! a proof from the jsonschema crate, or by an example that the validator confirms. The guesses
//! here, of which branches belong together and which values to try, can only cost an answer.

mod bare;
mod cases;
mod change;
mod ledger;
mod members;
mod pairing;
mod places;
mod proof;
mod sample;
mod trail;
mod unions;
mod walker;
mod witness;
mod wording;

pub use change::{Change, Flow, Verdict};
pub use members::NO_LONGER_DECLARED;
pub use places::compare;
pub use wording::reworded;
