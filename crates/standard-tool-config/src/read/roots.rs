//! Where in the tree each client keeps its servers.

use std::{collections::HashSet, path::Path};

use serde_json::Value;

use super::{ours::REPEATED, place::Place};
use crate::{App, ConfigError};

/// Each place, with the only client that uses it.
const ROOTS: [(&[&str], Option<App>); 6] = [
    (&["mcpServers"], None),
    (&["servers"], Some(App::VsCode)),
    (&["mcp", "servers"], Some(App::VsCode)),
    (&["mcp.servers"], Some(App::VsCode)),
    (&["context_servers"], Some(App::Zed)),
    (&["mcp_servers"], Some(App::Codex)),
];

const GEMINI_KEYS: [&str; 5] = [
    "httpUrl",
    "includeTools",
    "excludeTools",
    "trust",
    "authProviderType",
];
const CLINE_KEYS: [&str; 4] = ["alwaysAllow", "autoApprove", "transportType", "transport"];

pub(crate) struct Server<'a> {
    pub(crate) name: &'a str,
    pub(crate) value: &'a Value,
    /// The keys that lead to the entry, its name last.
    pub(crate) path: Vec<&'a str>,
    pub(crate) app: Option<App>,
}

/// Claude Code keeps each project's own servers in the user's file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Projects {
    /// That of the current folder, whose entries hide the user's of the same name.
    Current,
    All,
}

/// A file that serves two clients may have two roots. Of two entries with one name, the first holds.
pub(crate) fn find<'a>(
    tree: &'a Value,
    place: &Place,
    projects: Projects,
) -> Result<Vec<Server<'a>>, ConfigError> {
    let mut paths: Vec<(Vec<&str>, Option<App>)> = Vec::new();
    let current = current_project(tree);
    for folder in tree["projects"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(folder, _)| folder.as_str())
    {
        if projects == Projects::All || current == Some(folder) {
            paths.push((
                vec!["projects", folder, "mcpServers"],
                Some(App::ClaudeCode),
            ));
        }
    }
    paths.extend(ROOTS.map(|(path, app)| {
        (
            path.to_vec(),
            app.or(place.app).or_else(|| app_of_keys(tree)),
        )
    }));
    paths.retain(|(path, _)| at(tree, path).is_object() && !is_entry(at(tree, path)));
    let mut roots: Vec<_> = paths
        .iter()
        .map(|(path, app)| members(tree, path, *app))
        .collect();

    // Other clients keep settings under opencode's `mcp`.
    let mut opencode = members(tree, &["mcp"], Some(App::Opencode));
    opencode.retain(|server| server.value.is_object());
    if opencode.iter().any(|server| is_entry(server.value)) {
        roots.push(opencode);
    }
    if roots.is_empty() {
        // A plugin's bare map. An editor's settings may have a `command` too, which must not run.
        let bare = members(tree, &[], place.app.or(Some(App::ClaudeCode)));
        let is_map = bare.iter().all(|server| server.value.is_object())
            && bare.iter().any(|server| is_entry(server.value));
        return is_map.then_some(bare).ok_or_else(|| {
            ConfigError::invalid("it names no servers: expected an object under `mcpServers`, `servers`, `mcp_servers`, `context_servers` or `mcp`").without_servers()
        });
    }
    let mut names = HashSet::new();
    Ok(roots
        .into_iter()
        .flatten()
        .filter(|server| projects == Projects::All || names.insert(server.name))
        .collect())
}

pub(crate) fn at<'a>(tree: &'a Value, path: &[impl AsRef<str>]) -> &'a Value {
    path.iter().fold(tree, |value, key| &value[key.as_ref()])
}

/// The innermost project that the current folder is in.
pub(super) fn current_project(tree: &Value) -> Option<&str> {
    let here = std::env::current_dir().ok()?.canonicalize().ok()?;
    let is_around = |folder: &&String| {
        Path::new(folder)
            .canonicalize()
            .is_ok_and(|folder| here.starts_with(folder))
    };
    tree["projects"]
        .as_object()?
        .keys()
        .filter(is_around)
        .max_by_key(|folder| folder.len())
        .map(String::as_str)
}

/// Several clients use `mcpServers`.
fn app_of_keys(tree: &Value) -> Option<App> {
    let entries = || {
        tree["mcpServers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, entry)| entry)
    };
    let has = |keys: &[&str]| entries().any(|entry| keys.iter().any(|key| !entry[key].is_null()));
    let has_lists = ["allowed", "excluded"]
        .iter()
        .any(|key| tree["mcp"][key].is_array());
    match (
        has(&GEMINI_KEYS) || has_lists,
        has(&CLINE_KEYS),
        tree["projects"].is_object(),
    ) {
        (true, false, false) => Some(App::Gemini),
        (false, _, true) => Some(App::ClaudeCode),
        _ => None,
    }
}

/// Entries are pasted from one client's guide into another's file, so Cline's keys speak only for their own entry.
fn members<'a>(tree: &'a Value, path: &[&'a str], app: Option<App>) -> Vec<Server<'a>> {
    // Plain JSON has no comments, so people write them as members whose values are text.
    let is_comment = |name: &str, value: &Value| {
        value.is_string() && (name.starts_with(['/', '_', '$', '#']) || name == REPEATED)
    };
    let all = at(tree, path)
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !is_comment(name, value));
    all.map(|(name, value)| {
        let cline = CLINE_KEYS
            .iter()
            .any(|key| !value[key].is_null())
            .then_some(App::Cline);
        Server {
            name,
            value,
            path: [path, &[name.as_str()]].concat(),
            app: app.or(cline),
        }
    })
    .collect()
}

fn is_entry(value: &Value) -> bool {
    let has = |key: &&str| value[key].is_string() || value[key].is_array();
    ["command", "url", "httpUrl", "serverUrl"].iter().any(has)
        || value["standard-tool"]["openapi"].is_string()
}
