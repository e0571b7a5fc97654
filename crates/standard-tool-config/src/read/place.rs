//! Where a configuration is, which gives its relative paths their meaning.

use std::path::{self, Path, PathBuf};

/// The folders within a project in which clients keep their files.
const CLIENT_FOLDERS: [&str; 7] = [
    ".codex", ".copilot", ".cursor", ".gemini", ".roo", ".vscode", ".zed",
];

pub(super) struct Place {
    pub(super) file: Option<PathBuf>,
    pub(super) folder: PathBuf,
}

impl Place {
    pub(super) fn here() -> Self {
        let folder = std::env::current_dir().unwrap_or_default();
        Self { file: None, folder }
    }

    pub(super) fn of_file(path: &Path) -> Self {
        let file = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self {
            folder: file.parent().unwrap_or(&file).to_owned(),
            file: Some(file),
        }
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
