//! What changes in an entry, for it to run without `serve` again.

use serde_json::Value;

use super::{
    Outcome, Planned,
    change::{Action, Change},
    wrap::{Launch, REMOTE_KEYS, is_wrapped, left_alone, runs_us},
};
use crate::{
    Config, ServerEntry,
    plan::Endpoint,
    program::file_name,
    read::{endpoint::URL_KEYS, place::expand_home, roots::Server},
};

/// `before` is the entry in the backup, or null.
pub(super) fn plan(server: &Server<'_>, before: &Value) -> Option<Planned> {
    let (launch, before) = (
        Launch::of(server.value, &server.path),
        Launch::of(before, &[]).fields,
    );
    let words = launch.words()?;
    if !is_wrapped(&words) {
        let is_tuned = runs_us(&words) && words.contains(&"--keep-names");
        return left_alone(
            "it has options of your own, which may be guards; take the wrapper out by hand",
        )
        .filter(|_| is_tuned);
    }
    if words[5] == "--mcp-url" {
        return match unwrap_url(&launch, &words, before) {
            Some(changes) => Some((Outcome::Changed("its URL again".into()), changes)),
            None => left_alone(
                "its URL entry is not in the backup, or it has options of your own; take the wrapper out by hand",
            ),
        };
    }
    let mut changes = launch.replace(7, &words[6..7]);
    if let Some(last) = changes
        .last_mut()
        .filter(|it| it.key == "args" && words.len() == 7 && !before["args"].is_array())
    {
        last.action = before
            .get("args")
            .map_or(Action::Remove, |null| Action::Set(null.clone()));
    }
    Some((
        Outcome::Changed(format!(
            "{}{}",
            file_name(words[6]),
            if words.len() > 7 { " …" } else { "" }
        )),
        changes,
    ))
}

/// The URL and the headers are those of the wrapped entry, since the user may have changed a token there.
fn unwrap_url(launch: &Launch<'_>, words: &[&str], before: &Value) -> Option<Vec<Change>> {
    let mut restored = before.clone();
    restored[URL_KEYS.into_iter().find(|key| before[key].is_string())?] = words[6].into();
    let environment = if launch.fields["command"].is_array() {
        "environment"
    } else {
        "env"
    };
    let mut settings = launch.fields[environment]
        .as_object()
        .cloned()
        .unwrap_or_default();
    for pair in words[7..].chunks(2) {
        match pair {
            ["--header-env", header] => {
                let (name, variable) = header.split_once('=')?;
                let key = if before["http_headers"].is_object() {
                    "http_headers"
                } else {
                    "headers"
                };
                if let Some(value) = settings.shift_remove(variable) {
                    restored
                        .get_mut(key)?
                        .as_object_mut()?
                        .insert(name.into(), value);
                }
            }
            ["--header", _] if before["bearer_token_env_var"].is_string() => {}
            _ => return None,
        }
    }
    if !settings.is_empty() {
        restored[environment] = settings.into();
    }
    let keys = REMOTE_KEYS.into_iter().chain([
        "type",
        "transportType",
        "args",
        "command",
        environment,
        "env_vars",
    ]);
    let differing = keys.filter(|key| restored.get(key) != launch.fields.get(key));
    Some(
        differing
            .map(|key| {
                launch.change(
                    key,
                    restored
                        .get(key)
                        .cloned()
                        .map_or(Action::Remove, Action::Set),
                )
            })
            .collect(),
    )
}

impl ServerEntry {
    /// Whether it runs its server behind `standard-tool serve --to`.
    pub fn is_wrapped(&self) -> bool {
        self.wrapped().is_some()
    }

    fn wrapped(&self) -> Option<Endpoint> {
        let Endpoint::Command { program, folder } = &self.plan.as_ref().ok()?.endpoint else {
            return None;
        };
        let words = Vec::from_iter(
            [&program.name]
                .into_iter()
                .chain(&program.arguments)
                .map(String::as_str),
        );
        let is_by_hand = runs_us(&words) && words.contains(&"serve") && words.contains(&"--to");
        if !(is_wrapped(&words) || is_by_hand) {
            return None;
        }
        if let Some((name, arguments)) = words
            .iter()
            .position(|word| *word == "--")
            .and_then(|end| program.arguments[end..].split_first())
        {
            let program = crate::program::Program {
                name: expand_home(name.clone()),
                arguments: arguments.to_vec(),
                ..program.clone()
            };
            return Some(Endpoint::Command {
                program,
                folder: folder.clone(),
            });
        }
        let after = |flag: &'static str| {
            words
                .windows(2)
                .filter(move |pair| pair[0] == flag)
                .map(|pair| pair[1])
        };
        let setting = |name: &str| {
            program
                .settings
                .iter()
                .rfind(|(it, _)| it == name)
                .map(|(_, value)| value.clone())
        };
        let moved = after("--header-env")
            .filter_map(|header| header.split_once('='))
            .filter_map(|(name, variable)| Some((name.to_owned(), setting(variable)?)));
        let bearer = after("--header").filter_map(|header| {
            setting(
                header
                    .strip_prefix("Authorization: Bearer ${")?
                    .strip_suffix('}')?,
            )
        });
        let headers = moved
            .chain(bearer.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
        Some(
            Config::from_url(after("--mcp-url").next()?, headers)
                .servers
                .pop()?
                .plan
                .ok()?
                .endpoint,
        )
    }
}

impl Config {
    /// The servers as their client would reach them without a wrapper: under their own names, and with schemas
    /// as they wrote them.
    pub fn unwrapped(mut self) -> Self {
        for entry in &mut self.servers {
            let endpoint = entry.wrapped();
            entry.prefix.clear();
            match &endpoint {
                Some(Endpoint::Command { program, .. }) => {
                    entry.target = Some(file_name(&program.name).to_owned())
                }
                Some(Endpoint::Url { url, .. }) => {
                    entry.transport = Some("http");
                    entry.target = url::Url::parse(url)
                        .ok()
                        .map(|url| url.origin().ascii_serialization());
                }
                _ => {}
            }
            if let Ok(plan) = &mut entry.plan {
                plan.endpoint = endpoint.unwrap_or_else(|| plan.endpoint.clone());
                plan.rules = standard_tool::__private::Rules {
                    is_closed: Some(false),
                    ..Default::default()
                };
                plan.pins.clear();
            }
        }
        self
    }
}
