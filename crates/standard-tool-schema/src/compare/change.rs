//! What a comparison is asked, and what it answers.

use serde_json::Value;

/// Which way the values of a schema travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the tool, so the schema may only widen.
    Input,
    /// From the tool, so the schema may only narrow.
    Output,
}

/// What a change does to a caller, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// It was shown to break one.
    Breaking,
    /// Neither was shown.
    Unproven,
    /// It was shown to break none.
    Compatible,
}

/// One difference between two versions.
#[derive(Clone, Debug)]
pub struct Change {
    /// Where in a value, such as `input.items.*.qty`.
    pub path: String,
    /// What it does to a caller.
    pub verdict: Verdict,
    /// What changed.
    pub message: String,
    /// A whole value that one version accepts and the other refuses.
    pub example: Option<Value>,
}

/// Something of each version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Both<T> {
    pub(super) sender: T,
    pub(super) receiver: T,
}

impl<T> Both<T> {
    pub(super) fn new(flow: Flow, old: T, new: T) -> Self {
        let (sender, receiver) = match flow {
            Flow::Input => (old, new),
            Flow::Output => (new, old),
        };
        Self { sender, receiver }
    }

    pub(super) fn old_and_new(self, flow: Flow) -> (T, T) {
        match flow {
            Flow::Input => (self.sender, self.receiver),
            Flow::Output => (self.receiver, self.sender),
        }
    }

    pub(super) fn as_ref(&self) -> Both<&T> {
        Both {
            sender: &self.sender,
            receiver: &self.receiver,
        }
    }

    pub(super) fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both {
            sender: (self.sender, other.sender),
            receiver: (self.receiver, other.receiver),
        }
    }

    pub(super) fn map<U>(self, change: impl Fn(T) -> U) -> Both<U> {
        Both {
            sender: change(self.sender),
            receiver: change(self.receiver),
        }
    }

    pub(super) fn try_map<U, E>(self, change: impl Fn(T) -> Result<U, E>) -> Result<Both<U>, E> {
        Ok(Both {
            sender: change(self.sender)?,
            receiver: change(self.receiver)?,
        })
    }
}
