//! Why a turn ended, and what follows from that for its calls.

use serde_json::Value;
use standard_tool_schema::words::phrases::{cut, cut_at};

const LONGEST_DETAIL: usize = 500;
/// What compatible servers and gateways say of an ordinary ending, in any API.
const ORDINARY: [&str; 8] = [
    "",
    "stop",
    "eos",
    "eos_token",
    "end_turn",
    "tool_call",
    "tool_calls",
    "tool_use",
];

/// What a provider's reason means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// The model said all that it meant to.
    Done,
    /// As `Done`, since compatible servers send all manner of reasons beside good calls. But it may
    /// be a word such as `timeout`, so a last call that has no arguments yet doesn't run.
    Unknown,
    /// The provider goes on when it gets the turn back.
    Paused,
    /// The provider is still writing it. A call that ran now would run again with the whole turn.
    Pending,
    /// It ran out of tokens or time. The calls before the last block are whole.
    Cut,
    /// The conversation has filled the context window, so the model could read no result.
    Full,
    /// The model declined, or a filter stepped in.
    Refused,
    /// The prompt was refused, so there is no turn at all.
    Blocked,
    /// The provider found fault with the turn, or could not finish it.
    Failed,
}

/// An API's reasons, by what they mean.
pub(super) struct Reasons(pub(super) &'static [(Meaning, &'static [&'static str])]);

impl Reasons {
    pub(super) fn meaning(&self, reason: &str) -> Option<Meaning> {
        // Gemini's compatible endpoint adds detail, as in `content_filter: RECITATION`.
        let word = reason.split(':').next().unwrap_or_default().trim();
        let is_it = |known: &&str| known.eq_ignore_ascii_case(word);
        let row = self.0.iter().find(|(_, known)| known.iter().any(is_it));
        row.map(|(meaning, _)| *meaning)
    }

    pub(super) fn read(&self, reason: &Value) -> Stop {
        let reason = reason.as_str().unwrap_or_default();
        Stop::read(self.meaning(reason), reason)
    }
}

pub(crate) struct Stop {
    pub(crate) meaning: Meaning,
    /// The provider's own word. It is empty if there was none.
    pub(crate) reason: String,
    /// What the provider or the model said about it.
    pub(crate) detail: Option<String>,
}

impl Stop {
    pub(super) fn new(meaning: Meaning, reason: &str) -> Self {
        Self {
            meaning,
            reason: cut(reason),
            detail: None,
        }
    }

    pub(super) fn read(known: Option<Meaning>, reason: &str) -> Self {
        let is_ordinary = ORDINARY
            .iter()
            .any(|word| word.eq_ignore_ascii_case(reason));
        let otherwise = if is_ordinary {
            Meaning::Done
        } else {
            Meaning::Unknown
        };
        Self::new(known.unwrap_or(otherwise), reason)
    }

    pub(super) fn with_detail(self, detail: &Value) -> Self {
        let detail = detail.as_str().filter(|detail| !detail.trim().is_empty());
        Self {
            detail: detail.map(|detail| cut_at(detail, LONGEST_DETAIL)),
            ..self
        }
    }

    /// Whether the turn's last block may be unfinished.
    pub(super) fn is_abrupt(&self) -> bool {
        !matches!(
            self.meaning,
            Meaning::Done | Meaning::Unknown | Meaning::Paused
        )
    }

    /// Why no call of this turn may run, if none may.
    pub(crate) fn objection(&self) -> Option<String> {
        let objection = match self.meaning {
            Meaning::Done | Meaning::Unknown | Meaning::Paused | Meaning::Cut => return None,
            Meaning::Pending => "the provider has not finished this turn",
            Meaning::Full => "the conversation has filled the context window",
            Meaning::Refused => "the provider refused this turn",
            Meaning::Blocked => "the prompt was blocked",
            Meaning::Failed => "the provider gave this turn up as faulty",
        };
        Some(format!("{objection} ({})", self.reason))
    }
}
