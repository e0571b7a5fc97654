use std::fmt;

use crate::apis::{Meaning, Turn};

/// Why a turn ended, from [`Bound::ending`](crate::Bound::ending).
///
/// Each `reason` is the provider's own word, such as `max_tokens`, or empty if it gave none. A turn
/// that was cut or refused may have calls too. `answer` gives each of them a result, so that the
/// conversation can go on.
///
/// ```
/// use standard_tool::{ToolSet, serde_json::json};
/// use standard_tool_providers::{Anthropic, Ending};
///
/// let claude = Anthropic::new().bind(&ToolSet::new())?;
/// let reply = json!({"role": "assistant", "content": [], "stop_reason": "max_tokens"});
/// let ending = claude.ending(&reply)?;
/// assert!(matches!(ending, Ending::Cut { .. }));
/// assert_eq!(ending.reason(), "max_tokens");
/// # Ok::<(), standard_tool::BoxError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The model waits for the results of its calls.
    #[non_exhaustive]
    Calls {
        /// Such as `tool_use`.
        reason: String,
    },
    /// The model has said all that it meant to.
    #[non_exhaustive]
    Finished {
        /// Such as `end_turn`.
        reason: String,
    },
    /// The turn is not over. After `pause_turn` or `compaction`, add the replay and send the
    /// request again. A background reply that is `queued` or `in_progress` is fetched again.
    #[non_exhaustive]
    Continue {
        /// Such as `pause_turn`.
        reason: String,
    },
    /// The turn ran out of tokens or time. A call within which it ended doesn't run.
    #[non_exhaustive]
    Cut {
        /// Such as `max_tokens`.
        reason: String,
    },
    /// The model declined, a filter stepped in, or the provider disowned the turn's calls as
    /// faulty. No call runs.
    #[non_exhaustive]
    Refused {
        /// Such as `content_filter`.
        reason: String,
        /// What the model or the provider said about it, up to 500 characters.
        message: Option<String>,
    },
}

impl Ending {
    pub(crate) fn of(turn: Turn) -> Self {
        let reason = turn.stop.reason;
        match turn.stop.meaning {
            Meaning::Done | Meaning::Unknown | Meaning::Paused if !turn.calls.is_empty() => {
                Self::Calls { reason }
            }
            Meaning::Done | Meaning::Unknown => Self::Finished { reason },
            Meaning::Paused | Meaning::Pending => Self::Continue { reason },
            Meaning::Cut | Meaning::Full => Self::Cut { reason },
            Meaning::Refused | Meaning::Blocked | Meaning::Failed => Self::Refused {
                reason,
                message: turn.stop.detail,
            },
        }
    }

    /// The provider's own word, or an empty string if it gave none.
    pub fn reason(&self) -> &str {
        match self {
            Self::Calls { reason }
            | Self::Finished { reason }
            | Self::Continue { reason }
            | Self::Cut { reason }
            | Self::Refused { reason, .. } => reason,
        }
    }
}

/// For a person, as in `the turn was cut short (max_tokens)`.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Calls { .. } => "the model has called tools",
            Self::Finished { .. } => "the model has finished",
            Self::Continue { .. } => "the turn is not over",
            Self::Cut { .. } => "the turn was cut short",
            Self::Refused { .. } => "the turn was refused",
        })?;
        if !self.reason().is_empty() {
            write!(f, " ({})", self.reason())?;
        }
        match self {
            Self::Refused {
                message: Some(message),
                ..
            } => write!(f, ": {message}"),
            _ => Ok(()),
        }
    }
}
