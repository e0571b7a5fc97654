//! `--config` and `--server`.

use standard_tool_commands::{
    __private::{
        Purpose, is_open, lacking, log_to_stderr, note, purpose, read_from, updates, warn,
    },
    Failure, Flags, Source,
};
use standard_tool_config::{Config, ConfigError, ConfigErrorKind, Gateway, ServerEntry};

use crate::mcp;

/// The file's entries, or those that `--server` names.
pub(crate) fn read(path: &str, flags: &Flags) -> Result<Config, Failure> {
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

pub(crate) async fn load(path: &str, flags: &Flags) -> Result<Source, Failure> {
    if flags.is_set("header") {
        return Err(Failure::usage(
            "--header would reach every server; put it in the `headers` of one entry",
        ));
    }
    log_to_stderr();
    let mut config = read(path, flags)?;
    if let Some(timeout) = mcp::timeout(flags)? {
        config = config.timeout(timeout);
    }
    if is_open(flags) {
        config = config.open();
    }
    let purpose = purpose(flags);
    let is_needed = |entry: &ServerEntry| match purpose {
        Purpose::One { tool, has_guards } => *has_guards || tool.starts_with(entry.prefix()),
        _ => true,
    };
    let all = config.servers().to_vec();
    let config = config.filter(|entry| is_needed(entry) && why_unused(entry, purpose).is_none());
    if config.servers().is_empty() {
        return Err(nothing_to_start(path, &all, purpose));
    }
    for entry in all.iter().filter(|entry| is_needed(entry)) {
        // A switch that is off is worth a word only to someone who asked for that server.
        if let Some(reason) = why_unused(entry, purpose)
            && (entry.is_enabled() || flags.is_set("server"))
        {
            note(format!("server `{}` {reason}", entry.name()));
        }
    }

    let unstarted = all.iter().filter(|entry| !is_needed(entry));
    let mut view = View {
        started: config.servers().to_vec(),
        unstarted: unstarted.map(|entry| entry.prefix().to_owned()).collect(),
        reported: Vec::new(),
    };
    let gateway = match purpose {
        Purpose::Serving { .. } => config.follow().await,
        _ => config.connect().await,
    };
    if view.is_hopeless(&gateway, purpose) {
        let failure = failure(&gateway.failures());
        gateway.shutdown().await;
        return Err(failure);
    }
    let mut source = view.current(&gateway);
    if let Purpose::Serving { .. } = purpose {
        let (mut gateway, updates) = (gateway.clone(), updates(&mut source));
        tokio::spawn(async move {
            while gateway.changed().await && updates.send(view.current(&gateway)).await.is_ok() {}
        });
    }
    Ok(source.on_exit(async move { gateway.shutdown().await }))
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
fn failure(errors: &[ConfigError]) -> Failure {
    let messages: Vec<String> = errors.iter().map(ToString::to_string).collect();
    let is_mistake = |error: &ConfigError| error.kind() == ConfigErrorKind::Invalid;
    if errors.iter().all(is_mistake) {
        Failure::usage(messages.join("\n"))
    } else {
        Failure::unavailable(messages.join("\n"))
    }
}

/// Turns a gateway's state into a source, and tells the operator what has changed.
struct View {
    started: Vec<ServerEntry>,
    /// The prefixes of the servers that the command had no need of.
    unstarted: Vec<String>,
    reported: Vec<ConfigError>,
}

impl View {
    /// Whether the command has nothing to work with, and nothing to wait for.
    fn is_hopeless(&self, gateway: &Gateway, purpose: &Purpose) -> bool {
        let failures = gateway.failures();
        let is_down = failures.len() == self.started.len();
        match purpose {
            Purpose::All => is_down,
            Purpose::One { tool, .. } => {
                !failures.is_empty() && gateway.tools().get(tool).is_none()
            }
            Purpose::Serving { .. } => {
                let may_recover = |entry: &ServerEntry| {
                    entry.problem().is_none()
                        && failure_of(entry, &failures).map(ConfigError::kind)
                            != Some(ConfigErrorKind::Invalid)
                };
                !self.started.iter().any(may_recover)
            }
        }
    }

    fn current(&mut self, gateway: &Gateway) -> Source {
        // Read first: a server without a failure has its tools among those that are read next.
        let failures = gateway.failures();
        let mut source = Source::new(gateway.tools());
        if let Some(instructions) = gateway.instructions() {
            source = source.instructions(instructions);
        }
        for list in gateway.raw_lists() {
            source = read_from(source, list);
        }
        for tool in gateway.skipped() {
            source = source.skipped(tool.name(), tool.reason());
        }

        let mut absent = self.unstarted.clone();
        for entry in &self.started {
            let (before, now) = (
                failure_of(entry, &self.reported),
                failure_of(entry, &failures),
            );
            match now {
                Some(failure) if now != before => warn(failure),
                None if before.is_some() => note(format!("server `{}` is up", entry.name())),
                _ => {}
            }
            if now.is_some() {
                absent.push(entry.prefix().to_owned());
            }
        }
        let is_down = failures.len() == self.started.len();
        self.reported = failures;
        lacking(source, absent, is_down)
    }
}

fn failure_of<'a>(entry: &ServerEntry, failures: &'a [ConfigError]) -> Option<&'a ConfigError> {
    failures
        .iter()
        .find(|failure| failure.server() == Some(entry.name()))
}
