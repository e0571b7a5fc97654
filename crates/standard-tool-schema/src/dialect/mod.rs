//! Writing a schema in another dialect. The result gives the verdicts of the original, or the
//! conversion is refused.

mod draft07;
mod openapi;
mod target;
mod unevaluated;

use serde_json::Value;
pub(crate) use target::upgraded;

use crate::{Budget, value::MAX_DEPTH};

pub use target::{modern, to};

/// Pays for one more node of a conversion, whose copies of subschemas may multiply, or never end.
fn pay_for(schema: &Value, depth: usize, budget: &Budget) -> Result<(), String> {
    if depth > MAX_DEPTH || budget.spend_on(schema, 1).is_err() {
        return Err("it is too large or too deep once its references are expanded".to_owned());
    }
    Ok(())
}
