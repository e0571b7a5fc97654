//! What `pin` and `restrict` share: finding an argument, in one tool or across a set.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;
use standard_tool_schema::{
    Checker,
    ops::argument::{Field, Unfit, field_names},
    validate::Origin,
    words::{fold, nearest, phrases},
};

use super::ReshapeError;
use crate::{Target, Tool, ToolSet, call::input::Input};

/// Changes one field of one tool.
pub(super) type Apply<'a> = &'a dyn Fn(&Tool, &str) -> Result<Tool, Unfit>;

/// An operation on one argument, for the words of its errors.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) verb: &'static str,
    pub(super) name: &'a str,
}

/// A field of a schema, which is none if the tool has no JSON Schema.
pub(super) fn field<'n>(
    input: &Input,
    schema: Option<&Checker>,
    name: &'n str,
) -> Result<Field<'n>, Unfit> {
    if let Some(fault) = input.source.fault() {
        return Err(Unfit::Unsound(fault.to_string()));
    }
    let written = schema
        .map(|schema| schema.write_for(&Target::DRAFT_2020_12))
        .transpose();
    let written = written.map_err(|error| Unfit::Unsound(error.to_string()))?;
    Field::find(written.unwrap_or(Value::Bool(true)), name)
}

/// Has a tool declare this schema in place of its last.
pub(super) fn reshape(input: &mut Input, schema: Value) {
    let origin = input.checker().map_or(Origin::Written, Checker::origin);
    input.reshaped = Some(Arc::new(Checker::trusted(schema, origin)));
}

/// The names of a tool's fields, the pinned ones too.
fn fields(tool: &Tool) -> BTreeSet<String> {
    let input = &tool.record().input;
    let declared = input.checker().map(field_names).unwrap_or_default();
    let pinned = input.pins.iter().map(|pin| pin.field.name.clone());
    declared.into_iter().chain(pinned).collect()
}

impl Change<'_> {
    /// The fields that are this one, in any case and with any separators. A schema that can't be
    /// read may have the field.
    pub(super) fn spellings(self, tool: &Tool) -> Vec<String> {
        if tool.record().input.source.fault().is_some() {
            return vec![self.name.to_owned()];
        }
        let folded = fold(self.name);
        fields(tool)
            .into_iter()
            .filter(|name| fold(name) == folded)
            .collect()
    }

    /// Changes the field of exactly this name. On `call_tool`, that is a change of its set.
    pub(super) fn within(self, tool: Tool, apply: Apply<'_>) -> Result<Tool, ReshapeError> {
        if tool.record().hidden.is_none() {
            return apply(&tool, self.name).map_err(|unfit| self.refused(&tool, unfit));
        }
        let changed = self.across(&ToolSet::of_distinct(vec![tool.clone()]), apply)?;
        Ok(changed.iter().next().cloned().unwrap_or(tool))
    }

    /// Changes each of these fields.
    pub(super) fn each(
        self,
        tool: Tool,
        names: &[String],
        apply: Apply<'_>,
    ) -> Result<Tool, ReshapeError> {
        let verb = self.verb;
        names
            .iter()
            .try_fold(tool, |tool, name| Change { verb, name }.within(tool, apply))
    }

    /// Changes each tool that has the field. If none has, the name is probably misspelt, which
    /// would leave the real field open.
    pub(super) fn across(self, tools: &ToolSet, apply: Apply<'_>) -> Result<ToolSet, ReshapeError> {
        let mut is_found = false;
        let changed = tools.try_map(|tool| {
            let names = self.spellings(&tool);
            is_found |= !names.is_empty();
            self.each(tool, &names, apply)
        })?;
        if is_found {
            Ok(changed)
        } else {
            Err(self.unused(tools))
        }
    }

    pub(super) fn unused(self, tools: &ToolSet) -> ReshapeError {
        let Self { verb, name } = self;
        let all: BTreeSet<String> = tools.real_tools().into_iter().flat_map(fields).collect();
        let hint = self.hint(&Vec::from_iter(all));
        ReshapeError(format!(
            "cannot {verb} `{name}`: no tool has such a field{hint}"
        ))
    }

    fn refused(self, tool: &Tool, unfit: Unfit) -> ReshapeError {
        let reason = match unfit {
            Unfit::Missing(fields) => format!("it has no such field{}", self.hint(&fields)),
            Unfit::Unsound(reason) => reason,
        };
        let (Self { verb, name }, tool) = (self, tool.name());
        ReshapeError(format!("cannot {verb} `{name}` of `{tool}`: {reason}"))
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
