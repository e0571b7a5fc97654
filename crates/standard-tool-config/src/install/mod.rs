//! Putting `standard-tool serve` in front of each server, within a client's own file, and taking it out again.
//!
//! ```no_run
//! use standard_tool_config::install::{Edit, Wrapper};
//!
//! let edit = Edit::install("mcp.json".as_ref(), &Wrapper::new("/usr/local/bin/standard-tool"))?;
//! for (server, outcome) in edit.outcomes() {
//!     println!("{server}: {outcome}");
//! }
//! edit.save()?;
//! # Ok::<(), standard_tool_config::ConfigError>(())
//! ```

mod change;
mod unwrap;
mod wrap;

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::change::Change;
use crate::{
    ConfigError, app,
    read::{
        place::Place,
        roots::{self, Projects, Server},
        syntax::{self, Saved},
    },
    store::{self, Folder},
};

const PROGRAM: &str = "standard-tool";

/// What is put in front of the servers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Wrapper {
    program: String,
    provider: Option<String>,
    servers: Vec<String>,
}

impl Wrapper {
    /// The path of the `standard-tool` binary. A project's file gets the bare name instead.
    pub fn new(program: impl Into<String>) -> Self {
        Self {
            program: program.into(),
            provider: None,
            servers: Vec::new(),
        }
    }

    /// Sets `--to`. Without it, a new entry gets `portable`, and a wrapped one keeps its own.
    pub fn provider(mut self, name: impl Into<String>) -> Self {
        self.provider = Some(name.into());
        self
    }

    /// Wraps this entry, and none that is not named. A URL entry is wrapped only if it is named.
    pub fn server(mut self, name: impl Into<String>) -> Self {
        self.servers.push(name.into());
        self
    }
}

/// What becomes of one entry. Its text holds no argument, URL or variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It changes, as the text says.
    Changed(String),
    /// It is as it should be.
    Unchanged,
    /// It stays as it is, for this reason.
    LeftAlone(String),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changed(how) => f.write_str(how),
            Self::Unchanged => f.write_str("no change"),
            Self::LeftAlone(why) => write!(f, "left alone: {why}"),
        }
    }
}

/// A change to one file, which is not yet saved.
pub struct Edit {
    file: PathBuf,
    saved: Saved,
    text: String,
    outcomes: Vec<(String, Outcome)>,
    /// The text without any wrapper, if one will remain.
    original: Option<String>,
}

#[derive(Deserialize, Serialize)]
struct Backup {
    file: PathBuf,
    /// The text without any wrapper.
    original: String,
    /// The text that `install` wrote.
    installed: String,
}

/// What to do to an entry.
type Planned = (Outcome, Vec<Change>);
type Rewritten = (String, Vec<(String, Outcome)>);

impl Edit {
    /// Wraps the entries of a file.
    pub fn install(file: &Path, wrapper: &Wrapper) -> Result<Self, ConfigError> {
        let mut wrapper = wrapper.clone();
        if app::is_project_file(file) {
            wrapper.program = PROGRAM.into();
        }
        let mut edit = Self::uninstall(file)?;
        let wrapped = rewrite(file, &edit.saved.text, |server| {
            wrap::plan(server, &wrapper)
        });
        let (text, outcomes) = wrapped.map_err(|error| error.at(file.display()))?;
        edit.original = Some(std::mem::replace(&mut edit.text, text));
        Ok(Self { outcomes, ..edit })
    }

    /// Takes the wrappers out again. What the user has edited since stays.
    pub fn uninstall(file: &Path) -> Result<Self, ConfigError> {
        let read = || {
            let saved = Saved::read(file)?;
            let real = file.canonicalize().map_err(ConfigError::unavailable)?;
            let backup = backup_file(&real).and_then(|it| {
                store::read::<Backup>(&it).map_err(|error| unusable_backup(&it, error))
            })?;
            let before = backup
                .as_ref()
                .map(|it| syntax::parse(&it.original, Some(file)))
                .transpose()?
                .unwrap_or_default();
            let (text, outcomes) = rewrite(file, &saved.text, |server| {
                unwrap::plan(server, roots::at(&before, &server.path))
            })?;
            // A merge also gives back how the values were spelt and laid out.
            let merged = backup
                .filter(|_| text != saved.text)
                .and_then(|it| merge(&it.installed, &saved.text, &it.original));
            let text = merged
                .filter(|it| syntax::parse(it, Some(file)) == syntax::parse(&text, Some(file)))
                .unwrap_or(text);
            Ok(Self {
                file: real,
                saved,
                text,
                outcomes,
                original: None,
            })
        };
        read().map_err(|error: ConfigError| error.at(file.display()))
    }

    /// Each entry's name, and what becomes of it.
    pub fn outcomes(&self) -> &[(String, Outcome)] {
        &self.outcomes
    }

    /// Whether the file would change.
    pub fn is_change(&self) -> bool {
        self.text != self.saved.text
    }

    /// Keeps a private backup, and replaces the file in one step, unless it has changed since it was read.
    /// A symbolic link stays one.
    pub fn save(&self) -> Result<(), ConfigError> {
        if !self.is_change() {
            return Ok(());
        }
        let failed = |error: std::io::Error| {
            ConfigError::unavailable(format!("cannot write it: {error}")).at(self.file.display())
        };
        let check = || match fs::read(&self.file).map_err(failed)? == self.saved.bytes {
            true => Ok(()),
            false => Err(ConfigError::unavailable(
                "it has changed since it was read, so nothing was written; run the command again",
            )
            .at(self.file.display())),
        };
        check()?;
        let metadata = self.file.metadata().map_err(failed)?;
        if metadata.permissions().readonly() {
            return Err(failed(std::io::Error::other("it is read-only")));
        }
        let backup = backup_file(&self.file)?;
        if let Some(original) = self.original.clone() {
            let content = Backup {
                file: self.file.clone(),
                original,
                installed: self.text.clone(),
            };
            store::write(&backup, &content).map_err(|error| unusable_backup(&backup, error))?;
            check()?;
        }
        store::replace(&self.file, &self.saved.encode(&self.text), Some(&metadata))
            .map_err(failed)?;
        // It holds the file's secrets, and is needed only for an entry that is still wrapped.
        if self.original.is_none()
            && !self
                .outcomes
                .iter()
                .any(|(_, it)| matches!(it, Outcome::LeftAlone(_)))
        {
            _ = fs::remove_file(backup);
        }
        Ok(())
    }
}

/// diffy merges lines, and takes two changes that touch for a conflict. So each token gets a line.
fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    const BREAK: &str = "\0\n";
    let split = |text: &str| {
        Vec::from_iter(
            text.split_inclusive(['"', '\'', ',', '=', ':', '{', '}', '[', ']', '\n'])
                .flat_map(|token| {
                    let (words, end) = token.split_at(token.trim_end().len());
                    [words, end]
                })
                .filter(|token| !token.is_empty()),
        )
        .join(BREAK)
    };
    Some(
        diffy::merge(&split(base), &split(ours), &split(theirs))
            .ok()?
            .replace(BREAK, ""),
    )
}

fn backup_file(real: &Path) -> Result<PathBuf, ConfigError> {
    Folder::Backups
        .file(&real.to_string_lossy())
        .map_err(ConfigError::unavailable)
}

fn unusable_backup(file: &Path, error: std::io::Error) -> ConfigError {
    ConfigError::unavailable(format!(
        "its backup {} can't be used: {error}",
        file.display()
    ))
}

fn rewrite(
    file: &Path,
    text: &str,
    plan: impl Fn(&Server<'_>) -> Option<Planned>,
) -> Result<Rewritten, ConfigError> {
    let tree: Value = syntax::parse(text, Some(file))?;
    let (mut outcomes, mut changes) = (Vec::new(), Vec::new());
    for server in roots::find(&tree, &Place::of_file(file), Projects::All)? {
        if let Some((outcome, own)) = plan(&server) {
            outcomes.push((server.name.to_owned(), outcome));
            changes.extend(own);
        }
    }
    Ok((change::apply(text, &tree, &changes)?, outcomes))
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit")
            .field("file", &self.file)
            .field("outcomes", &self.outcomes)
            .finish_non_exhaustive()
    }
}
