//! Why a stream gives no reply.

use serde_json::Value;

use crate::apis::error_message;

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
    pub(super) fn reported(error: &Value) -> Self {
        Self::Reported(error_message(error))
    }

    pub(super) fn malformed(problem: &str) -> Self {
        Self::Malformed(problem.to_owned())
    }

    /// Joining two replies, as a proxy that retries may send them, could run a call twice.
    pub(super) fn second_reply() -> Self {
        Self::malformed("it belongs to a second reply, and a stream holds one")
    }

    pub(super) fn two_readings() -> Self {
        Self::malformed("a call can be read in two ways, so none may run; send the request again")
    }

    pub(super) fn never_started() -> Self {
        Self::malformed("it continues something that never started")
    }
}
