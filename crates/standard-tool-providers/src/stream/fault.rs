//! Why a stream gives no reply.

use serde_json::Value;

pub(super) enum Fault {
    /// The provider's own message.
    Reported(String),
    /// It held no event of this API.
    Foreign,
    /// It ended at this place, such as "before `message_stop`".
    BrokeOff(&'static str),
    /// What is wrong with the event that was being read.
    Malformed(String),
    TooLarge,
}

impl Fault {
    /// From an error as providers write one: an object with a `message`, or the message alone.
    pub(super) fn reported(error: &Value) -> Self {
        let message = error.get("message").unwrap_or(error);
        Self::Reported(match message.as_str() {
            Some(message) => message.to_owned(),
            None => error.to_string(),
        })
    }

    pub(super) fn malformed(problem: &str) -> Self {
        Self::Malformed(problem.to_owned())
    }

    /// Joining two replies, as a proxy that retries may send them, could run a call twice.
    pub(super) fn second_reply() -> Self {
        Self::malformed("it belongs to a second reply, and a stream holds one")
    }

    pub(super) fn never_started() -> Self {
        Self::malformed("it continues something that never started")
    }
}
