//! One entry: its switch, its client's filters and timeouts, and the rest put together.

use std::time::Duration;

use serde_json::Value;

use super::{
    endpoint,
    keys::{Keys, as_number},
    ours,
    place::Place,
    variables::{Forms, Variables},
};
use crate::{ConfigError, ServerEntry, plan::Plan};

const SECOND: Duration = Duration::from_secs(1);
const MILLISECOND: Duration = Duration::from_millis(1);

pub(super) fn read(name: &str, value: &Value, forms: Forms, place: &Place) -> ServerEntry {
    let keys = value.as_object().map(Keys);
    let plan = match keys {
        Some(keys) => plan(keys, forms, place),
        None => Err(ConfigError::invalid("it must be an object")),
    };
    let transport = keys.and_then(|keys| endpoint::transport(keys).ok());
    let target = keys.zip(transport).and_then(|(keys, transport)| {
        endpoint::target(keys, transport, &mut Variables::new(place, forms))
    });
    let prefix = value[ours::KEY]["prefix"].as_str();
    let is_gateway = |plan: &Plan| endpoint::is_gateway(&plan.endpoint, place);
    ServerEntry {
        name: name.to_owned(),
        prefix: prefix.map_or_else(|| usual_prefix(name), str::to_owned),
        transport,
        target,
        is_enabled: value["enabled"] != false && value["disabled"] != true,
        is_gateway: plan.as_ref().is_ok_and(is_gateway),
        is_from_file: true,
        plan: plan.map_err(|error| error.about(name)),
    }
}

/// A server may be called `My Files` or `acme/files`, which a tool may not.
fn usual_prefix(name: &str) -> String {
    let is_unfit = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '.');
    name.replace(is_unfit, "_") + "_"
}

fn plan(entry: Keys<'_>, forms: Forms, place: &Place) -> Result<Plan, ConfigError> {
    // `"disabled": "true"` must not start the server.
    entry.switch("enabled")?;
    entry.switch("disabled")?;

    let mut variables = Variables::new(place, forms);
    let ours = ours::read(entry, &mut variables)?;
    let endpoint = endpoint::read(entry, ours.openapi, place, &mut variables)?;
    let general = general_timeout(entry)?;
    let connect = entry.time("startup_timeout_sec", SECOND)?;
    let connect = connect.or(entry.time("startup_timeout_ms", MILLISECOND)?);
    let call = entry.time("tool_timeout_sec", SECOND)?;
    let mut plan = Plan {
        connect_timeout: ours.timeout.or(connect).or(general),
        call_timeout: ours.timeout.or(call).or(general),
        allowed: ours.keeps_nothing.then(Vec::new),
        rules: ours.rules,
        pins: ours.pins,
        variables: variables.taken,
        ..Plan::new(endpoint)
    };
    add_filters(entry, &mut plan)?;
    Ok(plan)
}

/// `timeout` is in milliseconds, except in Cline. Its entries have keys of their own, and nobody
/// means less than a tenth of a second.
fn general_timeout(entry: Keys<'_>) -> Result<Option<Duration>, ConfigError> {
    let is_cline = entry.first_of(&["alwaysAllow", "autoApprove", "transportType"]);
    let most_seconds = if is_cline.is_some() { 3600.0 } else { 99.0 };
    match entry.get("timeout").and_then(as_number) {
        Some(0.0) => Ok(None),
        Some(number) if number <= most_seconds => entry.time("timeout", SECOND),
        _ => entry.time("timeout", MILLISECOND),
    }
}

fn add_filters(entry: Keys<'_>, plan: &mut Plan) -> Result<(), ConfigError> {
    for key in ["disabled_tools", "disabledTools", "excludeTools"] {
        plan.denied.extend(entry.texts(key)?.unwrap_or_default());
    }
    // Copilot CLI's `tools` is a list, or one string. Codex's is a table of other settings.
    let copilot = match entry.get("tools") {
        Some(Value::Object(_)) => None,
        Some(Value::String(names)) => {
            Some(names.split(',').map(|name| name.trim().into()).collect())
        }
        _ => entry.texts("tools")?,
    };
    let lists = [
        entry.texts("enabled_tools")?,
        entry.texts("includeTools")?,
        copilot,
    ];
    for names in lists.into_iter().flatten() {
        if names.iter().any(|name| name == "*") {
            continue;
        }
        match &mut plan.allowed {
            Some(allowed) => allowed.retain(|name| names.contains(name)),
            None => plan.allowed = Some(names),
        }
    }
    Ok(())
}
