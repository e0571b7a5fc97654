//! Each client's way to write a variable.
//!
//! ```text
//! ${TOKEN}  ${TOKEN:-none}  ${env:TOKEN}  {env:TOKEN}  $TOKEN    from the environment
//! ${input:api-key}                                               from STANDARD_TOOL_INPUT_API_KEY
//! {file:~/token}                                                 from a file
//! ${workspaceFolder}  ${userHome}  ${CLAUDE_PLUGIN_ROOT}         from where the file is
//! ```
//!
//! A variable's value is never read for further variables.

use std::{
    env,
    path::{MAIN_SEPARATOR_STR, Path, PathBuf},
};

use super::place::{Place, expand_home};
use crate::{
    App, ConfigError,
    limits::{MAX_EXPANDED_BYTES, MAX_NESTED_DEFAULTS},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Forms {
    None,
    Braced,
    /// For a file whose client is not known: also a `$NAME` in capitals that stands apart.
    BracedAndApart,
    /// Gemini CLI's: any `$name`.
    BracedAndBare,
}

/// Fills in the variables of one entry.
pub(super) struct Variables<'a> {
    place: &'a Place,
    pub(super) app: Option<App>,
    pub(super) forms: Forms,
    /// The entry's own variables. A launcher such as `mcp-remote` fills those in by itself, so one
    /// that we lack is left as it was written.
    pub(super) own: Vec<String>,
    /// The values that were taken from the environment.
    pub(super) taken: Vec<String>,
    /// Whether the text is a shell's, after `-c`.
    pub(super) is_in_script: bool,
    added_bytes: usize,
}

impl<'a> Variables<'a> {
    pub(super) fn new(place: &'a Place, app: Option<App>) -> Self {
        let forms = match app {
            Some(App::Codex) => Forms::None,
            Some(App::Gemini) => Forms::BracedAndBare,
            Some(_) => Forms::Braced,
            None => Forms::BracedAndApart,
        };
        Self {
            place,
            app,
            forms,
            own: Vec::new(),
            taken: Vec::new(),
            is_in_script: false,
            added_bytes: 0,
        }
    }

    /// The text of `key`, in the file's own dialect.
    pub(super) fn expand(&mut self, key: &str, template: &str) -> Result<String, ConfigError> {
        self.expand_as(self.forms, key, template)
    }

    pub(super) fn expand_as(
        &mut self,
        forms: Forms,
        key: &str,
        template: &str,
    ) -> Result<String, ConfigError> {
        if forms == Forms::None {
            return Ok(template.to_owned());
        }
        let text = self.fill(template, forms, 0);
        text.map_err(|error| error.at(format!("`{key}`")))
    }

    /// The value of a variable that `key` names, as Codex's keys do.
    pub(super) fn named(&mut self, key: &str, name: &str) -> Result<String, ConfigError> {
        // The usual slip is to put the secret itself here, and that must not be quoted.
        let shown = if is_usual_name(name) {
            name
        } else {
            "that it names"
        };
        let value = self.optional(name);
        value.ok_or_else(|| unset(shown).at(format!("`{key}`")))
    }

    /// An empty value is a secret that failed to load, and counts as unset.
    pub(super) fn optional(&mut self, name: &str) -> Option<String> {
        let value = env::var(name).ok().filter(|value| !value.is_empty())?;
        if !matches!(name, "HOME" | "PATH" | "PWD" | "USER" | "USERPROFILE") {
            self.taken.push(value.clone());
        }
        Some(value)
    }

    fn fill(&mut self, template: &str, forms: Forms, depth: usize) -> Result<String, ConfigError> {
        let mut text = String::new();
        let mut rest = template;
        while let Some(start) = rest.find(['$', '{']) {
            text += &rest[..start];
            rest = &rest[start..];
            let (length, value) = if ["${", "{env:", "{file:"]
                .iter()
                .any(|form| rest.starts_with(form))
            {
                let Some(end) = closing_brace(rest) else {
                    break;
                };
                let inside = &rest[..end].trim_start_matches('$')[1..];
                (end + 1, self.braced(inside, forms, depth)?)
            } else if let Some(name) = bare_name(forms, &text, rest)
                .filter(|_| forms == Forms::BracedAndBare || !self.is_in_script)
            {
                // Gemini CLI leaves an unset one as it is, which is right for a password and a script.
                let is_meant =
                    bare_name(Forms::BracedAndApart, &text, rest).is_some() && !self.is_in_script;
                (
                    name.len() + 1,
                    if is_meant {
                        self.required(name)?
                    } else {
                        self.optional(name)
                    },
                )
            } else {
                (1, None)
            };
            self.added_bytes += value.as_ref().map_or(0, String::len);
            if self.added_bytes > MAX_EXPANDED_BYTES {
                return Err(ConfigError::invalid(format!(
                    "its variables add more than the limit of {} MiB",
                    MAX_EXPANDED_BYTES >> 20
                )));
            }
            text += value.as_deref().unwrap_or(&rest[..length]);
            rest = &rest[length..];
        }
        Ok(text + rest)
    }

    /// The value of what stands between the braces, unless that is to stay as it is.
    fn braced(
        &mut self,
        inside: &str,
        forms: Forms,
        depth: usize,
    ) -> Result<Option<String>, ConfigError> {
        let variable = inside.strip_prefix("env:").unwrap_or(inside);
        if let Some((name, default)) = variable.split_once(":-")
            && is_name(name)
        {
            if depth == MAX_NESTED_DEFAULTS {
                return Err(ConfigError::invalid(format!(
                    "its defaults are nested deeper than the limit of {MAX_NESTED_DEFAULTS}"
                )));
            }
            return match self.optional(name) {
                Some(value) => Ok(Some(value)),
                None => self.fill(default, forms, depth + 1).map(Some),
            };
        }
        if let Some(path) = self.path(inside) {
            return Ok(Some(path));
        }
        if is_name(variable) {
            return self.required(variable);
        }
        match inside.split_once(':') {
            Some(("input", id)) => self.input(id).map(Some),
            Some(("file", path)) if self.app == Some(App::Opencode) => {
                let text = self
                    .place
                    .load(&self.place.folder.join(expand_home(path.to_owned())));
                let text = text
                    .map_err(|error| error.at("its `{file:..}`"))?
                    .trim()
                    .to_owned();
                self.taken.push(text.clone());
                Ok(Some(text))
            }
            Some((kind @ ("command" | "config" | "file" | "workspaceFolder"), _)) => {
                Err(ConfigError::unsupported(format!(
                    "only the client can fill in a `{kind}:` variable; write `${{NAME}}`, and set NAME in the environment"
                )))
            }
            _ => Ok(None),
        }
    }

    fn required(&mut self, name: &str) -> Result<Option<String>, ConfigError> {
        match self.optional(name) {
            None if !self.own.iter().any(|own| own == name) => Err(unset(name)),
            value => Ok(value),
        }
    }

    fn input(&mut self, id: &str) -> Result<String, ConfigError> {
        let name = id.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("STANDARD_TOOL_INPUT_{}", name.to_ascii_uppercase());
        self.optional(&name).ok_or_else(|| {
            ConfigError::unsupported(format!(
                "VS Code would ask for `${{input:{id}}}`; here, set the environment variable {name}"
            ))
        })
    }

    fn path(&self, name: &str) -> Option<String> {
        let path = match name {
            "extensionPath" => self.place.folder.clone(),
            "workspacePath" => env::current_dir().ok()?,
            "workspaceFolder" | "workspaceRoot" => self.place.workspace().to_owned(),
            "workspaceFolderBasename" => self.place.workspace().file_name()?.into(),
            "userHome" => env::home_dir()?,
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            "CLAUDE_PLUGIN_ROOT" if env::var_os(name).is_none() => self.place.plugin().to_owned(),
            "CLAUDE_PLUGIN_DATA" if env::var_os(name).is_none() => {
                plugin_data(self.place.plugin())?
            }
            _ => return None,
        };
        Some(path.to_string_lossy().into_owned())
    }
}

/// Claude Code installs a plugin at `plugins/cache/MARKETPLACE/NAME/VERSION`, and calls any other one inline.
fn plugin_data(root: &Path) -> Option<PathBuf> {
    let name = |up: usize| Some(root.ancestors().nth(up)?.file_name()?.to_string_lossy());
    let (plugins, id) = match root
        .ancestors()
        .nth(3)
        .filter(|cache| cache.ends_with("plugins/cache"))
    {
        Some(cache) => (
            cache.parent()?.to_owned(),
            format!("{}-{}", name(1)?, name(2)?),
        ),
        None => (
            env::home_dir()?.join(".claude/plugins"),
            format!("{}-inline", name(0)?),
        ),
    };
    Some(plugins.join("data").join(id))
}

fn unset(name: &str) -> ConfigError {
    ConfigError::unavailable(format!(
        "the environment variable {name} is not set, or is empty; set it, or switch the entry off"
    ))
}

/// The place of the brace that closes the first one.
fn closing_brace(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    for (index, brace) in text.match_indices(['{', '}']) {
        match brace {
            "{" => open += 1,
            _ if open == 1 => return Some(index),
            _ => open = open.checked_sub(1)?,
        }
    }
    None
}

/// The name in `$NAME`. Most clients have no such form, so the `$` of a password, as in `pa$SWORD`
/// or `x9#$HOME!k`, must not pass for one.
fn bare_name<'t>(forms: Forms, before: &str, text: &'t str) -> Option<&'t str> {
    let text = text.strip_prefix('$')?;
    let (name, after) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    let separates = |next: Option<char>, marks: &str| {
        next.is_none_or(|c| c.is_whitespace() || marks.contains(c))
    };
    let is_apart = separates(before.chars().next_back(), "=:/,")
        && separates(after.chars().next(), ":/\\@&?,.");
    match forms {
        Forms::BracedAndBare => is_name(name),
        Forms::BracedAndApart => is_usual_name(name) && is_apart,
        _ => false,
    }
    .then_some(name)
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_in_name)
}

fn is_usual_name(text: &str) -> bool {
    is_name(text) && !text.contains(|c: char| c.is_ascii_lowercase())
}
