//! `--pin`. A value may be a secret, so no message repeats one.

use serde_json::Value;
use standard_tool::{ReshapeError, Tool, ToolSet};
use standard_tool_schema::ops::argument::{Field, Unfit};

use crate::{Failure, pairs, variables};

/// One `name=value` or `name:=JSON`.
#[derive(Clone)]
pub(crate) struct Pin {
    pub(crate) name: String,
    /// A string, unless it was given as JSON.
    pub(crate) value: Value,
    is_json: bool,
}

impl Pin {
    /// The pins in order. Of two with one name, the last holds.
    pub(crate) fn read_all(fields: &[String]) -> Result<Vec<Self>, Failure> {
        let mut pins: Vec<Self> = Vec::new();
        for field in fields {
            let pin = Self::read(field).map_err(refused)?;
            pins.retain(|other| other.name != pin.name);
            pins.push(pin);
        }
        Ok(pins)
    }

    fn read(field: &str) -> Result<Self, String> {
        let (name, text) = field
            .split_once('=')
            .ok_or("write name=value or name:=JSON")?;
        let text = variables::expand(text)?;
        let (name, value, is_json) = match name.strip_suffix(':') {
            Some(name) => match serde_json::from_str(&text) {
                Ok(value) => (name, value, true),
                Err(_) => return Err(format!("the value of {name} is not JSON")),
            },
            None => (name, text.into(), false),
        };
        Ok(Self {
            name: name.to_owned(),
            value,
            is_json,
        })
    }

    /// A pin that matches nothing is probably misspelt, and would leave the real field open.
    pub(crate) fn check_is_used(&self, tools: &ToolSet) -> Result<(), Failure> {
        if !tools.iter().any(|tool| self.is_for(tool)) {
            // The library's refusal has the nearest name.
            tools.pin(&self.name, Value::Null).map_err(refused)?;
        }
        Ok(())
    }

    pub(crate) fn apply(&self, tools: &ToolSet) -> Result<ToolSet, Failure> {
        let pinned = tools.try_map(|tool| self.apply_to(tool));
        pinned.map_err(|error| refused(format!("{error}. Mend the pin, or --exclude the tool")))
    }

    /// Each tool reads `name=value` by its own schema, as `call` does.
    fn apply_to(&self, tool: Tool) -> Result<Tool, ReshapeError> {
        if !self.is_for(&tool) {
            return Ok(tool);
        }
        let value = match (&self.value, tool.input_json_schema()) {
            (Value::String(text), Ok(Some(schema))) if !self.is_json => {
                pairs::read_field(&self.name, text, &schema)
            }
            (value, _) => value.clone(),
        };
        tool.pin(&self.name, value)
    }

    /// A schema that can't be read may have the field.
    fn is_for(&self, tool: &Tool) -> bool {
        match tool.input_json_schema() {
            Ok(Some(schema)) => !matches!(Field::find(schema, &self.name), Err(Unfit::Missing(_))),
            Ok(None) => false,
            Err(_) => true,
        }
    }
}

fn refused(problem: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("--pin: {problem}"))
}
