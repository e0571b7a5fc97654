//! What a source offers at one moment.

use std::sync::Arc;

use serde_json::Value;
use standard_tool::{Skipped, ToolSet};

/// A source's tools, and what was left out of them. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// The usable tools.
    pub tools: ToolSet,
    /// The entries that did not become tools.
    pub skipped: Vec<Skipped>,
    /// The lists that the tools were read from, for `lint`.
    pub raw: Vec<RawList>,
}

impl Snapshot {
    /// Pins, closes, selects, prefixes and limits the tools. It gives the reason for each that a pin withdrew.
    pub fn apply(&mut self, rules: &mut standard_tool::__private::Rules) -> Vec<String> {
        self.raw
            .iter_mut()
            .for_each(|list| list.prefix.insert_str(0, &rules.prefix));
        rules.apply(&mut self.tools, &mut self.skipped)
    }
}

/// A list as its server wrote it. It is kept as text, which costs a fraction of what the tools do.
#[derive(Clone, Debug)]
pub struct RawList {
    text: Arc<str>,
    prefix: String,
}

impl RawList {
    /// The JSON text of a list, in any form that a saved one may have.
    pub fn new(text: String) -> Self {
        Self {
            text: text.into(),
            prefix: String::new(),
        }
    }

    /// Each entry, after the name under which it is known as a tool or as a skipped one.
    pub fn entries(&self) -> Vec<(String, Value)> {
        let entries = serde_json::from_str(&self.text)
            .ok()
            .and_then(|mut list| take_entries(&mut list))
            .into_iter()
            .flatten();
        let named = |(index, entry)| (self.prefix.clone() + &name_of(&entry, index), entry);
        entries.enumerate().map(named).collect()
    }
}

/// The entries of a `tools/list` result, of the JSON-RPC reply around one, or of the bare array.
pub(crate) fn take_entries(json: &mut Value) -> Option<Vec<Value>> {
    let places = ["/tools", "/result/tools", ""];
    places
        .into_iter()
        .find_map(|place| json.pointer_mut(place)?.as_array_mut().map(std::mem::take))
}

/// An entry's name or, if it has none, its place.
pub(crate) fn name_of(entry: &Value, index: usize) -> String {
    let name = entry["name"].as_str().filter(|name| !name.is_empty());
    name.map_or_else(|| format!("tools[{index}]"), str::to_owned)
}
