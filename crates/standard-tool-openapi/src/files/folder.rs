//! Opens each file once, and none outside the folder.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use reqwest::Url;
use serde_json::Value;

use super::text::Budget;
use crate::{
    ImportError,
    error::{Reason, printable, quoted},
    limits,
    reference::{File, ROOT},
};

pub(super) struct Folder {
    /// Nothing outside it is read. It has no symbolic link.
    boundary: PathBuf,
    /// What an OpenAPI 3.2 document calls itself.
    own_address: Option<String>,
    pub(super) budget: Budget,
    pub(super) files: Vec<File>,
    /// The real path of each of `files`. It is empty for one that was not found.
    paths: Vec<PathBuf>,
    by_path: HashMap<PathBuf, usize>,
    /// By the file that a reference stands in, and its address as written.
    by_address: HashMap<(usize, String), usize>,
}

impl Folder {
    pub(super) fn new(
        root: Value,
        path: PathBuf,
        boundary: Option<PathBuf>,
        budget: Budget,
    ) -> Self {
        let own_folder = || path.parent().unwrap_or(&path).to_owned();
        let mut folder = Self {
            boundary: boundary.unwrap_or_else(own_folder),
            own_address: root["$self"].as_str().map(str::to_owned),
            budget,
            files: Vec::new(),
            paths: Vec::new(),
            by_path: HashMap::from([(path.clone(), ROOT)]),
            by_address: HashMap::new(),
        };
        folder.add(path, Ok(root));
        folder
    }

    /// The number of the file that an address in the file `from` leads to. One that can't be read
    /// has a number too, under which the reason is kept.
    pub(super) fn open(&mut self, address: &str, from: usize) -> Result<usize, ImportError> {
        if address.is_empty() {
            return Ok(from);
        }
        if self.own_address.as_deref() == Some(address) {
            return Ok(ROOT);
        }
        let key = (from, address.to_owned());
        if let Some(&number) = self.by_address.get(&key) {
            return Ok(number);
        }
        let number = match self.locate(address, from) {
            Ok(path) => self.read(path)?,
            Err(reason) => self.add(PathBuf::new(), Err(reason)),
        };
        self.by_address.insert(key, number);
        Ok(number)
    }

    /// The real path that an address leads to, if it may be read.
    fn locate(&self, address: &str, from: usize) -> Result<PathBuf, Reason> {
        let shown = quoted(address);
        if Url::parse(address).is_ok() || address.starts_with("//") {
            return Err(format!(
                "the reference to the URL {shown} is never fetched; save it beside the document, and refer to the file"
            ));
        }
        let outside = || {
            format!(
                "the file {shown} is outside the folder that references may read; widen that with a reference root (--reference-root)"
            )
        };
        // An escaped `/` is a step too, so it must be one before `..` is resolved.
        let address = address.replace("%2f", "/").replace("%2F", "/");
        let base = Url::from_file_path(&self.paths[from]).ok();
        let path = base.and_then(|base| base.join(&address).ok()?.to_file_path().ok());
        // This comes first, so that no message says what exists outside.
        let path = path
            .filter(|path| is_within(path, &self.boundary))
            .ok_or_else(outside)?;
        let real = path
            .canonicalize()
            .map_err(|error| format!("cannot read the file {shown}: {error}"))?;
        if !real.starts_with(&self.boundary) {
            return Err(outside());
        }
        Ok(real)
    }

    fn read(&mut self, path: PathBuf) -> Result<usize, ImportError> {
        if let Some(&number) = self.by_path.get(&path) {
            return Ok(number);
        }
        if self.by_path.len() > limits::FILES {
            return Err(ImportError::new(format!(
                "the document refers to more than the limit of {} files",
                limits::FILES
            )));
        }
        let tree = self.budget.read(&path)?.map_err(|why| {
            let name = quoted(&self.name(&path));
            format!("cannot read the file {name}: {}", printable(&why))
        });
        self.by_path.insert(path.clone(), self.files.len());
        Ok(self.add(path, tree))
    }

    fn add(&mut self, path: PathBuf, tree: Result<Value, Reason>) -> usize {
        let name = self.name(&path);
        self.files.push(File { name, tree });
        self.paths.push(path);
        self.files.len() - 1
    }

    /// A name that says nothing about this machine, since it may reach a schema.
    fn name(&self, path: &Path) -> String {
        let within = path.strip_prefix(&self.boundary).map(Path::as_os_str).ok();
        let name = within.or(path.file_name()).unwrap_or_default();
        name.to_string_lossy().into_owned()
    }
}

/// Compares them as URLs, since Windows spells a real path in a way of its own.
fn is_within(path: &Path, folder: &Path) -> bool {
    match (Url::from_file_path(path), Url::from_directory_path(folder)) {
        (Ok(path), Ok(folder)) => path.as_str().starts_with(folder.as_str()),
        _ => false,
    }
}
