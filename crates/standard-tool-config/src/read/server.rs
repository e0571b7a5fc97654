//! One entry: its switch, its timeouts, and the rest put together.

use std::time::Duration;

use serde_json::Value;

use super::{
    endpoint,
    keys::{Keys, as_number},
    oauth, ours,
    place::Place,
    policies,
    roots::Server,
    variables::Variables,
};
use crate::{
    App, ConfigError, ServerEntry,
    plan::{Endpoint, Plan},
};

const SECOND: Duration = Duration::from_secs(1);
const MILLISECOND: Duration = Duration::from_millis(1);

/// They confine a server, run it elsewhere, or run a program for its headers.
const CLIENT_ONLY: [&str; 6] = [
    "sandboxEnabled",
    "sandbox",
    "headersHelper",
    "http_headers_helper",
    "experimental_environment",
    "environment_id",
];

pub(super) fn read(server: &Server<'_>, tree: &Value, place: &Place) -> ServerEntry {
    let Server {
        name, value, app, ..
    } = *server;
    // Cline's command line keeps the command or the URL one level down.
    let mut flat = value.as_object().cloned();
    if let (Some(flat), Value::Object(inner)) = (&mut flat, &value["transport"]) {
        flat.extend(inner.clone());
    }
    let keys = flat.as_ref().map(Keys);
    let plan = match keys {
        Some(keys) => plan(server, keys, tree, place),
        None => Err(ConfigError::invalid("it must be an object")),
    };
    let transport = keys.and_then(|keys| endpoint::transport(keys).ok());
    let target = keys.zip(transport).and_then(|(keys, transport)| {
        endpoint::target(keys, transport, &mut Variables::new(place, app))
    });
    let prefix = value[ours::KEY]["prefix"].as_str();
    ServerEntry {
        name: name.to_owned(),
        prefix: prefix.map_or_else(|| usual_prefix(name), str::to_owned),
        transport,
        target,
        is_enabled: value["enabled"] != false && value["disabled"] != true,
        is_gateway: plan
            .as_ref()
            .is_ok_and(|plan| endpoint::is_gateway(&plan.endpoint, place)),
        is_from_file: true,
        is_required: value["required"] == true,
        app,
        plan: plan.map_err(|error| error.about(name)),
    }
}

/// A server may be called `My Files` or `acme/files`, which a tool may not.
fn usual_prefix(name: &str) -> String {
    let is_unfit = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '.');
    name.replace(is_unfit, "_") + "_"
}

fn plan(
    server: &Server<'_>,
    entry: Keys<'_>,
    tree: &Value,
    place: &Place,
) -> Result<Plan, ConfigError> {
    // `"disabled": "true"` must not start the server.
    entry.switch("enabled")?;
    entry.switch("disabled")?;
    if let Some(key) = CLIENT_ONLY.iter().find(|key| {
        entry
            .get(key)
            .is_some_and(|value| *value != false && value != "local")
    }) {
        return Err(ConfigError::needs_client(key));
    }

    let mut variables = Variables::new(place, server.app);
    let ours = ours::read(entry, &mut variables)?;
    let endpoint = match endpoint::read(entry, ours.openapi, place, &mut variables)? {
        Endpoint::Url { url, headers, .. } => Endpoint::url(
            url,
            headers,
            oauth::read(server, entry, place, &mut variables)?,
        ),
        other => other,
    };
    let general = general_timeout(entry, server.app)?;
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
    policies::add(server, entry, tree, &mut plan)?;
    Ok(plan)
}

/// `timeout` is in seconds in Cline and Zed, and elsewhere in milliseconds. Nobody means less than a tenth of a second.
fn general_timeout(entry: Keys<'_>, app: Option<App>) -> Result<Option<Duration>, ConfigError> {
    match entry.get("timeout").and_then(as_number) {
        Some(0.0) => Ok(None),
        Some(number) if number < 100.0 || matches!(app, Some(App::Cline | App::Zed)) => {
            entry.time("timeout", SECOND)
        }
        _ => entry.time("timeout", MILLISECOND),
    }
}
