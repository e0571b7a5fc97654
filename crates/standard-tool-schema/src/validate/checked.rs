//! A value that remembers which checker it has passed, so that the same check need not run again.

use std::sync::Arc;

use serde_json::Value;
use standard_tool_core::Error;

use super::Checker;

/// Only a check can set the record, and any access that could change the value clears it.
pub struct Checked {
    value: Value,
    passed: Option<Arc<Checker>>,
}

impl Checked {
    /// A value that has passed nothing yet.
    pub fn new(value: Value) -> Self {
        Self {
            value,
            passed: None,
        }
    }

    /// Validates the value, and remembers a pass.
    pub fn check(&mut self, checker: &Arc<Checker>) -> Result<(), Error> {
        checker.check(&self.value)?;
        self.passed = Some(Arc::clone(checker));
        Ok(())
    }

    /// Whether this very checker has accepted the value as it is now. An equal one doesn't count.
    pub fn has_passed(&self, checker: &Arc<Checker>) -> bool {
        let is_it = |passed| Arc::ptr_eq(passed, checker);
        self.passed.as_ref().is_some_and(is_it)
    }

    /// The value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The value, which from now on has passed nothing.
    pub fn value_mut(&mut self) -> &mut Value {
        self.passed = None;
        &mut self.value
    }

    /// The value alone.
    pub fn into_value(self) -> Value {
        self.value
    }
}

/// Leaves out the value, which may be private.
impl std::fmt::Debug for Checked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checked").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pass_holds_for_one_checker_and_until_the_value_may_change() -> Result<(), String> {
        let schema = json!({"maximum": 5});
        let checker = Arc::new(Checker::new(schema.clone())?);
        let mut value = Checked::new(json!(5));
        assert!(!value.has_passed(&checker));
        assert!(value.check(&checker).is_ok() && value.has_passed(&checker));
        assert!(!value.has_passed(&Arc::new(Checker::new(schema)?)));

        *value.value_mut() = json!(6);
        assert!(!value.has_passed(&checker));
        assert!(value.check(&checker).is_err() && !value.has_passed(&checker));
        Ok(())
    }
}
