//! The one limit on the time and memory that a schema can cost.
//!
//! A step is about one JSON value that is read, copied or checked, and a walk pays before it
//! allocates. A task, such as fitting one tool, [runs](Budget::run) under one budget. That is kept
//! for the thread, so that no question that the task asks of a [`Document`] can go unpaid.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use serde_json::Value;
use standard_tool_core::Issue;

use crate::{
    Document,
    value::{MAX_DEPTH, size},
};

const STEPS: usize = 1_000_000;
const STEPS_PER_BYTE: usize = 10;
const BYTES_PER_STEP: usize = 32;

thread_local! {
    static CURRENT: RefCell<Option<Budget>> = const { RefCell::new(None) };
}

/// The work is more than the budget allows.
#[derive(Clone, Copy, Debug)]
pub struct PastLimit;

/// The refusal of a value that could not be read within the budget.
impl From<PastLimit> for Issue {
    fn from(_: PastLimit) -> Self {
        Self::new("takes too much work to match against this schema; send less in one call")
    }
}

/// The result of work that draws on a budget.
pub type Limited<T> = Result<T, PastLimit>;

/// The steps that are left. A clone draws on the same ones.
#[derive(Clone, Debug)]
pub struct Budget(Rc<Cell<usize>>);

impl Budget {
    fn new(steps: usize) -> Self {
        Self(Rc::new(Cell::new(steps)))
    }

    /// For a task whose input has this many bytes.
    pub fn for_bytes(bytes: usize) -> Self {
        Self::new(bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(STEPS))
    }

    /// For a task on a schema.
    pub fn for_schema(document: &Document) -> Self {
        Self::for_bytes(document.size())
    }

    /// For a walk through a value, of whose schema parts may be compiled. Each part of the value may
    /// meet every alternative of a union, so a byte counts for more.
    pub fn for_value(value: &Value, schema_bytes: usize) -> Self {
        let bytes = size(value, MAX_DEPTH).unwrap_or_default();
        Self::for_bytes(bytes.saturating_add(schema_bytes).saturating_mul(3))
    }

    /// That of the task that is running, or else a new one.
    pub fn current() -> Self {
        let current = CURRENT.with_borrow(Clone::clone);
        current.unwrap_or_else(|| Self::new(STEPS))
    }

    /// Runs a task with this as the current budget. Once that is spent, shapes allow anything, so
    /// the task's result is not to be trusted, and is dropped.
    pub fn run<T>(&self, task: impl FnOnce() -> T) -> Limited<T> {
        struct Restore(Option<Budget>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _restore = Restore(CURRENT.replace(Some(self.clone())));
        let result = task();
        self.spend(0).map(|()| result)
    }

    /// Runs a task that has a fallback on half of what is left, so that the fallback has the rest.
    pub fn try_half<T>(&self, task: impl FnOnce() -> T) -> Limited<T> {
        let steps = self.left() / 2;
        let half = Self::new(steps);
        let result = half.run(task);
        self.spend(steps - half.left()).and(result)
    }

    /// Pays for work that is about to be done.
    pub fn spend(&self, steps: usize) -> Limited<()> {
        self.0.set(self.left().saturating_sub(steps));
        if self.is_spent() {
            return Err(PastLimit);
        }
        Ok(())
    }

    /// Pays for this many passes over a value, or copies of it.
    pub fn spend_on(&self, value: &Value, times: usize) -> Limited<()> {
        self.spend(steps_in(value).saturating_mul(times))
    }

    /// Pays for one pass over this many bytes of text.
    pub fn spend_on_text(&self, bytes: usize) -> Limited<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Whether any payment has failed.
    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// The steps that are left.
    pub fn left(&self) -> usize {
        self.0.get()
    }
}

fn steps_in(value: &Value) -> usize {
    let of_field =
        |(key, field): (&String, &Value)| 1 + key.len() / BYTES_PER_STEP + steps_in(field);
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(steps_in).sum(),
        Value::Object(fields) => fields.iter().map(of_field).sum(),
        _ => 0,
    }
}
