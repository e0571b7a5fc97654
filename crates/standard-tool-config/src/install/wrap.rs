//! What changes in an entry, for it to run behind `serve`.

use serde_json::{Map, Value};

use super::{
    Outcome, PROGRAM, Planned, Wrapper,
    change::{Action, Change},
};
use crate::{
    App,
    program::file_name,
    read::{
        endpoint::{self, URL_KEYS, is_a_path},
        keys::Keys,
        roots::{self, Server},
    },
};

/// The object in which an entry says how its server is reached.
pub(super) struct Launch<'a> {
    path: Vec<String>,
    pub(super) fields: &'a Value,
    /// The key of the program. opencode has the arguments there too, in a list.
    key: &'static str,
}

/// The keys that only a URL entry has.
pub(super) const REMOTE_KEYS: [&str; 8] = [
    "httpUrl",
    "url",
    "serverUrl",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "oauth",
];

impl<'a> Launch<'a> {
    /// Cline's command line nests it under `transport`, and Zed used to nest it under `command`.
    pub(super) fn of(entry: &'a Value, path: &[&str]) -> Self {
        let (inner, key): (&[&str], _) =
            match (entry["transport"].is_object(), entry["command"].is_object()) {
                (true, _) => (&["transport"], "command"),
                (_, true) => (&["command"], "path"),
                _ => (&[], "command"),
            };
        Self {
            path: path
                .iter()
                .chain(inner)
                .map(|key| (*key).to_owned())
                .collect(),
            fields: roots::at(entry, inner),
            key,
        }
    }

    fn is_list(&self) -> bool {
        self.fields[self.key].is_array()
    }

    /// The program and its arguments, unless there is no program or they are not text.
    pub(super) fn words(&self) -> Option<Vec<&'a str>> {
        let fields = self.fields;
        let (program, rest) = match (&fields[self.key], &fields["args"]) {
            (Value::Array(words), Value::Null) => (words.first()?, &words[1..]),
            (program, Value::Null) => (program, &[][..]),
            (program, arguments) => (program, &arguments.as_array()?[..]),
        };
        // Only the first words are ours to read, and a later one may be a switch.
        Some(
            [program.as_str()?]
                .into_iter()
                .chain(rest.iter().map(|word| word.as_str().unwrap_or_default()))
                .collect(),
        )
    }

    pub(super) fn change(&self, key: &str, action: Action) -> Change {
        Change {
            path: self.path.clone(),
            key: key.to_owned(),
            action,
        }
    }

    /// Replaces the first `count` words, the program among them.
    pub(super) fn replace(&self, count: usize, words: &[&str]) -> Vec<Change> {
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        if self.is_list() {
            return vec![self.change(self.key, Action::Splice(count, owned(words)))];
        }
        let arguments = match self.fields["args"].is_array() {
            true => Action::Splice(count.saturating_sub(1), owned(&words[1..])),
            false => Action::Set(words[1..].into()),
        };
        vec![
            self.change(self.key, Action::Set(words[0].into())),
            self.change("args", arguments),
        ]
    }
}

/// Whether the words start as `install` writes them, up to the source.
pub(super) fn is_wrapped(words: &[&str]) -> bool {
    matches!(
        words,
        [
            _,
            "serve",
            "--to",
            _,
            "--keep-names",
            "--" | "--mcp-url",
            _,
            ..
        ]
    )
}

pub(super) fn runs_us(words: &[&str]) -> bool {
    words
        .iter()
        .take(4)
        .any(|word| file_name(word).trim_end_matches(".exe") == PROGRAM)
}

pub(super) fn left_alone(why: &str) -> Option<Planned> {
    Some((Outcome::LeftAlone(why.to_owned()), Vec::new()))
}

pub(super) fn plan(server: &Server<'_>, wrapper: &Wrapper) -> Option<Planned> {
    let is_named = wrapper.servers.iter().any(|name| name == server.name);
    if !is_named && !wrapper.servers.is_empty() {
        return None;
    }
    let launch = Launch::of(server.value, &server.path);
    let words = launch.words();
    let kept = words
        .as_ref()
        .filter(|words| is_wrapped(words))
        .map(|words| words[3]);
    let provider = wrapper.provider.as_deref().or(kept).unwrap_or("portable");
    let ours = [&wrapper.program, "serve", "--to", provider, "--keep-names"];
    let changed = |rest: &str| Outcome::Changed(format!("{} {rest}", ours.join(" ")));
    let transport = launch
        .fields
        .as_object()
        .and_then(|fields| endpoint::transport(Keys(fields)).ok());
    match words {
        _ if transport == Some("sse") || may_be_sse(server, launch.fields) => {
            left_alone("it may use the old `sse` transport, which we don't speak")
        }
        _ if transport == Some("http") && !is_named => left_alone(
            "it is a URL, and our sign-in would replace the client's; name it with --server to wrap it",
        ),
        _ if transport == Some("http") => wrap_url(server, &launch, &ours)
            .map_or_else(left_alone, |changes| {
                Some((changed("--mcp-url …"), changes))
            }),
        Some(words) if is_wrapped(&words) && words[..5] == ours => {
            Some((Outcome::Unchanged, Vec::new()))
        }
        Some(words) if is_wrapped(&words) => Some((changed("…"), launch.replace(4, &ours[..4]))),
        Some(words) if runs_us(&words) => {
            left_alone("it already runs standard-tool, with options of your own")
        }
        Some(words) if is_line(words[0]) => {
            left_alone("its `command` is a whole line; move the arguments to `args`")
        }
        Some(words) if !words[0].trim().is_empty() => {
            let program = if is_a_path(words[0]) {
                words[0]
            } else {
                words[0].split_whitespace().next().unwrap_or_default()
            };
            let shown = format!(
                "-- {}{}",
                file_name(program),
                if words.len() > 1 { " …" } else { "" }
            );
            Some((
                changed(&shown),
                launch.replace(1, &[&ours[..], &["--", words[0]]].concat()),
            ))
        }
        _ => left_alone("it has no command that we can read"),
    }
}

/// Gemini CLI's `url` means that transport, and other clients fall back to it.
fn may_be_sse(server: &Server<'_>, fields: &Value) -> bool {
    let is_sse = |url: &str| {
        server.app == Some(App::Gemini) || url.split(['/', '?']).any(|part| part == "sse")
    };
    fields["type"].is_null() && fields["url"].as_str().is_some_and(is_sse)
}

/// A path may have a space too, and may start with a variable.
fn is_line(command: &str) -> bool {
    command
        .split_once(char::is_whitespace)
        .is_some_and(|(first, rest)| {
            !is_a_path(command)
                && (!first.contains(['/', '\\'])
                    || is_a_path(first)
                    || rest.trim_start().starts_with('-'))
        })
}

/// Each header's value moves to `env`, where the client fills in its variables as before.
fn wrap_url(
    server: &Server<'_>,
    launch: &Launch<'_>,
    ours: &[&str],
) -> Result<Vec<Change>, &'static str> {
    let (entry, fields) = (server.value, launch.fields);
    let is_set = |key: &str| {
        !matches!(entry[key], Value::Null | Value::Bool(false))
            && entry[key].as_object().is_none_or(|it| !it.is_empty())
    };
    if [
        "oauth",
        "auth",
        "scopes",
        "oauth_resource",
        "authProviderType",
        "headersHelper",
        "http_headers_helper",
    ]
    .into_iter()
    .any(is_set)
    {
        return Err("it has sign-in settings that belong to its client");
    }
    let url = URL_KEYS
        .iter()
        .find_map(|key| fields[key].as_str())
        .ok_or("its URL is not text")?;
    let (is_opencode, mut words) = (
        server.app == Some(App::Opencode),
        Vec::from_iter(ours.iter().map(|word| (*word).to_owned())),
    );
    words.extend(["--mcp-url".to_owned(), url.to_owned()]);

    let table = |key: &str| fields[key].as_object().into_iter().flatten();
    let (mut settings, mut passed) = (Map::new(), Vec::new());
    for (name, value) in table("headers").chain(table("http_headers")) {
        let variable = format!("STANDARD_TOOL_HEADER_{}", settings.len() + 1);
        words.extend(["--header-env".to_owned(), format!("{name}={variable}")]);
        settings.insert(variable, value.clone());
    }
    for (name, variable) in table("env_http_headers") {
        words.extend([
            "--header-env".to_owned(),
            format!("{name}={}", variable.as_str().unwrap_or_default()),
        ]);
        passed.push(variable.clone());
    }
    if let Some(variable) = fields["bearer_token_env_var"].as_str() {
        words.extend([
            "--header".to_owned(),
            format!("Authorization: Bearer ${{{variable}}}"),
        ]);
        passed.push(variable.into());
    }

    let set = |key: &str, value: Value| launch.change(key, Action::Set(value));
    let mut changes = match is_opencode {
        true => vec![set("command", words.into())],
        false => vec![
            set("command", words[0].clone().into()),
            set("args", words[1..].into()),
        ],
    };
    let environment = if is_opencode { "environment" } else { "env" };
    if !settings.is_empty() {
        settings.extend(table(environment).map(|(name, value)| (name.clone(), value.clone())));
        changes.push(set(environment, settings.into()));
    }
    changes.extend((!passed.is_empty()).then(|| set("env_vars", passed.into())));
    let kinds = ["type", "transportType"]
        .into_iter()
        .filter(|key| fields.get(key).is_some());
    changes.extend(kinds.map(|key| set(key, if is_opencode { "local" } else { "stdio" }.into())));
    changes.extend(
        REMOTE_KEYS
            .iter()
            .filter(|key| fields.get(key).is_some())
            .map(|key| launch.change(key, Action::Remove)),
    );
    Ok(changes)
}
