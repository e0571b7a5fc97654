//! From a file to its entries. Nothing here starts or contacts anything.

mod endpoint;
mod keys;
mod ours;
mod place;
mod roots;
mod server;
mod syntax;
mod variables;

use std::path::Path;

use self::place::Place;
use crate::{ConfigError, ServerEntry, limits::MAX_SERVERS};

pub(crate) fn file(path: &Path) -> Result<Vec<ServerEntry>, ConfigError> {
    entries(&syntax::load(path)?, &Place::of_file(path))
}

pub(crate) fn text(text: &str) -> Result<Vec<ServerEntry>, ConfigError> {
    entries(text, &Place::here())
}

fn entries(text: &str, place: &Place) -> Result<Vec<ServerEntry>, ConfigError> {
    let tree = syntax::parse(text, place.file.as_deref())?;
    let root = roots::find(&tree)?;
    if root.servers.len() > MAX_SERVERS {
        return Err(ConfigError::invalid(format!(
            "it has more than the limit of {MAX_SERVERS} servers"
        )));
    }
    let mut entries = Vec::new();
    for found in &root.servers {
        let mut entry = server::read(found.name, found.value, found.forms, place);
        entry.is_enabled &= root.permits(found.name);
        entries.push(entry);
    }
    Ok(entries)
}
