//! `install` and `uninstall`.

use std::{env, path::Path};

use clap::Args;
use standard_tool_config::{
    ConfigError,
    install::{Edit, Wrapper},
};
use standard_tool_providers::Provider;
use standard_tool_schema::words::phrases::count;

use super::{
    clients::{Clients, Origin, check_servers},
    gateway::failure,
};
use crate::{
    Failure, Flags, approval,
    providers::provider_parser,
    terminal::{self, BOLD, styled},
};

/// Folders of npx, pnpm, Yarn, Bun, uv and pipx, which are emptied without notice.
const RUNNER_CACHES: [&str; 7] = [
    "/_npx/",
    "/dlx/",
    "/dlx-",
    "/bunx-",
    "/archive-v",
    "/pipx/.cache/",
    "/.cache/",
];

#[derive(Debug, Args)]
pub(crate) struct Install {
    #[command(flatten)]
    target: Target,
    /// Fit the schemas to this provider's API [default: portable, or what an entry already has]
    #[arg(long, value_name = "PROVIDER", value_parser = provider_parser())]
    to: Option<Provider>,
}

#[derive(Debug, Args)]
pub(crate) struct Target {
    #[command(flatten)]
    clients: Clients,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write without asking
    #[arg(long)]
    yes: bool,
}

impl Install {
    pub(super) fn run(&self, flags: &Flags) -> Result<(), Failure> {
        let mut wrapper = flags
            .get_all("server")
            .fold(Wrapper::new(own_path()?), Wrapper::server);
        wrapper = self
            .to
            .iter()
            .map(Provider::name)
            .fold(wrapper, Wrapper::provider);
        self.target.run(flags, |file| Edit::install(file, &wrapper))
    }
}

/// Desktop clients have a short `PATH`. A link there is preferred to its target, which a package manager's next
/// version moves.
fn own_path() -> Result<String, Failure> {
    let own = env::current_exe()?;
    let mut on_path: Vec<_> = which::which_all("standard-tool")
        .into_iter()
        .flatten()
        .filter(|it| it.is_absolute())
        .collect();
    let is_lasting = |path: &Path| {
        let text = path
            .canonicalize()
            .unwrap_or_default()
            .to_string_lossy()
            .replace('\\', "/");
        !RUNNER_CACHES.iter().any(|folder| text.contains(folder))
    };
    if is_lasting(&own) {
        on_path.retain(|it| it.canonicalize().ok() == own.canonicalize().ok());
        on_path.push(own);
    }
    let found = on_path
        .into_iter()
        .find(|it| is_lasting(it))
        .and_then(|it| it.into_os_string().into_string().ok());
    found.ok_or_else(|| Failure::usage("this standard-tool is in a package runner's cache, which may be emptied; install it for good, and run `install` again"))
}

impl Target {
    pub(super) fn uninstall(&self, flags: &Flags) -> Result<(), Failure> {
        if flags.is_set("server") {
            return Err(Failure::usage("`uninstall` takes no --server"));
        }
        self.run(flags, Edit::uninstall)
    }

    fn run(
        &self,
        flags: &Flags,
        plan: impl Fn(&Path) -> Result<Edit, ConfigError>,
    ) -> Result<(), Failure> {
        let (mut edits, mut errors, mut report) = (Vec::new(), Vec::new(), String::new());
        for file in self.clients.files(flags)? {
            let heading = styled(BOLD, &file.path.to_string_lossy());
            match (plan(&file.path), file.origin) {
                (Err(error), Origin::Named) => return Err(failure(&[error])),
                (Err(error), origin) if error.is_without_servers() || origin == Origin::Project => {
                }
                (Err(error), _) => errors.push(error),
                (Ok(edit), Origin::Project) if edit.is_change() => {
                    report += &format!(
                        "{heading}\n  left alone: a project's file is shared, so it changes only when you name it\n"
                    )
                }
                (Ok(edit), origin) if origin == Origin::Project || edit.outcomes().is_empty() => {}
                (Ok(edit), _) => {
                    report += &format!("{heading}\n");
                    report.extend(edit.outcomes().iter().map(|(name, outcome)| {
                        format!(
                            "  {}\n",
                            styled(Default::default(), &format!("{name}: {outcome}"))
                        )
                    }));
                    edits.push(edit);
                }
            }
        }
        terminal::print(&report)?;
        check_servers(
            flags,
            &Vec::from_iter(
                edits
                    .iter()
                    .flat_map(Edit::outcomes)
                    .map(|(name, _)| name.as_str()),
            ),
        )?;
        edits.retain(Edit::is_change);
        let files = count(edits.len(), "file");
        if edits.is_empty() || self.dry_run {
            terminal::note(if edits.is_empty() {
                "there is nothing to change".into()
            } else {
                format!("{files} would change")
            });
        } else if self.yes
            || approval::confirm(&format!("Change {files}?")).ok_or_else(|| {
                Failure::usage(
                    "nothing was written, since there is no terminal to ask on; --yes writes",
                )
            })?
        {
            let failed: Vec<_> = edits.iter().filter_map(|edit| edit.save().err()).collect();
            if failed.len() < edits.len() {
                terminal::note(format!(
                    "changed {}; restart the clients",
                    count(edits.len() - failed.len(), "file")
                ));
            }
            errors.extend(failed);
        } else {
            return Err(Failure::failed("nothing was written"));
        }
        if errors.is_empty() {
            Ok(())
        } else {
            Err(failure(&errors))
        }
    }
}
