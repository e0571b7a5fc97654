//! A hidden tool, as a model reads it.

use standard_tool_schema::ops::object_root::ObjectRoot;

use crate::{
    StandardTool, Tool,
    docs::{outline::Outline, prompt::entry_with},
};

/// In characters. One vast schema must not crowd out the other hits.
const LONGEST_BRIEF: usize = 4_000;

pub(super) const READ_ONLY: &str = "[read-only]";

/// The schema of `call_tool`'s `arguments` for this tool, which is always an object.
pub(super) fn arguments_of(tool: &Tool) -> Option<ObjectRoot> {
    tool.input_json_schema().ok()?.map(ObjectRoot::for_input)
}

/// A line with the name and the arguments, and then lines with the description and each field.
pub(super) struct Signature(String);

impl Signature {
    pub(super) fn new(tool: &Tool, is_marked_read_only: bool) -> Self {
        let input = Outline::new(Ok(arguments_of(tool).map(|root| root.schema)));
        let entry = entry_with(tool.definition(), &input.unwrap_or_default());
        Self(match is_marked_read_only {
            true => entry.replacen('\n', &format!(" {READ_ONLY}\n"), 1),
            false => entry,
        })
    }

    /// The same without its last lines, if it is long.
    pub(super) fn brief(self) -> Self {
        let Some((end, _)) = self.0.char_indices().nth(LONGEST_BRIEF) else {
            return self;
        };
        let name = || format!("{}(…)\n", self.0.split('(').next().unwrap_or_default());
        let start = self.within(end).map_or_else(name, str::to_owned);
        Self(start + "  [For the rest, search for this tool's name with a limit of 1.]\n")
    }

    /// The whole lines that fit in this many bytes, if the first does.
    pub(super) fn within(&self, room: usize) -> Option<&str> {
        let start = &self.0[..self.0.floor_char_boundary(room)];
        Some(&start[..=start.rfind('\n')?])
    }
}
