//! From a file to its entries. Nothing here starts or contacts anything.

mod claude;
pub(crate) mod endpoint;
mod env_file;
pub(crate) mod keys;
mod oauth;
mod ours;
pub(crate) mod place;
mod policies;
pub(crate) mod roots;
mod server;
pub(crate) mod syntax;
mod variables;

use std::path::{Path, PathBuf};

use self::{place::Place, roots::Projects};
use crate::{ConfigError, ServerEntry, limits::MAX_SERVERS};

/// The entries, and the files that they depend on.
type Read = Result<(Vec<ServerEntry>, Vec<PathBuf>), ConfigError>;

pub(crate) fn file(path: &Path) -> Read {
    let place = Place::of_file(path);
    entries(&place.load(path)?, place)
}

pub(crate) fn text(text: &str) -> Read {
    entries(text, Place::here())
}

fn entries(text: &str, place: Place) -> Read {
    let tree = syntax::parse(text, place.file.as_deref())?;
    let servers = roots::find(&tree, &place, Projects::Current)?;
    if servers.len() > MAX_SERVERS {
        return Err(ConfigError::invalid(format!(
            "it has more than the limit of {MAX_SERVERS} servers"
        )));
    }
    ours::refuse_at_root(&tree, &servers)?;
    let switches = policies::Switches::read(&tree, &place)?;
    let claude = claude::Settings::read(&tree, &place)?;
    let mut entries = Vec::new();
    for found in &servers {
        let mut entry = server::read(found, &tree, &place);
        entry.is_enabled &= switches.permit(found.name) && !claude.disabled.contains(&entry.name);
        if let Ok(plan) = &mut entry.plan {
            plan.policies.extend(claude.policies(found.name));
        }
        entries.push(entry);
    }
    Ok((entries, place.inputs.into_inner()))
}
