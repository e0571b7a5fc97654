//! What a stream has to show while it lasts.

use crate::Bound;

/// A piece of progress, to show to a person. Nothing here is final, so never act on it: the calls
/// to run are those of [`ReplyStream::finish`](crate::ReplyStream::finish).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta {
    /// More of what the model says, which may be a refusal.
    Text(String),
    /// More of the model's reasoning, or of its summary.
    Reasoning(String),
    /// The model has begun a call.
    #[non_exhaustive]
    Call {
        /// Counts the stream's calls from 0, in the order in which they are announced.
        index: usize,
        /// The provider's id for the call, if it has given one.
        id: Option<String>,
        /// The tool's own name, or what the model said if there is no such tool.
        tool: String,
    },
    /// More of a call's arguments.
    #[non_exhaustive]
    Arguments {
        /// The `index` of the [`Call`](Self::Call) that they belong to.
        index: usize,
        /// A piece of JSON text, as the model wrote it: neither decoded nor validated.
        text: String,
    },
}

/// Collects the deltas, and leaves out empty ones.
pub(super) struct Progress {
    bound: Bound,
    deltas: Vec<Delta>,
    calls: usize,
}

impl Progress {
    pub(super) fn new(bound: Bound) -> Self {
        Self {
            bound,
            deltas: Vec::new(),
            calls: 0,
        }
    }

    pub(super) fn bound(&self) -> &Bound {
        &self.bound
    }

    pub(super) fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.deltas.push(Delta::Text(text.to_owned()));
        }
    }

    pub(super) fn reasoning(&mut self, text: &str) {
        if !text.is_empty() {
            self.deltas.push(Delta::Reasoning(text.to_owned()));
        }
    }

    /// Announces a call by the name that the model used, and gives its index.
    pub(super) fn call(&mut self, id: &str, name: &str) -> usize {
        let index = self.calls;
        self.calls += 1;
        self.deltas.push(Delta::Call {
            index,
            id: (!id.is_empty()).then(|| id.to_owned()),
            tool: self.bound.own_name(name).unwrap_or(name).to_owned(),
        });
        index
    }

    /// A call without an index was not announced, so its arguments are not shown either.
    pub(super) fn arguments(&mut self, index: Option<usize>, text: &str) {
        if let Some(index) = index
            && !text.is_empty()
        {
            let text = text.to_owned();
            self.deltas.push(Delta::Arguments { index, text });
        }
    }

    pub(super) fn take(&mut self) -> Vec<Delta> {
        std::mem::take(&mut self.deltas)
    }
}
