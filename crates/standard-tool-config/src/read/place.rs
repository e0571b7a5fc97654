//! Where a configuration is, which gives its relative paths their meaning.

use std::{
    cell::RefCell,
    path::{self, Path, PathBuf},
};

use serde_json::Value;

use super::syntax::{self, Saved};
use crate::{App, ConfigError};

/// The folders within a project in which clients keep their files.
const CLIENT_FOLDERS: [&str; 7] = [
    ".codex", ".copilot", ".cursor", ".gemini", ".roo", ".vscode", ".zed",
];

pub(crate) struct Place {
    pub(super) app: Option<App>,
    pub(super) inputs: RefCell<Vec<PathBuf>>,
    pub(super) file: Option<PathBuf>,
    pub(super) folder: PathBuf,
}

impl Place {
    pub(super) fn here() -> Self {
        let folder = std::env::current_dir().unwrap_or_default();
        Self {
            app: None,
            inputs: RefCell::default(),
            file: None,
            folder,
        }
    }

    pub(crate) fn of_file(path: &Path) -> Self {
        let file = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self {
            folder: file.parent().unwrap_or(&file).to_owned(),
            app: App::of_file(&file),
            inputs: RefCell::default(),
            file: Some(file),
        }
    }

    pub(super) fn load(&self, file: &Path) -> Result<String, ConfigError> {
        self.inputs.borrow_mut().push(file.to_owned());
        Ok(Saved::read(file)?.text)
    }

    /// The tree of a file beside the configuration, or null if there is none.
    pub(super) fn load_optional(&self, file: &Path) -> Result<Value, ConfigError> {
        match self
            .load(file)
            .and_then(|text| syntax::parse(&text, Some(file)))
        {
            Err(_) if !file.exists() => Ok(Value::Null),
            tree => tree.map_err(|error| error.at(file.display())),
        }
    }

    /// The folder of a Claude Code plugin, whose manifest is one level down.
    pub(super) fn plugin(&self) -> &Path {
        self.folder
            .parent()
            .filter(|_| self.folder.ends_with(".claude-plugin"))
            .unwrap_or(&self.folder)
    }

    /// The project that the file belongs to.
    pub(super) fn workspace(&self) -> &Path {
        let is_clients = |name: &&str| self.folder.ends_with(name);
        match self.folder.parent() {
            Some(parent) if CLIENT_FOLDERS.iter().any(is_clients) => parent,
            _ => &self.folder,
        }
    }

    /// Whether a program that a client starts could mean this file by `path`.
    pub(super) fn is_named_by(&self, path: &str, cwd: Option<&Path>) -> bool {
        let Some(Ok(file)) = self.file.as_deref().map(Path::canonicalize) else {
            return false;
        };
        let folders = [
            cwd.unwrap_or(Path::new(".")),
            cwd.unwrap_or(self.workspace()),
        ];
        let is_file = |other: PathBuf| other.canonicalize().is_ok_and(|other| other == file);
        folders.iter().any(|folder| is_file(folder.join(path)))
    }
}

/// The text, with the home folder for a `~` at the start of a path.
pub(crate) fn expand_home(text: String) -> String {
    match (text.strip_prefix('~'), std::env::home_dir()) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            format!("{}{rest}", home.display())
        }
        _ => text,
    }
}
