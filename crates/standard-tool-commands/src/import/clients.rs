//! The clients' files that `install`, `uninstall` and `doctor` work on.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use standard_tool_config::App;

use crate::{Failure, Flags};

#[derive(Debug, Args)]
pub(super) struct Clients {
    /// A client's configuration file [default: those of every client that is found]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this client's files; may be repeated
    #[arg(long, value_name = "NAME", value_parser = app_parser())]
    client: Vec<App>,
}

fn app_parser() -> impl TypedValueParser<Value = App> {
    PossibleValuesParser::new(App::all().map(App::name)).try_map(|name| {
        App::all()
            .find(|app| app.name() == name)
            .ok_or("unknown client")
    })
}

pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Named,
    User,
    /// Found in the current folder. Someone else may have written it.
    Project,
}

impl Clients {
    pub(super) fn files(&self, flags: &Flags) -> Result<Vec<File>, Failure> {
        if let Some(flag) = super::SOURCES.iter().find(|flag| flags.is_set(flag)) {
            return Err(Failure::usage(format!(
                "this command takes no --{flag}; name a client's file after it"
            )));
        }
        let mut files: Vec<File> = self
            .files
            .iter()
            .map(|path| File {
                path: path.clone(),
                origin: Origin::Named,
            })
            .collect();
        let (takes_all, here) = (
            files.is_empty() && self.client.is_empty(),
            std::env::current_dir().unwrap_or_default(),
        );
        for app in App::all().filter(|app| takes_all || self.client.contains(app)) {
            let count = files.len();
            files.extend(app.user_files().into_iter().map(|path| File {
                path,
                origin: Origin::User,
            }));
            files.extend(app.project_files(&here).into_iter().map(|path| File {
                path,
                origin: Origin::Project,
            }));
            if !takes_all && files.len() == count {
                return Err(Failure::unavailable(format!(
                    "no file of {} was found; name one",
                    app.name()
                )));
            }
        }
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| {
            seen.insert(
                file.path
                    .canonicalize()
                    .unwrap_or_else(|_| file.path.clone()),
            )
        });
        if files.is_empty() {
            return Err(Failure::unavailable(
                "no MCP client's file was found; name one",
            ));
        }
        Ok(files)
    }
}

/// A misspelt `--server` would do nothing in silence.
pub(super) fn check_servers(flags: &Flags, known: &[&str]) -> Result<(), Failure> {
    match flags.get_all("server").find(|name| !known.contains(name)) {
        Some(unknown) => Err(Failure::usage(format!(
            "none of the files has a server `{unknown}`"
        ))),
        None => Ok(()),
    }
}
