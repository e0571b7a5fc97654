//! A call's JSON, carried around rmcp as text.
//!
//! rmcp builds three trees of the arguments and wants one of the result, and a tool needs none. Over HTTP, sparing
//! them pays for validating both schemas.

use std::sync::OnceLock;

use serde::de::IgnoredAny;
use serde_json::Value;
use standard_tool::Output;

use crate::wire::write::Promise;

/// Belongs to one HTTP request.
#[derive(Default)]
pub(super) struct Bypass {
    /// The arguments, if they were taken out of the message.
    pub(super) arguments: Option<String>,
    /// The `structuredContent` that the reply still lacks.
    pub(super) structured: OnceLock<String>,
}

impl Bypass {
    /// Keeps back a value that would be sent unchanged, and leaves an output that is its text alone.
    pub(super) fn keep(&self, mut output: Output, promise: Promise) -> (Output, Promise) {
        let is_sent_as_it_is = |text: &str| {
            let fits =
                promise == Promise::Value || (promise == Promise::Nothing && text.starts_with('{'));
            fits && text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
        };
        if output.text().is_some() || !output.json().as_text().is_some_and(is_sent_as_it_is) {
            return (output, promise);
        }
        let text = self
            .structured
            .get_or_init(|| output.take_json().into_text());
        (
            output.with_json(Value::String(text.clone())),
            Promise::Nothing,
        )
    }
}
