//! What is read of a request ahead of rmcp.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The parts of a message that are wanted, still as text. All are absent if the body is not a well-formed message,
/// which is rmcp's to refuse.
#[derive(Default, Deserialize)]
pub(super) struct Peek<'a> {
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Default, Deserialize)]
struct Params<'a> {
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[cfg(feature = "http-server")]
    #[serde(borrow, rename = "_meta")]
    meta: Option<&'a RawValue>,
}

impl<'a> Peek<'a> {
    pub(super) fn new(body: &'a [u8]) -> Self {
        serde_json::from_slice(body).unwrap_or_default()
    }

    #[cfg(feature = "http-server")]
    pub(super) fn meta(&self) -> serde_json::Map<String, serde_json::Value> {
        self.params
            .meta
            .and_then(|meta| serde_json::from_str(meta.get()).ok())
            .unwrap_or_default()
    }

    /// The tool's name, if this is a call.
    pub(super) fn tool(&self) -> Option<&str> {
        self.params
            .name
            .as_deref()
            .filter(|_| self.method == "tools/call")
    }

    /// The arguments, and `body` with `{}` in their place.
    pub(super) fn split(&self, body: &[u8]) -> Option<(String, Vec<u8>)> {
        let arguments = self.params.arguments?.get();
        let start = body.element_offset(
            arguments
                .as_bytes()
                .first()
                .filter(|first| **first == b'{')?,
        )?;
        let rest = [
            body.get(..start)?,
            b"{}",
            body.get(start + arguments.len()..)?,
        ]
        .concat();
        Some((arguments.into(), rest))
    }
}
