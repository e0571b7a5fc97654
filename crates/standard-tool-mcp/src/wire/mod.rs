//! A call's outcome, to and from a `tools/call` result.

#[cfg(feature = "client")]
mod blocks;
#[cfg(feature = "client")]
pub(crate) mod read;
pub(crate) mod text;
#[cfg(feature = "server")]
pub(crate) mod write;

use serde_json::Value;

/// The key of a failed result's `_meta` that holds the error's `kind`, `issues` and `data`.
const ERROR: &str = "standard-tool/error";

/// The key of a content block's `_meta` that holds the name of an attachment other than a link.
const NAME: &str = "standard-tool/name";

/// The key of an output's metadata that keeps its text blocks, each with its `index` among all blocks, when there is
/// more to them than one text ahead of the media.
const TEXT_BLOCKS: &str = "mcp/textBlocks";

/// The one text that stands for several text blocks.
fn joined(blocks: &[Value]) -> String {
    blocks
        .iter()
        .filter_map(|block| block["text"].as_str())
        .collect::<Vec<_>>()
        .join("\n")
}
