//! The way back: a tree that mirrors the declared schema and holds the inverse of each pass.

use std::{collections::VecDeque, sync::OnceLock};

use serde_json::Value;
use standard_tool::{Issue, PathSegment, RawSchema};

/// Undoes one pass, on one value.
pub(crate) trait Inverse: Send + Sync {
    /// Two inverses with one name treat a value alike.
    fn name(&self) -> &'static str;

    /// From what the model sent, toward what the tool takes. A value that is not in the encoded form is left as it is:
    /// the model may have sent the original form, and the original schema will judge.
    fn decode(&self, value: Value) -> Result<Value, Issue>;

    /// Turns the start of a path in the decoded value into the path in `sent`.
    fn locate(&self, _path: &mut VecDeque<PathSegment>, _sent: &Value) {}

    /// Whether null under this key stands for its absence.
    fn omits_null(&self, _key: &str) -> bool {
        false
    }

    /// What a perfect model would send, or `None` for a value that this encoding is not for.
    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value>;
}

/// Decoding runs `after` backward, then the children, then `before` backward.
#[derive(Default)]
pub(crate) struct Plan {
    /// From the passes that ran before the children were rewritten.
    pub(crate) before: Vec<Box<dyn Inverse>>,
    /// From the passes that ran afterward.
    pub(crate) after: Vec<Box<dyn Inverse>>,
    /// By their names from before `after`.
    pub(crate) fields: std::collections::BTreeMap<String, Plan>,
    pub(crate) other_fields: Option<Box<Plan>>,
    pub(crate) slots: Vec<Plan>,
    pub(crate) items: Option<Box<Plan>>,
    pub(crate) branches: Vec<Branch>,
    pub(crate) reference: Option<String>,
}

pub(crate) struct Branch {
    pub(crate) declared: Value,
    pub(crate) plan: Plan,
    /// Compiled only if a value looks like more than one branch.
    pub(crate) validator: OnceLock<Option<RawSchema>>,
}

impl Plan {
    pub(crate) fn field(&self, name: &str) -> Option<&Plan> {
        self.fields.get(name).or(self.other_fields.as_deref())
    }

    pub(crate) fn item(&self, index: usize) -> Option<&Plan> {
        self.slots.get(index).or(self.items.as_deref())
    }
}
