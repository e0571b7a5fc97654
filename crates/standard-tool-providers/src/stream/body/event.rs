//! What every framing gives.

use serde_json::Value;

use crate::{reply::parse_event, stream::fault::Fault};

pub(in crate::stream) enum Event<'a> {
    Json(&'a Value),
    /// `[DONE]`
    Done,
}

/// Takes each event as it is found, so that a large piece of a body is never held as events.
pub(in crate::stream) type Sink<'a> = &'a mut dyn FnMut(Event<'_>) -> Result<(), Fault>;

pub(super) const WITHIN_AN_EVENT: Fault = Fault::BrokeOff("within an event");

pub(super) fn parse(json: &[u8]) -> Result<Value, Fault> {
    let parsed = str::from_utf8(json).map_or_else(|_| serde_json::from_slice(json), parse_event);
    parsed.map_err(|error| Fault::Malformed(format!("it is not JSON: {error}")))
}
