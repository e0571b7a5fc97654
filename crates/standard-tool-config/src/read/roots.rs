//! Where in the tree each client keeps its servers.

use std::collections::HashSet;

use serde_json::Value;

use super::{keys::Keys, variables::Forms};
use crate::ConfigError;

/// Each place as a JSON pointer, with the variables that its clients fill in.
const ROOTS: [(&str, Forms); 6] = [
    ("/mcpServers", Forms::BracedAndBare),
    // VS Code, in `mcp.json` and in its settings.
    ("/servers", Forms::Braced),
    ("/mcp/servers", Forms::Braced),
    ("/mcp.servers", Forms::Braced),
    // Zed.
    ("/context_servers", Forms::Braced),
    // Codex.
    ("/mcp_servers", Forms::None),
];

pub(super) struct Server<'a> {
    pub(super) name: &'a str,
    pub(super) value: &'a Value,
    pub(super) forms: Forms,
}

pub(super) struct Root<'a> {
    pub(super) servers: Vec<Server<'a>>,
    /// Gemini CLI's `mcp.allowed` and `mcp.excluded`.
    allowed: Option<Vec<String>>,
    excluded: Vec<String>,
}

impl Root<'_> {
    pub(super) fn permits(&self, server: &str) -> bool {
        let is_in = |names: &Vec<String>| names.iter().any(|name| name == server);
        self.allowed.as_ref().is_none_or(is_in) && !is_in(&self.excluded)
    }
}

pub(super) fn find(tree: &Value) -> Result<Root<'_>, ConfigError> {
    let servers = servers(tree).ok_or_else(|| {
        ConfigError::invalid(
            "it names no servers: expected an object under `mcpServers`, `servers`, \
             `mcp_servers`, `context_servers` or `mcp`",
        )
    })?;
    let list = |key: &str| match &tree["mcp"] {
        // In opencode's file these would be the names of servers.
        Value::Object(mcp) if !mcp.get(key).is_some_and(Value::is_object) => {
            Keys(mcp).texts(key).map_err(|error| error.at("`mcp`"))
        }
        _ => Ok(None),
    };
    Ok(Root {
        servers,
        allowed: list("allowed")?,
        excluded: list("excluded")?.unwrap_or_default(),
    })
}

/// A file that serves two clients may have two roots. Of two entries with one name, the first holds.
fn servers(tree: &Value) -> Option<Vec<Server<'_>>> {
    let mut roots = Vec::new();
    for (pointer, forms) in ROOTS {
        if let Some(root) = tree.pointer(pointer)
            && root.is_object()
            && !is_entry(root)
        {
            roots.push(members(root, forms));
        }
    }
    // Other clients keep settings under opencode's `mcp`.
    let mut opencode = members(&tree["mcp"], Forms::Braced);
    opencode.retain(|server| server.value.is_object());
    if opencode.iter().any(|server| is_entry(server.value)) {
        roots.push(opencode);
    }
    if roots.is_empty() {
        // A plugin's bare map. An editor's settings may have a `command` too, which must not run.
        let bare = members(tree, Forms::Braced);
        let is_map = bare.iter().all(|server| server.value.is_object())
            && bare.iter().any(|server| is_entry(server.value));
        return is_map.then_some(bare);
    }
    let mut names = HashSet::new();
    let mut servers = Vec::new();
    for server in roots.into_iter().flatten() {
        if names.insert(server.name) {
            servers.push(server);
        }
    }
    Some(servers)
}

/// Plain JSON has no comments, so people write them as members whose values are text.
fn members(root: &Value, forms: Forms) -> Vec<Server<'_>> {
    let is_comment =
        |name: &str, value: &Value| value.is_string() && name.starts_with(['/', '_', '$', '#']);
    let mut members = Vec::new();
    for (name, value) in root.as_object().into_iter().flatten() {
        if !is_comment(name, value) {
            members.push(Server { name, value, forms });
        }
    }
    members
}

fn is_entry(value: &Value) -> bool {
    let has = |key: &&str| value[key].is_string() || value[key].is_array();
    ["command", "url", "httpUrl", "serverUrl"].iter().any(has)
        || value["standard-tool"]["openapi"].is_string()
}
