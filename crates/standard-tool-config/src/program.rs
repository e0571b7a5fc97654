//! A program to start, for a configuration's entry and for `--mcp-command`.

use std::{fmt, path::Path, process::Command};

/// What to run, and with what.
#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) name: String,
    pub(crate) arguments: Vec<String>,
    /// Its own variables.
    pub(crate) settings: Vec<(String, String)>,
}

impl Program {
    /// Splits a line as a shell would, and expands nothing. It may begin with `NAME=value`.
    pub(crate) fn from_line(line: &str) -> Result<Self, String> {
        // On Windows a backslash belongs to a path.
        let line = if cfg!(windows) {
            line.replace('\\', "/")
        } else {
            line.to_owned()
        };
        let words = shell_words::split(&line).map_err(|error| error.to_string())?;
        let settings: Vec<_> = words.iter().map_while(|word| setting(word)).collect();
        let [name, arguments @ ..] = &words[settings.len()..] else {
            return Err("it needs a program to run".into());
        };
        Ok(Self {
            name: name.clone(),
            arguments: arguments.to_vec(),
            settings,
        })
    }

    pub(crate) fn exists(&self, folder: Option<&Path>) -> bool {
        let own = self
            .settings
            .iter()
            .rfind(|(name, _)| name == "PATH")
            .map(|(_, path)| path.into());
        let here = std::env::current_dir().unwrap_or_default();
        which::which_in(
            &self.name,
            own.or_else(|| std::env::var_os("PATH")),
            folder.unwrap_or(&here),
        )
        .is_ok()
    }

    /// The command. `inherit` decides which of our variables it gets, before its own are added.
    pub(crate) fn command(&self, inherit: impl FnOnce(&mut Command) -> &mut Command) -> Command {
        let name = &self.name;
        // Launchers such as `npx` are `.cmd` files there, which a bare name doesn't find.
        #[cfg(windows)]
        let name = which::which(name).unwrap_or_else(|_| name.into());
        let mut command = Command::new(name);
        inherit(&mut command)
            .args(&self.arguments)
            .envs(self.settings.iter().cloned());
        command
    }
}

fn setting(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

/// The last part of a path, whichever system wrote it.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Leaves out the arguments and variables, which may be secrets.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &file_name(&self.name))
            .finish_non_exhaustive()
    }
}
