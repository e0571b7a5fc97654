//! A `tools/list` result as JSON, for saving a server's tools and reading them without the server.
//!
//! ```
//! use serde_json::json;
//! use standard_tool_mcp::list;
//!
//! let saved = list::from_json(json!({"tools": [
//!     {"name": "search", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}},
//!     {"name": "broken", "inputSchema": {"type": 7}},
//! ]}))?;
//! assert_eq!(saved.tools().len(), 1);
//! assert_eq!(saved.skipped()[0].name(), "broken");
//! assert_eq!(list::to_json(saved.tools())?["tools"][0]["name"], "search");
//! # Ok::<(), list::ListError>(())
//! ```

use serde_json::Value;
use standard_tool::{Error, ErrorKind, Skipped, Tool, ToolSet};

use crate::{
    entry,
    snapshot::{name_of, take_entries},
};

/// Writes the tools as `{"tools": [...]}`, with their schemas as they were written, in draft 2020-12.
///
/// The four hints of a tool's [`Meta`](standard_tool::Meta) become `annotations`, and its other keys become `_meta`.
/// An object under the key `mcp` holds further fields of the entry itself, such as `icons`.
pub fn to_json(tools: &ToolSet) -> Result<Value, ListError> {
    let entries = tools.iter().map(|tool| {
        entry::write(tool)
            .map(|mut fields| {
                entry::take(&mut fields, entry::AS_WRITTEN);
                Value::Object(fields)
            })
            .map_err(|error| ListError(format!("tool `{}`: {error}", tool.name())))
    });
    Ok(Value::from_iter([(
        "tools",
        entries.collect::<Result<Value, _>>()?,
    )]))
}

/// Reads a saved list: a `tools/list` result, the JSON-RPC reply around one, or the bare array.
///
/// An entry that can't be used is [skipped](SavedList::skipped), and an output schema that can't be used is left out.
/// Calling one of the tools validates the input, and then fails as [unavailable](ErrorKind::Unavailable).
pub fn from_json(mut json: Value) -> Result<SavedList, ListError> {
    let entries = take_entries(&mut json).ok_or_else(|| {
        ListError(match json.pointer("/error/message") {
            Some(message) => format!("this is an error reply, not a list of tools: {message}"),
            None => "expected a `tools/list` result: an object with a `tools` array".into(),
        })
    })?;
    let (tools, skipped) = read(entries, |_, entry| {
        let definition = entry::read(entry, true)?;
        Ok(Tool::from_definition(definition, |_, _| async {
            let message = "this tool comes from a saved list, which has no code to run; connect to its server \
                           instead, with --mcp-command or --mcp-url, or `standard_tool_mcp::Client` in Rust";
            Err(Error::new(ErrorKind::Unavailable, message))
        }))
    });
    Ok(SavedList { tools, skipped })
}

/// Makes a tool of each usable entry, given with its place. `tool` may give a reason to skip one.
pub(crate) fn read(
    entries: impl IntoIterator<Item = Value>,
    tool: impl Fn(usize, Value) -> Result<Tool, String>,
) -> (ToolSet, Vec<Skipped>) {
    let mut tools = ToolSet::new();
    let mut skipped = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        let name = name_of(&entry, index);
        let added =
            tool(index, entry).and_then(|tool| tools.push(tool).map_err(|error| error.to_string()));
        skipped.extend(added.err().map(|reason| Skipped::new(name, reason)));
    }
    (tools, skipped)
}

/// The tools of a saved list.
#[derive(Clone, Debug)]
pub struct SavedList {
    tools: ToolSet,
    skipped: Vec<Skipped>,
}

impl SavedList {
    /// The usable tools, in the list's order.
    pub fn tools(&self) -> &ToolSet {
        &self.tools
    }

    /// The entries that were left out.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }
}

/// Why a list can't be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ListError(String);
