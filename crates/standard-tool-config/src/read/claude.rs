//! Claude Code's settings files, which hold its permission rules apart from its servers.

use std::path::PathBuf;

use serde_json::Value;
use standard_tool::__private::Glob;

use super::{keys::Keys, place::Place, roots::current_project};
use crate::{
    App, ConfigError,
    app::resolve,
    plan::{Action, Policy, Tools},
};

/// The user's and the project's together.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) disabled: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

impl Settings {
    /// They are empty for another client's file.
    pub(super) fn read(tree: &Value, place: &Place) -> Result<Self, ConfigError> {
        let mut all = Self::default();
        if place.app != Some(App::ClaudeCode) {
            return Ok(all);
        }
        let is_shared = place.file.iter().any(|file| file.ends_with(".mcp.json"));
        let project = match is_shared {
            true => place.folder.clone(),
            false => current_project(tree).map_or(Place::here().folder, PathBuf::from),
        };
        let own =
            ["settings.json", "settings.local.json"].map(|it| project.join(".claude").join(it));
        for file in resolve("CLAUDE_SETTINGS/settings.json").iter().chain(&own) {
            if let Value::Object(keys) = place.load_optional(file)? {
                let added = all.add(Keys(&keys), is_shared);
                added.map_err(|error| error.at(file.display()))?;
            }
        }
        Ok(all)
    }

    fn add(&mut self, keys: Keys<'_>, is_shared: bool) -> Result<(), ConfigError> {
        let disabled = keys.texts("disabledMcpjsonServers")?.filter(|_| is_shared);
        self.disabled.extend(disabled.unwrap_or_default());
        if let Some(rules) = keys.object("permissions")? {
            self.ask.extend(rules.texts("ask")?.unwrap_or_default());
            self.deny.extend(rules.texts("deny")?.unwrap_or_default());
        }
        Ok(())
    }

    /// The last policy wins, and in Claude Code a denial does.
    pub(super) fn policies(&self, server: &str) -> impl Iterator<Item = Policy> {
        let prefix = format!("mcp__{server}__");
        let asks = self.ask.iter().map(|rule| (rule, Action::Ask));
        let denials = self.deny.iter().map(|rule| (rule, Action::Deny));
        // `mcp__github` alone stands for all of that server's tools.
        let globs = asks
            .chain(denials)
            .flat_map(|(rule, action)| [(rule.clone(), action), (format!("{rule}__*"), action)]);
        globs.map(move |(glob, action)| Policy {
            tools: Tools::Matching(prefix.clone(), Glob::new(glob)),
            action,
        })
    }
}
