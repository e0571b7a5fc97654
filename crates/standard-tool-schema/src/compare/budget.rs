//! The limit on a comparison's work. A step is roughly one node that is read, copied or checked.

use std::cell::Cell;

use serde_json::Value;

use crate::value::{MAX_DEPTH, size};

const STEPS_FOR_ANY_SCHEMA: usize = 500_000;
const STEPS_FOR_EACH_BYTE: usize = 10;
const BYTES_IN_A_STEP: usize = 8;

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
        let bytes = size(value, 2 * MAX_DEPTH).ok_or(PastLimit)?;
        self.spend(1 + bytes / BYTES_IN_A_STEP)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
