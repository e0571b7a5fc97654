//! The limit on a comparison's work. A step is roughly one node that is read, copied or checked.

use std::cell::Cell;

use serde_json::Value;

const STEPS_FOR_ANY_SCHEMA: usize = 500_000;
const STEPS_FOR_EACH_BYTE: usize = 10;
const BYTES_IN_A_STEP: usize = 32;

/// The work is more than the limit allows.
#[derive(Clone, Copy, Debug)]
pub(super) struct PastLimit;

pub(super) type Limited<T> = Result<T, PastLimit>;

/// The steps that are left.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn for_bytes(bytes: usize) -> Self {
        let steps = bytes.saturating_mul(STEPS_FOR_EACH_BYTE);
        Self(Cell::new(steps.saturating_add(STEPS_FOR_ANY_SCHEMA)))
    }

    pub(super) fn spend(&self, steps: usize) -> Limited<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        if self.is_spent() {
            return Err(PastLimit);
        }
        Ok(())
    }

    /// Pays for one pass over a value.
    pub(super) fn spend_on(&self, value: &Value) -> Limited<()> {
        self.spend(steps_in(value))
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

fn steps_in(value: &Value) -> usize {
    let of_field =
        |(key, field): (&String, &Value)| 1 + key.len() / BYTES_IN_A_STEP + steps_in(field);
    1 + match value {
        Value::String(text) => text.len() / BYTES_IN_A_STEP,
        Value::Array(items) => items.iter().map(steps_in).sum(),
        Value::Object(fields) => fields.iter().map(of_field).sum(),
        _ => 0,
    }
}
