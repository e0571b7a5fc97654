//! What `pin` and `restrict` share: finding an argument, in one tool or across a set.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;
use standard_tool_schema::{
    ops::argument::{Field, Unfit},
    words::{nearest, phrases},
};

use super::ReshapeError;
use crate::{Tool, ToolSet};

/// An operation on one argument, for the words of its errors.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) verb: &'static str,
    pub(super) name: &'a str,
}

impl<'a> Change<'a> {
    pub(super) fn field_of<I, O>(self, tool: &Tool<I, O>) -> Result<Field<'a>, Unfit> {
        match tool.input_json_schema() {
            Ok(schema) => Field::find(schema.unwrap_or(Value::Bool(true)), self.name),
            Err(error) => Err(Unfit::Unsound(error.to_string())),
        }
    }

    pub(super) fn refused(self, tool: &str, unfit: Unfit) -> ReshapeError {
        let reason = match unfit {
            Unfit::Missing(fields) => format!("it has no such field{}", self.hint(&fields)),
            Unfit::Unsound(reason) => reason,
        };
        let Self { verb, name } = self;
        ReshapeError(format!("cannot {verb} `{name}` of `{tool}`: {reason}"))
    }

    /// Changes each tool that has the field. If none has, the name is probably misspelt, which
    /// would leave the real field open.
    pub(super) fn across(
        self,
        tools: &ToolSet,
        change: impl Fn(&Tool) -> Result<Tool, Unfit>,
    ) -> Result<ToolSet, ReshapeError> {
        let mut other_fields = BTreeSet::new();
        let mut is_found = false;
        let changed = tools.try_map(|tool| match change(&tool) {
            Ok(changed) => {
                is_found = true;
                Ok(changed)
            }
            Err(Unfit::Missing(fields)) => {
                other_fields.extend(fields);
                Ok(tool)
            }
            Err(unfit) => Err(self.refused(tool.name(), unfit)),
        })?;
        if is_found {
            return Ok(changed);
        }
        let Self { verb, name } = self;
        let hint = self.hint(&Vec::from_iter(other_fields));
        Err(ReshapeError(format!(
            "cannot {verb} `{name}`: no tool has such a field{hint}"
        )))
    }

    fn hint(self, fields: &[String]) -> String {
        let names = fields.iter().map(String::as_str);
        match nearest(self.name, names.clone()) {
            Some(nearest) => format!(", did you mean `{nearest}`?"),
            None if fields.is_empty() => String::new(),
            None => format!(", the fields are {}", phrases::names(names)),
        }
    }
}

/// The undeclared keys that a tool may take for one field. Go's `encoding/json`, for one, ignores
/// the case of a key, and keeps the last.
pub(super) struct LookAlikes {
    folded: String,
    declared: HashSet<String>,
}

impl LookAlikes {
    pub(super) fn new(name: &str, field: &Field<'_>) -> Self {
        let folded: String = fold(name).collect();
        let declared = field
            .all_names()
            .filter(|other| fold(other).eq(folded.chars()));
        Self {
            declared: declared.map(str::to_owned).collect(),
            folded,
        }
    }

    pub(super) fn contains(&self, key: &str) -> bool {
        fold(key).eq(self.folded.chars()) && !self.declared.contains(key)
    }
}

/// Upper case comes first, so that the long `ſ` is an `s`.
fn fold(name: &str) -> impl Iterator<Item = char> {
    let upper = name.chars().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}
