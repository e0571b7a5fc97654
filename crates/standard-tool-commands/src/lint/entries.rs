//! A source's tools as entries of a `tools/list` result.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use standard_tool::{Tool, ToolSet};
use standard_tool_mcp::__private::RawList;

use crate::Source;

pub(super) struct Entry {
    /// The name that the other commands show: with any prefix, or such as `tools[3]`.
    pub(super) name: String,
    /// `None` if the source has no JSON for a tool that it could not load.
    pub(super) json: Option<Value>,
    /// Why a tool of this name was not loaded.
    pub(super) skipped: Option<String>,
}

/// The entries of the selected tools, those that were skipped too: as their server wrote them, where
/// the source has that.
pub(super) fn of(source: &Source) -> Vec<Entry> {
    let reasons: HashMap<&str, &str> = source
        .list
        .skipped
        .iter()
        .map(|tool| (tool.name(), tool.reason()))
        .collect();
    let mut entries = Vec::new();
    for (name, json) in source.list.raw.iter().flat_map(RawList::entries) {
        let skipped = reasons.get(name.as_str()).map(ToString::to_string);
        if skipped.is_some() || source.list.tools.get(&name).is_some() {
            let json = Some(json);
            entries.push(Entry {
                name,
                json,
                skipped,
            });
        }
    }
    let listed: HashSet<String> = entries.iter().map(|entry| entry.name.clone()).collect();
    let others = source
        .list
        .tools
        .iter()
        .filter(|tool| !listed.contains(tool.name()));
    entries.extend(others.map(written_by_us));
    for tool in &source.list.skipped {
        if !listed.contains(tool.name()) {
            entries.push(Entry {
                name: tool.name().to_owned(),
                json: None,
                skipped: Some(tool.reason().to_owned()),
            });
        }
    }
    entries
}

/// The entry that `serve` would list.
fn written_by_us(tool: &Tool) -> Entry {
    let alone = ToolSet::from_tools([tool.clone()]).unwrap_or_default();
    let (json, skipped) = match standard_tool_mcp::list::to_json(&alone) {
        Ok(mut list) => (list.pointer_mut("/tools/0").map(Value::take), None),
        Err(error) => (None, Some(error.to_string())),
    };
    Entry {
        name: tool.name().to_owned(),
        json,
        skipped,
    }
}
