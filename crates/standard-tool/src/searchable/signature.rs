//! A hidden tool, as a model reads it.

use standard_tool_schema::{ops::object_root::ObjectRoot, words::phrases::cut_at};

use crate::{
    StandardTool, Tool,
    docs::{outline::Outline, prompt::entry_with},
};

/// In characters. One vast schema must not crowd out the other hits.
const LONGEST_BRIEF: usize = 4_000;

/// The schema of `call_tool`'s `arguments` for this tool, which is always an object.
pub(super) fn arguments_of(tool: &Tool) -> Option<ObjectRoot> {
    tool.input_json_schema().ok()?.map(ObjectRoot::for_input)
}

/// The name, the description and every field.
pub(super) fn signature(tool: &Tool) -> String {
    let input = Outline::new(Ok(arguments_of(tool).map(|root| root.schema)));
    entry_with(tool.definition(), &input.unwrap_or_default())
}

/// The same, cut if it is long.
pub(super) fn brief(tool: &Tool) -> String {
    let whole = signature(tool);
    if whole.chars().nth(LONGEST_BRIEF).is_none() {
        return whole;
    }
    format!(
        "{}\n  [For the rest, search for this tool's name with a limit of 1.]\n",
        cut_at(&whole, LONGEST_BRIEF)
    )
}
