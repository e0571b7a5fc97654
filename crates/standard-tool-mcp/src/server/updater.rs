//! A set that changes while it is served.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use standard_tool::ToolSet;
use tokio::sync::watch;

use super::{ServerError, catalog::Catalog};

/// Replaces the tools of a server, from [`Server::updater`](crate::Server::updater). Clones serve the same server.
///
/// ```no_run
/// # async fn gateway(upstream: standard_tool_mcp::ClientBuilder) -> Result<(), standard_tool::BoxError> {
/// let mut client = upstream.follow().await?;
/// let server = standard_tool_mcp::Server::new(client.tools());
/// let updater = server.updater();
/// tokio::spawn(async move {
///     while client.changed().await && updater.replace(client.tools()).is_ok() {}
/// });
/// server.serve_stdio().await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Updater {
    current: Arc<Current>,
    /// Marks a change of what clients see. Their subscriptions end when the last clone drops it.
    changes: Arc<watch::Sender<()>>,
}

/// The tools that are served now.
#[derive(Default)]
pub(super) struct Current(Mutex<State>);

#[derive(Default)]
struct State {
    /// None until the server starts, or its tools are replaced.
    catalog: Option<Arc<Catalog>>,
    changes: Weak<watch::Sender<()>>,
    /// A gateway starts without tools, and a client that has not listed them has nothing to be told.
    is_unlisted: bool,
}

impl Current {
    pub(super) fn start_with(&self, tools: ToolSet, is_gateway: bool) -> Result<(), ServerError> {
        self.state().is_unlisted = is_gateway && tools.is_empty();
        let catalog = Arc::new(Catalog::new(tools)?);
        self.state().catalog.get_or_insert(catalog);
        Ok(())
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        self.state().catalog.clone().unwrap_or_default()
    }

    pub(super) fn mark_listed(&self) {
        self.state().is_unlisted = false;
    }

    /// None if the tools can't change.
    pub(super) fn changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.state().changes.upgrade()?.subscribe())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Updater {
    pub(super) fn new(current: &Arc<Current>) -> Self {
        let mut state = current.state();
        let changes = state.changes.upgrade().unwrap_or_default();
        state.changes = Arc::downgrade(&changes);
        Self {
            current: current.clone(),
            changes,
        }
    }

    /// Serves these tools from now on, and tells the clients that can be told if their list has changed.
    ///
    /// Running calls finish with the tool that they began with. If a tool can't be described, the old set stays.
    pub fn replace(&self, tools: ToolSet) -> Result<(), ServerError> {
        let new = Arc::new(Catalog::new(tools)?);
        let mut state = self.current.state();
        let (old, is_unlisted) = (state.catalog.replace(new.clone()), state.is_unlisted);
        state.is_unlisted &= new.tools.is_empty();
        if !is_unlisted && old.is_none_or(|old| !old.looks_like(&new)) {
            self.changes.send_replace(());
        }
        Ok(())
    }
}

impl fmt::Debug for Updater {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Updater").finish_non_exhaustive()
    }
}
