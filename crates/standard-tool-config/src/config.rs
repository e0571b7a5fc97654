use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    ConfigError, Gateway, ServerEntry, read,
    run::{self, Mode},
};

/// An MCP client's configuration.
///
/// Reading one fills in its variables from the environment, and starts and contacts nothing. A
/// mistake in one entry is that entry's [`problem`](ServerEntry::problem), and costs no other.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    file: Option<PathBuf>,
    servers: Vec<ServerEntry>,
}

impl Config {
    /// Reads TOML, or JSON that may have comments and trailing commas. The file is UTF-8, or UTF-16
    /// with a byte-order mark.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let path = path.as_ref();
        let servers = read::file(path).map_err(|error| error.at(path.display()))?;
        let file = path.canonicalize().ok();
        Ok(Self { file, servers })
    }

    /// Like [`from_file`](Self::from_file), as if the text were a file in the current folder.
    pub fn from_text(text: &str) -> Result<Self, ConfigError> {
        let servers = read::text(text)?;
        Ok(Self {
            file: None,
            servers,
        })
    }

    /// Every entry, also those that are switched off or have a problem.
    pub fn servers(&self) -> &[ServerEntry] {
        &self.servers
    }

    /// Keeps the entries that `keep` accepts.
    pub fn filter(mut self, keep: impl FnMut(&ServerEntry) -> bool) -> Self {
        self.servers.retain(keep);
        self
    }

    /// Sets the time for connecting and for each call, in place of what the entries say.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        for server in &mut self.servers {
            if let Ok(plan) = &mut server.plan {
                plan.connect_timeout = Some(timeout);
                plan.call_timeout = Some(timeout);
            }
        }
        self
    }

    /// Lets undeclared fields pass, except in the entries that say `"closed": true`.
    pub fn open(mut self) -> Self {
        for plan in self.servers.iter_mut().flat_map(|server| &mut server.plan) {
            plan.rules.is_closed.get_or_insert(false);
        }
        self
    }

    /// Starts the servers side by side, and lists their tools once. It needs a Tokio runtime.
    ///
    /// Those that can't be used are among the gateway's [`failures`](Gateway::failures).
    pub async fn connect(self) -> Gateway {
        run::start(self.servers, self.file, Mode::Once).await
    }

    /// Like [`connect`](Self::connect), and from then on restarts or reconnects each server, and
    /// follows the changes of its list.
    ///
    /// It waits 8 seconds at most. A server that takes longer, or is down, joins when it can.
    pub async fn follow(self) -> Gateway {
        run::start(self.servers, self.file, Mode::Following).await
    }
}
