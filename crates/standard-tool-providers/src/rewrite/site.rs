use std::rc::Rc;

use standard_tool_schema::Types;

/// Where a node stands.
#[derive(Clone, Default)]
pub(super) struct Site {
    /// Such as `items.*.qty`, for the report.
    pub(super) path: String,
    pub(super) depth: usize,
    /// The recursive references that were inlined on the way here.
    pub(super) inlined: Vec<Rc<str>>,
    /// How many of the last of those were inlined for this same value.
    pub(super) inlined_here: usize,
    /// The types of the other branches, within a union. An encoding must not pose as one of them.
    pub(super) rivals: Types,
    pub(super) under_items: bool,
}

impl Site {
    pub(super) fn root() -> Self {
        Self {
            inlined: vec!["#".into()],
            inlined_here: 1,
            ..Self::default()
        }
    }

    /// The site of a definition that is first used here.
    pub(super) fn of_definition(&self, reference: &str) -> Self {
        Self {
            path: self.path.clone(),
            depth: 1,
            inlined: vec![reference.into()],
            inlined_here: 1,
            rivals: Types::NONE,
            // Definitions reach every provider that takes them whole, as `items` do.
            under_items: true,
        }
    }

    pub(super) fn is_root(&self) -> bool {
        self.depth == 0
    }

    /// The site of a part of this value.
    pub(super) fn inside(&self, step: &str) -> Self {
        Self {
            path: path_inside(&self.path, step),
            depth: self.depth + 1,
            inlined: self.inlined.clone(),
            inlined_here: 0,
            rivals: Types::NONE,
            under_items: self.under_items,
        }
    }

    /// The site of another schema for this same value.
    pub(super) fn beside(&self, rivals: Types) -> Self {
        Self {
            depth: self.depth + 1,
            rivals: self.rivals | rivals,
            ..self.clone()
        }
    }

    /// The references that were inlined for the values around this one, and those for this one.
    pub(super) fn inlined_around_and_here(&self) -> (&[Rc<str>], &[Rc<str>]) {
        self.inlined
            .split_at(self.inlined.len() - self.inlined_here)
    }
}

pub(super) fn path_inside(path: &str, step: &str) -> String {
    if path.is_empty() {
        step.to_owned()
    } else {
        format!("{path}.{step}")
    }
}
