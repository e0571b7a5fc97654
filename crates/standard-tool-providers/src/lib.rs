//! Hands any tool to any provider: each schema is rewritten to fit, the model's arguments are mapped back, and every
//! change is reported. There is no I/O here. You send the request with the client that you like.
//!
//! ```
//! use std::collections::BTreeMap;
//! use standard_tool::{Context, serde_json::json, tool, tool_set};
//! use standard_tool_providers::Anthropic;
//!
//! /// Adds up the votes.
//! #[tool]
//! fn tally(votes: BTreeMap<String, u32>) -> u32 {
//!     votes.values().sum()
//! }
//!
//! // Strict mode has no maps, so the model is offered a list of pairs.
//! let claude = Anthropic::new().strict(true).bind(&tool_set![tally_tool()]?)?;
//! assert_eq!(claude.declarations()[0]["input_schema"]["properties"]["votes"]["type"], "array");
//!
//! let reply = json!({"type": "message", "role": "assistant", "content": [
//!     {"type": "tool_use", "id": "1", "name": "tally", "input": {"votes": [{"key": "a", "value": 2}]}},
//! ]});
//! # futures_executor::block_on(async {
//! let messages = claude.answer(&reply, Context::new()).await?;
//! assert_eq!(messages[0]["content"][0]["content"], "2");
//! # Ok::<(), standard_tool::BoxError>(()) })?;
//! # Ok::<(), standard_tool::BoxError>(())
//! ```
//!
//! The default feature, `preserve-order`, keeps properties in the order they were written. The
//! feature `bedrock-frames` lets a [`ReplyStream`] read the binary body of Bedrock's streams.

mod apis;
mod bind;
mod binder;
mod bound;
mod call;
mod choice;
mod codec;
mod decode;
mod defer;
mod ending;
mod errors;
mod fit;
#[doc(hidden)]
pub mod lint;
mod named;
mod near_json;
mod output;
mod provider;
mod reply;
mod report;
mod rewrite;
mod rewrite_cache;
#[cfg(test)]
mod round_trip;
mod stream;

pub use bound::Bound;
pub use call::{Call, Outcome};
pub use choice::Choice;
pub use ending::Ending;
pub use errors::{BindError, BindErrorKind, ResponseError, UnknownProvider};
pub use fit::Fitter;
pub use named::{
    Anthropic, Bedrock, Gemini, GeminiInteractions, GeminiOpenApi, LlamaCpp, Moonshot, Ollama,
    OpenAiChat, OpenAiResponses, Portable, Vllm, Xai,
};
pub use output::{OutputError, OutputErrorKind, StructuredOutput};
pub use provider::Provider;
pub use report::{Finding, FindingKind, Report};
pub use stream::{Delta, ReplyStream};

/// For `standard-tool-bridge`, which pins this crate's exact version. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        bound::exact_replay,
        call::prepared,
        output::{answer_as_sent, decode_answer},
        reply::parse_event,
    };
}
