//! The way back: a tree that mirrors the declared schema and holds the inverse of each pass.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::OnceLock,
};

use serde_json::Value;
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{Checker, Types};

/// The name of the inverse that reads a string as JSON.
pub(crate) const JSON_TEXT: &str = "JSON text";

/// Undoes one pass, on one value.
pub(crate) trait Inverse: Send + Sync {
    /// Two inverses with one name treat a value alike.
    fn name(&self) -> &'static str;

    /// From what the model sent, toward what the tool takes. A value that is not in the encoded
    /// form is left as it is: the model may have sent the original form, and the original schema
    /// will judge.
    fn decode(&self, value: Value) -> Result<Value, Issue>;

    /// Turns the start of a path in the decoded value into the path in `sent`.
    fn locate(&self, _path: &mut VecDeque<PathSegment>, _sent: &Value) {}

    /// Whether null under this key stands for its absence.
    fn omits_null(&self, _key: &str) -> bool {
        false
    }

    /// Whether it does no more than drop a field or make it null, and only one that is null or `{key: word}`.
    fn spells_absence(&self) -> bool {
        false
    }

    /// What a perfect model would send, or `None` for a value that this encoding is not for.
    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value>;
}

/// Decoding undoes `up` from last to first, then the children, then `down` from last to first.
#[derive(Default)]
pub(crate) struct Plan {
    /// From the passes that ran before the children were rewritten.
    pub(crate) down: Vec<Box<dyn Inverse>>,
    /// From the passes that ran afterward.
    pub(crate) up: Vec<Box<dyn Inverse>>,
    /// By the names that they had before `up`.
    pub(crate) fields: BTreeMap<String, Plan>,
    pub(crate) other_fields: Option<Box<Plan>>,
    pub(crate) slots: Vec<Plan>,
    pub(crate) items: Option<Box<Plan>>,
    pub(crate) branches: Vec<Branch>,
    pub(crate) reference: Option<String>,
}

impl Plan {
    pub(crate) fn field(&self, name: &str) -> Option<&Plan> {
        self.fields.get(name).or(self.other_fields.as_deref())
    }

    pub(crate) fn item(&self, index: usize) -> Option<&Plan> {
        self.slots.get(index).or(self.items.as_deref())
    }

    /// The plans of the items, and of the values under undeclared keys.
    pub(crate) fn elements(&self) -> impl Iterator<Item = &Plan> {
        let rest = [self.items.as_deref(), self.other_fields.as_deref()];
        self.slots.iter().chain(rest.into_iter().flatten())
    }

    /// Whether some value at or under this place is sent as JSON text.
    pub(crate) fn has_json_text(&self) -> bool {
        let branches = self.branches.iter().map(|branch| &branch.plan);
        let mut inner = self.fields.values().chain(self.elements()).chain(branches);
        self.down.iter().any(|inverse| inverse.name() == JSON_TEXT)
            || inner.any(Self::has_json_text)
    }

    /// Whether the value itself is sent in another form, whatever its parts are.
    pub(crate) fn has_inverse(&self) -> bool {
        !self.down.is_empty() || !self.up.is_empty()
    }

    /// Whether there is nothing else to undo for the value itself.
    pub(crate) fn only_spells_absence(&self) -> bool {
        self.down.is_empty() && self.up.iter().all(|it| it.spells_absence())
    }

    /// Whether null under this key stands for its absence.
    pub(crate) fn omits_null(&self, key: &str) -> bool {
        self.up.iter().any(|inverse| inverse.omits_null(key))
    }
}

/// One alternative of a union.
pub(crate) struct Branch {
    pub(crate) declared: Value,
    pub(crate) plan: Plan,
    /// Made only if a value looks like more than one branch.
    pub(crate) checker: OnceLock<Option<Box<Checker>>>,
    pub(crate) types: OnceLock<Types>,
}

impl Branch {
    pub(crate) fn new(declared: Value, plan: Plan) -> Self {
        Self {
            declared,
            plan,
            checker: OnceLock::new(),
            types: OnceLock::new(),
        }
    }
}
