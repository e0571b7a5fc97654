//! What stands under an entry's key `standard-tool`.

use std::time::Duration;

use serde_json::Value;
use standard_tool::__private::{Glob, Rules, Selection};
use standard_tool_schema::words::{
    nearest,
    phrases::{cut, names},
};

use super::{
    keys::Keys,
    variables::{Forms, Variables},
};
use crate::{ConfigError, plan::Pin};

pub(super) const KEY: &str = "standard-tool";

const KEYS: [&str; 10] = [
    "only",
    "exclude",
    "readOnly",
    "prefix",
    "pin",
    "closed",
    "confirm",
    "outputLimit",
    "timeoutSeconds",
    "openapi",
];

#[derive(Default)]
pub(super) struct Ours {
    pub(super) rules: Rules,
    pub(super) pins: Vec<Pin>,
    /// An empty `only` keeps nothing, where none keeps all.
    pub(super) keeps_nothing: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) openapi: Option<String>,
}

pub(super) fn read(entry: Keys<'_>, variables: &mut Variables<'_>) -> Result<Ours, ConfigError> {
    // Our key is the one that must not be misspelt either.
    let is_ours = |key: &&String| key.to_lowercase().replace(['-', '_'], "") == "standardtool";
    if let Some(key) = entry.0.keys().filter(is_ours).find(|key| *key != KEY) {
        return Err(ConfigError::invalid(format!("write `{key}` as `{KEY}`")));
    }
    match entry.object(KEY)? {
        Some(keys) => settings(keys, variables).map_err(|error| error.at(format!("under `{KEY}`"))),
        None => Ok(Ours::default()),
    }
}

fn settings(keys: Keys<'_>, variables: &mut Variables<'_>) -> Result<Ours, ConfigError> {
    // A misspelt `exclude` must not expose a tool.
    if let Some(unknown) = keys.0.keys().find(|key| !KEYS.contains(&key.as_str())) {
        let hint = match nearest(unknown, KEYS) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys are {}", names(KEYS.into_iter())),
        };
        let message = format!("unknown key `{}`, {hint}", cut(unknown));
        return Err(ConfigError::invalid(message));
    }
    keys.text("prefix")?;
    let globs = |texts: Option<Vec<String>>| texts.into_iter().flatten().map(Glob::new).collect();
    let only = keys.texts("only")?;
    let keeps_nothing = only.as_ref().is_some_and(Vec::is_empty);
    let rules = Rules {
        selection: Selection {
            only: globs(only),
            exclude: globs(keys.texts("exclude")?),
            read_only: keys.switch("readOnly")? == Some(true),
        },
        confirm: globs(keys.texts("confirm")?),
        is_closed: keys.switch("closed")?,
        output_limit: keys.read("outputLimit", "a whole number of bytes above zero", bytes)?,
        ..Rules::default()
    };
    let openapi = keys.text("openapi")?;
    let openapi = openapi.map(|path| variables.expand_as(Forms::Braced, "openapi", path));
    Ok(Ours {
        rules,
        pins: pins(keys, variables)?,
        keeps_nothing,
        timeout: keys.time("timeoutSeconds", Duration::from_secs(1))?,
        openapi: openapi.transpose()?,
    })
}

fn bytes(value: &Value) -> Option<usize> {
    value.as_u64().filter(|bytes| *bytes > 0)?.try_into().ok()
}

fn pins(keys: Keys<'_>, variables: &mut Variables<'_>) -> Result<Vec<Pin>, ConfigError> {
    let Some(Keys(fields)) = keys.object("pin")? else {
        return Ok(Vec::new());
    };
    let mut pins = Vec::from_iter(fields.clone());
    let mut pending: Vec<&mut Value> = pins.iter_mut().map(|(_, value)| value).collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => *text = variables.expand_as(Forms::Braced, "pin", text)?,
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    let pin = |(name, value): (String, Value)| Pin {
        is_from_environment: fields[&name] != value,
        name,
        value,
    };
    Ok(pins.into_iter().map(pin).collect())
}
