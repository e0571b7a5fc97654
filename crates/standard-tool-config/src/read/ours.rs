//! What stands under an entry's key `standard-tool`.

use std::time::Duration;

use serde_json::Value;
use standard_tool::__private::{Glob, Rules, Selection};
use standard_tool_schema::words::{
    fold, nearest,
    phrases::{cut, names},
};

use super::{
    keys::Keys,
    roots::Server,
    variables::{Forms, Variables},
};
use crate::{ConfigError, plan::Pin};

pub(super) const KEY: &str = "standard-tool";

/// Parsing puts this into an entry in which one of our keys stands twice, with that key as its value.
pub(super) const REPEATED: &str = "\0repeated";

const KEYS: [&str; 11] = [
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
    "oauth",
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
    if let Some(key) = entry.text(REPEATED)? {
        return Err(ConfigError::invalid(format!(
            "`{}` is given twice, and the first would be lost; join the two",
            cut(key)
        )));
    }
    // A slip here would leave a tool open in silence.
    for key in entry.0.keys().filter(|key| *key != KEY) {
        if resembles_ours(key) {
            return Err(ConfigError::invalid(format!(
                "write `{}` as `{KEY}`",
                cut(key)
            )));
        } else if key != "oauth" && KEYS.iter().any(|ours| fold(ours) == fold(key)) {
            return Err(ConfigError::invalid(format!(
                "`{key}` is a setting of ours, and belongs under `{KEY}`"
            )));
        }
    }
    match entry.object(KEY)? {
        Some(keys) => settings(keys, variables).map_err(|error| error.at(format!("under `{KEY}`"))),
        None => Ok(Ours::default()),
    }
}

fn resembles_ours(key: &str) -> bool {
    nearest(key, [KEY]).is_some()
}

/// Settings beside the servers would apply to none. A server may have our name, though.
pub(super) fn refuse_at_root(tree: &Value, servers: &[Server<'_>]) -> Result<(), ConfigError> {
    let is_server = |key: &String| servers.iter().any(|server| server.path == [key.as_str()]);
    match tree
        .as_object()
        .into_iter()
        .flatten()
        .find(|(key, value)| value.is_object() && resembles_ours(key) && !is_server(key))
    {
        Some((key, _)) => Err(ConfigError::invalid(format!(
            "`{}` belongs within a server's entry, as `{KEY}`",
            cut(key)
        ))),
        None => Ok(()),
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
    keys.object("oauth")?;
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
