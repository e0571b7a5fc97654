//! What a client's file says of which servers and tools may run, and which must ask first.

use serde_json::Value;
use standard_tool::__private::Glob;

use super::{
    keys::Keys,
    place::Place,
    roots::{Server, current_project},
};
use crate::{
    App, ConfigError,
    plan::{Action, Plan, Policy, Tools},
};

/// The servers that are switched off outside their entries.
pub(super) struct Switches {
    allowed: Option<Vec<String>>,
    excluded: Vec<String>,
}

impl Switches {
    pub(super) fn read(tree: &Value, place: &Place) -> Result<Self, ConfigError> {
        let list = |holder: &Value, key: &str| match holder {
            // In opencode's file these would be the names of servers.
            Value::Object(keys) if !holder[key].is_object() => Keys(keys).texts(key),
            _ => Ok(None),
        };
        let mut excluded = list(&tree["mcp"], "excluded")?.unwrap_or_default();
        let project =
            current_project(tree).map_or(&Value::Null, |folder| &tree["projects"][folder]);
        for holder in [tree, project] {
            excluded.extend(list(holder, "disabledMcpServers")?.unwrap_or_default());
        }
        if tree["mcpServers"].is_object() && place.file.is_some() {
            let own = Some(place.folder.clone());
            let users = std::env::home_dir()
                .map(|home| home.join(".gemini"))
                .filter(|_| place.app == Some(App::Gemini));
            for folder in own.into_iter().chain(users) {
                excluded.extend(disabled_in_gemini(
                    &folder.join("mcp-server-enablement.json"),
                    place,
                )?);
            }
        }
        Ok(Self {
            allowed: list(&tree["mcp"], "allowed")?,
            excluded,
        })
    }

    pub(super) fn permit(&self, server: &str) -> bool {
        let is_allowed = self
            .allowed
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| name == server));
        is_allowed
            && !self
                .excluded
                .iter()
                .any(|name| name == server || *name == server.trim().to_lowercase())
    }
}

fn disabled_in_gemini(file: &std::path::Path, place: &Place) -> Result<Vec<String>, ConfigError> {
    let tree = place.load_optional(file)?;
    let all = tree.as_object().into_iter().flatten();
    Ok(all
        .filter(|(_, state)| state["enabled"] == false)
        .map(|(name, _)| name.clone())
        .collect())
}

pub(super) fn add(
    server: &Server<'_>,
    entry: Keys<'_>,
    tree: &Value,
    plan: &mut Plan,
) -> Result<(), ConfigError> {
    let mut policies = match server.app {
        Some(App::Opencode) => opencode(server.name, tree)?,
        Some(App::Zed) => zed(server.name, &tree["agent"])?,
        _ => codex(entry)?,
    };
    // Gemini CLI lets a name be followed by its arguments.
    let bare = |names: Vec<String>| {
        Vec::from_iter(
            names
                .iter()
                .map(|name| name.split('(').next().unwrap_or_default().to_owned()),
        )
    };
    for key in ["disabled_tools", "disabledTools", "excludeTools"] {
        let names = bare(entry.texts(key)?.unwrap_or_default());
        policies.extend(
            names
                .into_iter()
                .map(|name| policy(Tools::Named(name), Action::Deny)),
        );
    }
    if server.app == Some(App::Gemini) {
        let prefixes = [
            format!("mcp_{}_", server.name),
            format!("{}__", server.name),
        ];
        let names = [&tree["excludeTools"], &tree["tools"]["exclude"]]
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str);
        let own = names.map(|name| {
            prefixes
                .iter()
                .find_map(|prefix| name.strip_prefix(prefix))
                .unwrap_or(name)
        });
        policies.extend(own.map(|name| {
            policy(
                if name == "*" {
                    Tools::All
                } else {
                    Tools::Named(name.to_owned())
                },
                Action::Deny,
            )
        }));
    }
    plan.policies = policies;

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
        entry.texts("includeTools")?.map(bare),
        copilot,
    ];
    for names in lists
        .into_iter()
        .flatten()
        .filter(|names| !names.iter().any(|name| name == "*"))
    {
        match &mut plan.allowed {
            Some(allowed) => allowed.retain(|name| names.contains(name)),
            None => plan.allowed = Some(names),
        }
    }
    Ok(())
}

fn policy(tools: Tools, action: Action) -> Policy {
    Policy { tools, action }
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The clients' words for what to do differ, and don't clash.
fn action(key: &str, word: &Value) -> Result<Action, ConfigError> {
    match (word.as_bool(), word.as_str()) {
        (Some(true), _) | (_, Some("allow" | "approve")) => Ok(Action::Allow),
        (Some(false), _) | (_, Some("deny")) => Ok(Action::Deny),
        (_, Some("ask" | "prompt" | "confirm")) => Ok(Action::Ask),
        (_, Some("auto")) => Ok(Action::AskIfDestructive),
        (_, Some("writes")) => Ok(Action::AskUnlessReadOnly),
        _ => Err(ConfigError::needs_client(key)),
    }
}

fn codex(entry: Keys<'_>) -> Result<Vec<Policy>, ConfigError> {
    let mut policies = Vec::new();
    if let Some(mode) = entry.get("default_tools_approval_mode") {
        policies.push(policy(
            Tools::All,
            action("default_tools_approval_mode", mode)?,
        ));
    }
    for (name, settings) in entry.get("tools").into_iter().flat_map(fields) {
        let off = settings.get("enabled").filter(|it| **it != true);
        if let Some(word) = off.or(settings.get("approval_mode")) {
            policies.push(policy(
                Tools::Named(name.clone()),
                action("approval_mode", word)?,
            ));
        }
    }
    Ok(policies)
}

/// The agent that it starts with may have rules of its own, which come last.
fn opencode(server: &str, tree: &Value) -> Result<Vec<Policy>, ConfigError> {
    let agent = &tree["agent"][tree["default_agent"].as_str().unwrap_or("build")];
    let mut policies = Vec::new();
    for (holder, key) in [tree, agent]
        .into_iter()
        .flat_map(|holder| [(holder, "tools"), (holder, "permission")])
    {
        if holder[key].is_string() {
            policies.push(policy(Tools::All, action(key, &holder[key])?));
        }
        for (glob, word) in fields(&holder[key]) {
            // An object has rules for a tool's input, and for an MCP tool the input is always `*`.
            let word = if word.is_object() {
                word.get("*")
            } else {
                Some(word)
            };
            if let Some(word) = word {
                policies.push(policy(
                    Tools::Matching(format!("{server}_"), Glob::new(glob.clone())),
                    action(key, word)?,
                ));
            }
        }
    }
    Ok(policies)
}

fn zed(server: &str, agent: &Value) -> Result<Vec<Policy>, ConfigError> {
    let name = agent["default_profile"].as_str().unwrap_or("write");
    let profile = &agent["profiles"][name];
    let permissions = &agent["tool_permissions"];
    let permitted = |tool: &str| {
        let own = &permissions["tools"][format!("mcp:{server}:{tool}")]["default"];
        [own, &permissions["default"]]
            .into_iter()
            .find(|it| !it.is_null())
            .map_or(Ok(Action::Allow), |word| action("tool_permissions", word))
    };
    let takes_all = profile["enable_all_context_servers"]
        .as_bool()
        .unwrap_or(name == "write");
    let mut policies = vec![policy(
        Tools::All,
        if takes_all {
            permitted("")?
        } else {
            Action::Deny
        },
    )];
    let prefix = format!("mcp:{server}:");
    for tool in fields(&permissions["tools"])
        .filter_map(|(key, _)| key.strip_prefix(&prefix))
        .filter(|_| takes_all)
    {
        policies.push(policy(Tools::Named(tool.to_owned()), permitted(tool)?));
    }
    for (tool, is_on) in fields(&profile["context_servers"][server]["tools"]) {
        policies.push(policy(
            Tools::Named(tool.clone()),
            if *is_on == true {
                permitted(tool)?
            } else {
                Action::Deny
            },
        ));
    }
    Ok(policies)
}
