//! How an entry's server is reached: its command or its URL.

use std::path::Path;

use serde_json::Value;
use url::Url;

use super::{
    env_file,
    keys::Keys,
    ours,
    place::{Place, expand_home},
    variables::Variables,
};
use crate::{
    App, ConfigError,
    plan::Endpoint,
    program::{Program, file_name},
};

/// Gemini CLI's `httpUrl` comes first, since its `url` is for the old transport.
pub(crate) const URL_KEYS: [&str; 3] = ["httpUrl", "url", "serverUrl"];

/// `stdio`, `http`, `sse` or `openapi`.
pub(crate) fn transport(entry: Keys<'_>) -> Result<&'static str, ConfigError> {
    if entry
        .get(ours::KEY)
        .is_some_and(|ours| !ours["openapi"].is_null())
    {
        return Ok("openapi");
    }
    let key = entry.first_of(&["type", "transportType"]).unwrap_or("type");
    let named = entry
        .text(key)?
        .map(|name| name.to_lowercase().replace(['-', '_'], ""));
    match (
        named.as_deref(),
        entry.get("command"),
        entry.first_of(&URL_KEYS),
    ) {
        (Some("sse"), ..) => Ok("sse"),
        (Some("stdio" | "local"), Some(_), _) | (None, Some(_), None) => Ok("stdio"),
        (Some("http" | "streamablehttp" | "remote"), _, Some(_)) | (None, None, Some(_)) => {
            Ok("http")
        }
        (_, None, None) => Err(ConfigError::invalid(
            "it has neither `command` nor `url`; if an extension of the editor starts it, add its command",
        )),
        _ => Err(ConfigError::invalid(format!(
            "`{key}` must be `stdio` for its `command`, or `http` for its `url`"
        ))),
    }
}

/// The program's name or the URL's origin, even if the rest of the entry has a problem.
pub(super) fn target(
    entry: Keys<'_>,
    transport: &str,
    variables: &mut Variables<'_>,
) -> Option<String> {
    if transport == "stdio" {
        let name = program(entry, variables).ok()?.name;
        // A variable may have brought arguments with it.
        let first_word = name.split_whitespace().next()?;
        let path = if is_a_path(&name) { &name } else { first_word };
        return Some(file_name(path).to_owned());
    }
    let template = entry.get(entry.first_of(&URL_KEYS)?)?.as_str()?;
    let url = variables.expand("url", template).ok()?;
    Some(parse_url(&url)?.origin().ascii_serialization())
}

fn parse_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

pub(super) fn read(
    entry: Keys<'_>,
    openapi: Option<String>,
    place: &Place,
    variables: &mut Variables<'_>,
) -> Result<Endpoint, ConfigError> {
    if let Some(document) = openapi {
        return Ok(Endpoint::OpenApi {
            document: place.folder.join(document),
            base_url: url(entry, variables)?,
            headers: headers(entry, variables)?,
        });
    }
    match transport(entry)? {
        "stdio" => command(entry, place, variables),
        "http" => Ok(Endpoint::Url {
            url: url(entry, variables)?.unwrap_or_default(),
            headers: headers(entry, variables)?,
            sign_in: None,
        }),
        _ => Err(ConfigError::unsupported(
            "the old `sse` transport is not supported; use `\"type\": \"http\"` with the server's \
             Streamable HTTP URL, which often ends in /mcp, or start a bridge such as mcp-remote as its command",
        )),
    }
}

fn url(entry: Keys<'_>, variables: &mut Variables<'_>) -> Result<Option<String>, ConfigError> {
    let Some(key) = entry.first_of(&URL_KEYS) else {
        return Ok(None);
    };
    let url = variables.expand(key, entry.text(key)?.unwrap_or_default())?;
    match parse_url(&url) {
        Some(_) => Ok(Some(url)),
        None => Err(ConfigError::invalid(format!(
            "`{key}` must be a whole http:// or https:// URL"
        ))),
    }
}

fn headers(
    entry: Keys<'_>,
    variables: &mut Variables<'_>,
) -> Result<Vec<(String, String)>, ConfigError> {
    let mut headers = Vec::new();
    for key in ["headers", "http_headers"] {
        for (name, value) in entry.table(key)? {
            headers.push((name, variables.expand(key, &value)?));
        }
    }
    for (name, variable) in entry.table("env_http_headers")? {
        // Codex leaves out a header whose variable is not set.
        headers.extend(variables.optional(&variable).map(|value| (name, value)));
    }
    if let Some(variable) = entry.text("bearer_token_env_var")? {
        let token = variables.named("bearer_token_env_var", variable)?;
        headers.push(("Authorization".into(), format!("Bearer {token}")));
    }
    for (_, value) in &mut headers {
        *value = value.trim().to_owned();
    }
    Ok(headers)
}

fn command(
    entry: Keys<'_>,
    place: &Place,
    variables: &mut Variables<'_>,
) -> Result<Endpoint, ConfigError> {
    // Zed used to keep `args` and `env` beside `path`, all under `command`.
    let launch = entry.object("command").ok().flatten().unwrap_or(entry);
    let mut program = program(entry, variables)?;
    for key in ["env", "environment"] {
        program.settings.extend(launch.table(key)?);
    }
    for (name, value) in &mut program.settings {
        *value = variables.expand(&format!("env.{name}"), value)?;
    }
    // Codex passes these on if it has them.
    for item in entry
        .read("env_vars", "a list", Value::as_array)?
        .into_iter()
        .flatten()
    {
        if item["source"]
            .as_str()
            .is_some_and(|source| source != "local")
        {
            return Err(ConfigError::needs_client("source"));
        }
        let name = item
            .as_str()
            .or(item["name"].as_str())
            .ok_or_else(|| ConfigError::invalid("`env_vars` must be a list of names"))?;
        program.settings.splice(
            ..0,
            variables
                .optional(name)
                .map(|value| (name.to_owned(), value)),
        );
    }
    let mut path = |key: &str| -> Result<_, ConfigError> {
        let text = entry
            .text(key)?
            .map(|text| variables.expand(key, text))
            .transpose()?;
        Ok(text.map(|text| place.workspace().join(expand_home(text))))
    };
    if let Some(file) = path("envFile")? {
        let text = place.load(&file).map_err(|error| error.at("`envFile`"))?;
        program.settings.splice(..0, env_file::parse(&text));
    }
    let folder = path("cwd")?.or_else(|| {
        place
            .folder
            .ends_with(".vscode")
            .then(|| place.workspace().to_owned())
    });

    variables.own = program
        .settings
        .iter()
        .map(|(name, _)| name.clone())
        .collect();
    program
        .arguments
        .extend(launch.texts("args")?.unwrap_or_default());
    for argument in &mut program.arguments {
        let starts_script = matches!(argument.as_str(), "-c" | "-lc" | "-Command");
        *argument = variables.expand("args", argument)?;
        variables.is_in_script = starts_script;
        if variables.app == Some(App::VsCode) {
            *argument = expand_home(std::mem::take(argument));
        }
    }
    Ok(Endpoint::Command { program, folder })
}

/// What `command` itself says. Only the name has its variables filled in.
fn program(entry: Keys<'_>, variables: &mut Variables<'_>) -> Result<Program, ConfigError> {
    let mut words = match entry.get("command") {
        Some(Value::Array(_)) => entry.texts("command")?.unwrap_or_default(),
        Some(Value::Object(launch)) => Vec::from_iter(Keys(launch).text("path")?.map(Into::into)),
        _ => Vec::from_iter(entry.text("command")?.map(Into::into)),
    }
    .into_iter();
    let first = words.next().filter(|first| !first.trim().is_empty());
    let first = first.ok_or_else(|| ConfigError::invalid("`command` names no program"))?;

    let whole = expand_home(variables.expand("command", &first)?);
    // Some clients take a whole line here, as in `npx -y server`.
    let mut program = if first.contains(char::is_whitespace) && !is_a_path(&whole) {
        let mut program = Program::from_line(&first)
            .map_err(|problem| ConfigError::invalid(problem).at("`command`"))?;
        program.name = expand_home(variables.expand("command", &program.name)?);
        program
    } else {
        Program {
            name: whole,
            arguments: Vec::new(),
            settings: Vec::new(),
        }
    };
    program.arguments.extend(words);
    Ok(program)
}

/// Windows finds a program without its extension.
pub(crate) fn is_a_path(text: &str) -> bool {
    let exists = |extension: &&str| Path::new(&format!("{text}{extension}")).is_file();
    ["", ".exe", ".cmd"].iter().any(exists)
}

/// Whether the entry runs `standard-tool --config` on this same file, perhaps through a shell.
pub(super) fn is_gateway(endpoint: &Endpoint, place: &Place) -> bool {
    let Endpoint::Command { program, folder } = endpoint else {
        return false;
    };
    let is_gateway = |words: &[String]| {
        let runs_us = |word: &String| file_name(word).trim_end_matches(".exe") == "standard-tool";
        let joined = words
            .iter()
            .filter_map(|word| word.strip_prefix("--config="));
        let apart = words.windows(2).filter(|pair| pair[0] == "--config");
        let mut files = joined.chain(apart.map(|pair| pair[1].as_str()));
        words.iter().any(runs_us) && files.any(|file| place.is_named_by(file, folder.as_deref()))
    };
    let words = [std::slice::from_ref(&program.name), &program.arguments].concat();
    let mut scripts = words
        .iter()
        .filter_map(|word| shell_words::split(word).ok());
    is_gateway(&words) || scripts.any(|words| is_gateway(&words))
}
