//! `--pin`. A value may be a secret, so no message repeats one.

use serde_json::Value;
use standard_tool::Tool;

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

    /// Each tool reads `name=value` by its own schema, as `call` does.
    pub(crate) fn value_for(&self, tool: &Tool) -> Value {
        match (&self.value, tool.input_json_schema()) {
            (Value::String(text), Ok(Some(schema))) if !self.is_json => {
                pairs::read_field(&self.name, text, &schema)
            }
            (value, _) => value.clone(),
        }
    }
}

pub(crate) fn refused(problem: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("--pin: {problem}"))
}
