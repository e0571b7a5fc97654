//! A list of tools before anything in it was mended or skipped.

use std::sync::Arc;

use serde_json::Value;

/// A list as its server wrote it, for the `lint` command. Not part of the public API.
///
/// It is kept as text, which costs a fraction of what the tools do. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct RawList {
    pages: Arc<[String]>,
    prefix: String,
}

impl RawList {
    /// Each page is the JSON text of a list, in any form that a saved one may have.
    pub fn new(pages: Vec<String>) -> Self {
        Self {
            pages: pages.into(),
            prefix: String::new(),
        }
    }

    /// Notes that the tools are known with this before their names.
    pub fn add_prefix(&mut self, prefix: &str) {
        self.prefix.insert_str(0, prefix);
    }

    /// Each entry, after the name under which it is known as a tool or as a skipped one.
    pub fn entries(&self) -> Vec<(String, Value)> {
        let read = |page: &String| take_entries(&mut serde_json::from_str(page).ok()?);
        let entries = self.pages.iter().filter_map(read).flatten();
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
