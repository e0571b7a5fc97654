//! `--pin`. A value may be a secret, so no message repeats one.

use serde_json::Value;
use standard_tool::__private::StandingPin;
use standard_tool_schema::digits;

use crate::{Failure, pairs, variables};

/// The pins in order. Of two with one name, the last holds.
pub(crate) fn read_all(fields: &[String]) -> Result<Vec<StandingPin>, Failure> {
    let mut pins: Vec<StandingPin> = Vec::new();
    for field in fields {
        let pin = read(field).map_err(refused)?;
        pins.retain(|other| other.name() != pin.name());
        pins.push(pin);
    }
    Ok(pins)
}

/// One `name=value` or `name:=JSON`.
fn read(field: &str) -> Result<StandingPin, String> {
    let (name, written) = field
        .split_once('=')
        .ok_or("write name=value or name:=JSON")?;
    let text = variables::expand(written)?;
    let is_from_environment = text != written;
    let pin = match name.strip_suffix(':') {
        Some(name) => {
            let value =
                digits::read(&text).map_err(|_| format!("the value of {name} is not JSON"))?;
            StandingPin::new(name.to_owned(), move |_, _| value.clone())
        }
        // Each tool reads it by its own schema, as `call` does.
        None => StandingPin::new(name.to_owned(), move |tool, field| {
            match tool.input_json_schema() {
                Ok(Some(schema)) => pairs::read_field(field, &text, &schema),
                _ => Value::from(text.as_str()),
            }
        }),
    };
    Ok(pin.from_environment(is_from_environment))
}

pub(crate) fn refused(problem: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("--pin: {problem}"))
}
