//! What is read of a tool, and how much a word counts in each place.

use serde_json::Value;
use standard_tool_schema::{node, walk};

use super::words::words;
use crate::{StandardTool, Tool};

pub(super) const FIELDS: usize = 5;

/// For the name, the title and description, and the arguments' names, descriptions and choices.
pub(super) const WEIGHTS: [f32; FIELDS] = [3.0, 1.0, 1.0, 0.25, 2.0];

/// The words of each field, in the order of the [`WEIGHTS`].
pub(super) fn fields(tool: &Tool) -> [Vec<String>; FIELDS] {
    let definition = tool.definition();
    let mut about = words(definition.description());
    about.extend(words(definition.title().unwrap_or_default()));

    let (mut names, mut descriptions, mut choices) = (Vec::new(), Vec::new(), Vec::new());
    let schema = tool.input_json_schema().ok().flatten();
    for part in walk::nodes(&schema) {
        for (name, _) in node::entries(part, "properties") {
            names.extend(words(name));
        }
        if let Some(Value::String(description)) = node::get(part, "description") {
            descriptions.extend(words(description));
        }
        let literals = node::list(part, "enum").iter().chain(part.get("const"));
        choices.extend(literals.filter_map(Value::as_str).flat_map(words));
    }
    [words(tool.name()), about, names, descriptions, choices]
}
