//! The MCP servers that the line names, as a source.

use std::{path::PathBuf, time::Duration};

use futures_util::{FutureExt, StreamExt, stream};
use standard_tool_config::{
    __private::View, Config, ConfigError, ConfigErrorKind, Gateway, ServerEntry,
};

use crate::{
    Failure, Flags, Source,
    flags::Purpose,
    follow::Feed,
    logging::log_to_stderr,
    terminal::{note, warn},
};

const EDIT_INTERVAL: Duration = Duration::from_millis(500);

/// The file's entries, or those that `--server` names.
pub(super) fn read(path: &str, flags: &Flags) -> Result<Config, Failure> {
    let config = Config::from_file(path).map_err(|error| failure(&[error]))?;
    let names: Vec<&str> = config.servers().iter().map(ServerEntry::name).collect();
    if let Some(unknown) = flags.get_all("server").find(|name| !names.contains(name)) {
        return Err(Failure::usage(format!(
            "{path} has no server `{unknown}`; its servers are: {}",
            names.join(", ")
        )));
    }
    let is_named = |entry: &ServerEntry| flags.get_all("server").any(|name| name == entry.name());
    Ok(config.filter(|entry| !flags.is_set("server") || is_named(entry)))
}

pub(super) async fn load(flags: Flags) -> Result<Source, Failure> {
    log_to_stderr();
    let (config, purpose) = (super::config(&flags)?, &flags.purpose);
    let is_needed = |entry: &ServerEntry| match purpose {
        Purpose::One { tool, has_guards } => *has_guards || tool.starts_with(entry.prefix()),
        _ => true,
    };
    let all = config.servers().to_vec();
    let config = config.filter(|entry| is_needed(entry) && why_unused(entry, purpose).is_none());
    if config.servers().is_empty() {
        return Err(nothing_to_start(
            flags.get("config").unwrap_or("the line"),
            &all,
            purpose,
        ));
    }
    for entry in all.iter().filter(|entry| is_needed(entry)) {
        // A switch that is off is worth a word only to someone who asked for that server.
        if let Some(reason) = why_unused(entry, purpose)
            && (entry.is_enabled() || flags.is_set("server"))
        {
            note(format!("server `{}` {reason}", entry.name()));
        }
    }
    let mut reporter = Reporter {
        unstarted: all
            .iter()
            .filter(|entry| !is_needed(entry))
            .map(|entry| entry.prefix().to_owned())
            .collect(),
        reported: Vec::new(),
    };
    let has_problems_only = config
        .servers()
        .iter()
        .all(|entry| entry.problem().is_some());
    let inputs = config.inputs().to_vec();
    let gateway = match purpose {
        Purpose::Serving { .. } => config.serve(),
        Purpose::Form => config.follow().await,
        _ => config.connect().await,
    };
    if let Purpose::Serving { address: Some(_) } = purpose {
        gateway.start().await;
    }
    let view = gateway.view();
    if has_problems_only || cannot_work(&view, purpose) {
        gateway.shutdown().await;
        return Err(failure(&Vec::from_iter(
            view.servers.into_iter().filter_map(|server| server.failure),
        )));
    }
    let mut source = reporter.source(view);
    if matches!(purpose, Purpose::Serving { .. } | Purpose::Form) {
        if !inputs.is_empty() {
            tokio::spawn(follow_edits(gateway.clone(), inputs, flags.clone()));
        }
        source.feed = Some(feed(&gateway, reporter, flags.purpose.clone()).into());
    }
    Ok(source.on_exit(async move { gateway.shutdown().await }))
}

/// Polling also sees a file that an editor replaces, or that is on a network drive.
async fn follow_edits(gateway: Gateway, mut inputs: Vec<PathBuf>, flags: Flags) {
    let stamps = |files: &[PathBuf]| {
        Vec::from_iter(files.iter().map(|file| {
            file.metadata()
                .and_then(|it| Ok((it.modified()?, it.len())))
                .ok()
        }))
    };
    // The first round reads the file again, in case it changed while the servers started.
    let mut seen = Vec::new();
    loop {
        tokio::time::sleep(EDIT_INTERVAL).await;
        let now = stamps(&inputs);
        if std::mem::replace(&mut seen, now) == seen {
            continue;
        }
        tokio::task::block_in_place(|| match super::config(&flags) {
            Ok(config) => {
                inputs = config.inputs().to_vec();
                gateway.reload(config.filter(|entry| why_unused(entry, &flags.purpose).is_none()));
            }
            Err(error) => warn(format!("the servers stay as they are: {error}")),
        });
    }
}

fn feed(gateway: &Gateway, mut reporter: Reporter, purpose: Purpose) -> Feed {
    let (mut current, unstarted) = (gateway.clone(), gateway.clone());
    let mut is_starting = true;
    let changes = stream::unfold(gateway.clone(), async |mut gateway| {
        gateway.changed().await.then_some(((), gateway))
    });
    Feed {
        proxy: gateway.proxy(),
        start: Box::pin(async move { unstarted.start().await }),
        changes: changes.boxed(),
        next: Box::new(move || {
            let view = current.changed().now_or_never()?.then(|| current.view())?;
            if std::mem::replace(&mut is_starting, view.is_starting)
                && !view.is_edited
                && cannot_work(&view, &purpose)
            {
                return Some(Err(failure(&Vec::from_iter(
                    view.servers.into_iter().filter_map(|server| server.failure),
                ))));
            }
            Some(Ok(reporter.source(view)))
        }),
    }
}

/// Whether the command has nothing to work with, and nothing to wait for.
fn cannot_work(view: &View, purpose: &Purpose) -> bool {
    if view
        .servers
        .iter()
        .any(|server| server.is_required && server.failure.is_some())
    {
        return true;
    }
    let mut failures = view.servers.iter().map(|server| server.failure.as_ref());
    match purpose {
        Purpose::All => failures.all(|it| it.is_some()),
        Purpose::One { tool, .. } => {
            failures.any(|it| it.is_some()) && view.snapshot.tools.get(tool).is_none()
        }
        _ => {
            !view.servers.is_empty()
                && failures.all(|it| it.is_some_and(|it| it.kind() == ConfigErrorKind::Invalid))
        }
    }
}

/// Why an entry is passed over, to follow its name.
fn why_unused(entry: &ServerEntry, purpose: &Purpose) -> Option<&'static str> {
    if !entry.is_enabled() {
        Some("is switched off")
    } else if entry.is_gateway() || is_our_address(entry, purpose) {
        Some("is passed over, since it leads back to this configuration")
    } else {
        None
    }
}

/// A gateway that followed its own URL would list its tools again under ever longer names.
fn is_our_address(entry: &ServerEntry, purpose: &Purpose) -> bool {
    let Purpose::Serving {
        address: Some(address),
    } = purpose
    else {
        return false;
    };
    let Some((host, port)) = address.rsplit_once(':') else {
        return false;
    };
    let is_at = |host: &&str| entry.target() == Some(&format!("http://{host}:{port}"));
    [host, "localhost", "127.0.0.1", "[::1]"].iter().any(is_at)
}

fn nothing_to_start(path: &str, all: &[ServerEntry], purpose: &Purpose) -> Failure {
    let describe = |entry: &ServerEntry| match why_unused(entry, purpose) {
        Some(reason) => format!("\n  `{}` {reason}", entry.name()),
        None => format!("\n  `{}` has the tools {}*", entry.name(), entry.prefix()),
    };
    let entries: String = all.iter().map(describe).collect();
    match purpose {
        Purpose::One { tool, .. } => Failure::usage(format!(
            "unknown tool `{tool}`: a name starts with the prefix of a server that is in use{entries}"
        )),
        _ => Failure::unavailable(format!("{path} has no server to use{entries}")),
    }
}

/// Bad usage if the file is at fault, and otherwise a source that can't be reached.
pub(super) fn failure(errors: &[ConfigError]) -> Failure {
    let messages: Vec<String> = errors.iter().map(ToString::to_string).collect();
    let is_mistake = |error: &ConfigError| error.kind() == ConfigErrorKind::Invalid;
    if errors.iter().all(is_mistake) {
        Failure::usage(messages.join("\n"))
    } else {
        Failure::unavailable(messages.join("\n"))
    }
}

/// Turns a gateway's state into a source, and tells the operator what has changed.
struct Reporter {
    /// The prefixes of the servers that the command had no need of.
    unstarted: Vec<String>,
    /// Each failure, with its server's name.
    reported: Vec<(String, ConfigError)>,
}

impl Reporter {
    fn source(&mut self, view: View) -> Source {
        let mut source = Source {
            absent: self.unstarted.clone(),
            is_starting: view.is_starting,
            is_edited: view.is_edited,
            is_down: true,
            ..Source::of(view.snapshot)
        };
        let reported = std::mem::take(&mut self.reported);
        for server in view.servers {
            let before = reported
                .iter()
                .find(|(name, _)| *name == server.name)
                .map(|(_, failure)| failure);
            match &server.failure {
                Some(failure) if Some(failure) != before => warn(failure),
                None if before.is_some() => note(format!("server `{}` is up", server.name)),
                _ => {}
            }
            source.is_down &=
                server.failure.is_some() || (!server.is_listed && server.snapshot.tools.is_empty());
            if server.failure.is_some() || !server.is_listed {
                let why = server
                    .failure
                    .as_ref()
                    .map_or("it is still starting", ConfigError::reason);
                source.troubles.push((server.name.clone(), why.to_owned()));
                source.absent.push(server.prefix);
            }
            source.servers.extend(
                server
                    .snapshot
                    .tools
                    .iter()
                    .map(|tool| (tool.name().to_owned(), server.name.clone())),
            );
            self.reported
                .extend(server.failure.map(|failure| (server.name, failure)));
        }
        source
    }
}
