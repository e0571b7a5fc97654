//! Every server's tools as one set.

use std::{
    collections::HashMap,
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use futures_util::future::join_all;
use standard_tool::{Skipped, ToolSet};
use standard_tool_mcp::{
    __private::{self as mcp, Front, Role, Settings, Snapshot},
    Client, Proxy,
};
use tokio::sync::watch;

use super::{
    cache,
    environment::Environment,
    member::{Member, ServerState},
};
use crate::{Config, ConfigError, ServerEntry, plan::Plan};

/// The calls that an MCP server of ours runs at once, which its servers share out.
const CALL_SLOTS: usize = 1024;

/// The servers of a [`Config`].
///
/// Clones share the connections, and so do the tools. A server ends on
/// [`shutdown`](Self::shutdown), or when the last clone and the last of its tools are dropped.
#[derive(Clone)]
pub struct Gateway {
    role: Role,
    front: Front,
    members: Arc<Mutex<Vec<Member>>>,
    is_edited: Arc<AtomicBool>,
    /// Whether nothing more can change.
    is_final: watch::Sender<bool>,
    seen: watch::Receiver<()>,
}

/// All of a gateway's state at one moment. Not part of the public API.
#[derive(Debug)]
pub struct View {
    /// The merged tools.
    pub snapshot: Snapshot,
    /// Each server's own.
    pub servers: Vec<ServerState>,
    /// Whether servers that have not answered yet are still waited for.
    pub is_starting: bool,
    /// Whether the entries have changed since the start.
    pub is_edited: bool,
}

impl Gateway {
    pub(crate) fn new(config: Config, role: Role) -> Self {
        let front = Front::new(role);
        let mut gateway = Self {
            role,
            seen: front.changes(),
            front,
            members: Arc::default(),
            is_edited: Arc::default(),
            is_final: watch::Sender::new(role == Role::Once),
        };
        gateway.reload(config);
        gateway.is_edited.store(false, Relaxed);
        gateway.seen.mark_unchanged();
        gateway
    }

    /// Serves these entries from now on. A server whose entry is unchanged keeps running, and the others are stopped
    /// or started. It needs a Tokio runtime.
    pub fn reload(&self, config: Config) {
        if *self.is_final.borrow() && !self.members().is_empty() {
            return;
        }
        let environment = match config.servers.iter().all(|entry| entry.is_from_file) {
            true => Environment::for_servers_of(config.file.as_deref()),
            false => Ok(Environment::Inherited),
        };
        let mut entries = config.servers;
        entries.retain(|entry| entry.is_enabled && !entry.is_gateway);
        let (mut members, share) = (self.members(), CALL_SLOTS / entries.len().max(1));
        let (mut old, mut has_new) = (std::mem::take(&mut *members), false);
        let identity = |entry: &ServerEntry| {
            (
                entry.name.clone(),
                entry.prefix.clone(),
                entry.plan.as_ref().map(Plan::digest).map_err(Clone::clone),
            )
        };
        for mut entry in entries {
            if let (true, Ok(plan)) = (entry.is_from_file, &mut entry.plan) {
                plan.rules.is_closed.get_or_insert(true);
            }
            let wanted = identity(&entry);
            if let Some(index) = old.iter().position(|member| {
                member.entry.name == entry.name && identity(&member.entry) == wanted
            }) {
                members.push(old.swap_remove(index));
                continue;
            }
            has_new = true;
            let is_merged = self.role == Role::Merged;
            let settings = Settings {
                name: entry.is_from_file.then(|| entry.name.clone()),
                call_limit: is_merged.then_some(share),
                cache: wanted
                    .2
                    .ok()
                    .filter(|_| is_merged)
                    .and_then(|digest| cache::open(&digest)),
                is_lazy: config.is_lazy && is_merged,
                ..Settings::default()
            };
            members.push(Member::new(
                entry,
                &self.front,
                environment.as_ref(),
                settings,
            ));
        }
        if !has_new && old.is_empty() {
            return;
        }
        self.is_edited.store(true, Relaxed);
        for client in old.iter().filter_map(|member| member.client().cloned()) {
            tokio::spawn(async move { client.retire().await });
        }
        let describe = |member: &Member| mcp::Member {
            name: member.entry.name.clone(),
            prefix: member.entry.prefix.clone(),
            client: member.client().cloned(),
            is_unusable: member.is_unusable(),
        };
        self.front
            .set_members(members.iter().map(describe).collect());
    }

    /// Starts the servers unless a client's first message has, and waits for their lists as
    /// [`follow`](Config::follow) does.
    pub async fn start(&self) {
        self.front.start().await;
    }

    /// For [`Server::proxy`](https://docs.rs/standard-tool-mcp), which then passes on all that is not about tools.
    pub fn proxy(&self) -> Proxy {
        self.front.proxy()
    }

    /// The tools of every server, reshaped as its entry says, in the entries' order.
    ///
    /// A followed server that is down keeps its last tools, whose calls fail as unavailable.
    pub fn tools(&self) -> ToolSet {
        self.view().snapshot.tools
    }

    /// The tools that are left out: one that can't be read, one that has lost a pinned field, and
    /// both of two that would have the same name.
    pub fn skipped(&self) -> Vec<Skipped> {
        self.view().snapshot.skipped
    }

    /// One error for each server that can't be used just now.
    pub fn failures(&self) -> Vec<ConfigError> {
        self.view()
            .servers
            .into_iter()
            .filter_map(|server| server.failure)
            .collect()
    }

    /// The servers' advice on using their tools, each under its server's name.
    pub fn instructions(&self) -> Option<String> {
        self.front.instructions()
    }

    /// Not part of the public API.
    #[doc(hidden)]
    pub fn view(&self) -> View {
        let is_starting = self.front.is_starting();
        let servers: Vec<_> = self
            .members()
            .iter_mut()
            .map(|member| member.state(is_starting))
            .collect();
        let is_starting = is_starting
            && servers
                .iter()
                .any(|server| !server.is_listed && server.failure.is_none());
        View {
            snapshot: merge(&servers),
            servers,
            is_starting,
            is_edited: self.is_edited.load(Relaxed),
        }
    }

    /// Waits until the tools, the skipped ones or the failures have changed since this handle last
    /// waited. It gives false once nothing more can change, and is safe to cancel.
    pub async fn changed(&mut self) -> bool {
        let mut is_final = self.is_final.subscribe();
        tokio::select! {
            biased;
            _ = is_final.wait_for(|is_final| *is_final) => false,
            changed = self.seen.changed() => changed.is_ok(),
        }
    }

    /// Ends every server, side by side. Later calls of an MCP server's tools fail as unavailable.
    pub async fn shutdown(&self) {
        self.is_final.send_replace(true);
        let clients: Vec<Client> = self
            .members()
            .iter()
            .filter_map(Member::client)
            .cloned()
            .collect();
        join_all(clients.iter().map(Client::shutdown)).await;
    }

    pub(crate) async fn started(mut self) -> Self {
        // Boxed, so that it is compiled here and not again in each program that awaits it.
        let starting: standard_tool::BoxFuture<'_, ()> = Box::pin(self.start());
        starting.await;
        self.seen.mark_unchanged();
        // The first list is the one that the rules are checked against.
        self.view();
        self
    }

    fn members(&self) -> MutexGuard<'_, Vec<Member>> {
        self.members.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn merge(servers: &[ServerState]) -> Snapshot {
    let mut owners: HashMap<&str, Vec<&str>> = HashMap::new();
    for server in servers {
        for tool in &server.snapshot.tools {
            owners.entry(tool.name()).or_default().push(&server.name);
        }
    }
    let (mut merged, mut distinct) = (Snapshot::default(), Vec::new());
    for ServerState { name, snapshot, .. } in servers {
        merged.skipped.extend_from_slice(&snapshot.skipped);
        merged.raw.extend_from_slice(&snapshot.raw);
        for tool in &snapshot.tools {
            match &owners[tool.name()][..] {
                [_] => distinct.push(tool.clone()),
                all if all[0] == name => {
                    let reason = format!(
                        "the servers `{}` each have a tool of this name; give one another `prefix`",
                        all.join("` and `")
                    );
                    merged.skipped.push(Skipped::new(tool.name(), reason));
                }
                _ => {}
            }
        }
    }
    Snapshot {
        tools: ToolSet::from_tools(distinct).unwrap_or_default(),
        ..merged
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gateway {:?}", self.front)
    }
}
