//! Every server's tools as one set.

use std::{collections::HashMap, fmt, path::PathBuf, sync::Arc, time::Duration};

use standard_tool::{BoxFuture, Skipped, Tool, ToolSet};
use standard_tool_mcp::RawList;
use tokio::sync::watch;

use super::{
    environment::Environment,
    member::{Member, Mode, Status},
};
use crate::{ConfigError, ServerEntry};

/// How long `follow` waits for slow servers. Codex gives up on us after 10 seconds.
const PATIENCE: Duration = Duration::from_secs(8);

/// The servers of a [`Config`](crate::Config), connected.
///
/// Clones share the connections, and so do the tools. A server ends on
/// [`shutdown`](Self::shutdown), or when the last clone and the last of its tools are dropped.
#[derive(Clone)]
pub struct Gateway {
    servers: watch::Receiver<Vec<Server>>,
    /// Each member holds a receiver until it has ended.
    stop: Arc<watch::Sender<bool>>,
}

struct Server {
    name: String,
    prefix: String,
    /// None until the first attempt has ended.
    status: Option<Status>,
}

/// Boxed, so that it is compiled here and not again in each program that awaits it.
pub(crate) fn start(
    entries: Vec<ServerEntry>,
    file: Option<PathBuf>,
    mode: Mode,
) -> BoxFuture<'static, Gateway> {
    Box::pin(start_members(entries, file, mode))
}

async fn start_members(
    mut entries: Vec<ServerEntry>,
    file: Option<PathBuf>,
    mode: Mode,
) -> Gateway {
    entries.retain(|entry| entry.is_enabled && !entry.is_gateway);
    let servers = entries.iter().map(|entry| Server {
        name: entry.name.clone(),
        prefix: entry.prefix.clone(),
        status: None,
    });
    let (reports, mut servers) = watch::channel(Vec::from_iter(servers));
    let stop = watch::Sender::new(false);
    let environment = Environment::for_servers_of(file.as_deref());
    for (index, entry) in entries.into_iter().enumerate() {
        let reports = reports.clone();
        let report = move |mut status: Status| {
            status.failure = status.failure.map(|failure| failure.about(&entry.name));
            reports.send_modify(|servers| servers[index].status = Some(status));
        };
        match entry.plan.and_then(|plan| Ok((plan, environment.clone()?))) {
            Ok((plan, environment)) => {
                let member = Member::new(plan, entry.prefix, environment);
                tokio::spawn(member.run(mode, report, stop.subscribe()));
            }
            Err(problem) => report(Status::failed(problem)),
        }
    }
    drop(reports);

    let tried = servers.wait_for(|servers| servers.iter().all(|server| server.status.is_some()));
    let tried = async { drop(tried.await) };
    match mode {
        Mode::Once => tried.await,
        Mode::Following => drop(tokio::time::timeout(PATIENCE, tried).await),
    }
    let stop = Arc::new(stop);
    Gateway { servers, stop }
}

impl Gateway {
    /// The tools of every server, reshaped as its entry says, in the entries' order.
    ///
    /// A followed server that is down keeps its last tools, whose calls fail as unavailable.
    pub fn tools(&self) -> ToolSet {
        let servers = self.servers.borrow();
        let owners = owners(&servers);
        let tools = servers.iter().flat_map(Server::tools);
        let distinct = tools.filter(|tool| owners[tool.name()].len() == 1);
        ToolSet::from_tools(distinct.cloned()).unwrap_or_default()
    }

    /// The tools that are left out: one that can't be read, one that has lost a pinned field, and
    /// both of two that would have the same name.
    pub fn skipped(&self) -> Vec<Skipped> {
        let servers = self.servers.borrow();
        let owners = owners(&servers);
        let mut skipped = Vec::new();
        for server in servers.iter() {
            skipped.extend(
                server
                    .status
                    .iter()
                    .flat_map(|status| &status.list.skipped)
                    .cloned(),
            );
            for tool in server.tools() {
                if let [first, others @ ..] = &owners[tool.name()][..]
                    && *first == server.name
                    && !others.is_empty()
                {
                    let reason = format!(
                        "the servers `{first}` and `{}` each have a tool of this name; give one another `prefix`",
                        others.join("` and `")
                    );
                    skipped.push(Skipped::new(tool.name(), reason));
                }
            }
        }
        skipped
    }

    /// Each server's list as it wrote it. Not part of the public API.
    #[doc(hidden)]
    pub fn raw_lists(&self) -> Vec<RawList> {
        let prefixed = |server: &Server| {
            let mut list = server.status.as_ref()?.raw.clone();
            list.add_prefix(&server.prefix);
            Some(list)
        };
        self.servers.borrow().iter().filter_map(prefixed).collect()
    }

    /// One error for each server that can't be used just now.
    pub fn failures(&self) -> Vec<ConfigError> {
        let failure = |server: &Server| match &server.status {
            Some(status) => status.failure.clone(),
            None => Some(ConfigError::unavailable("it is still starting").about(&server.name)),
        };
        self.servers.borrow().iter().filter_map(failure).collect()
    }

    /// The servers' advice on using their tools, each under its server's name.
    pub fn instructions(&self) -> Option<String> {
        let section = |server: &Server| {
            let advice = server.status.as_ref()?.instructions.as_ref()?;
            let Server { name, prefix, .. } = server;
            Some(format!(
                "# {name} (the tools `{prefix}*`)\n\n{}",
                advice.trim()
            ))
        };
        let sections: Vec<String> = self.servers.borrow().iter().filter_map(section).collect();
        (!sections.is_empty()).then(|| sections.join("\n\n"))
    }

    /// Waits until the tools, the skipped ones or the failures have changed since this handle last
    /// waited. It gives false once nothing more can change, and is safe to cancel.
    pub async fn changed(&mut self) -> bool {
        self.servers.changed().await.is_ok()
    }

    /// Ends every server, side by side. Later calls of an MCP server's tools fail as unavailable.
    pub async fn shutdown(&self) {
        self.stop.send_replace(true);
        self.stop.closed().await;
    }
}

impl Server {
    fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.status.iter().flat_map(|status| &status.list.tools)
    }
}

/// The servers that have a tool of each name.
fn owners(servers: &[Server]) -> HashMap<&str, Vec<&str>> {
    let mut owners: HashMap<&str, Vec<&str>> = HashMap::new();
    for server in servers {
        for tool in server.tools() {
            owners.entry(tool.name()).or_default().push(&server.name);
        }
    }
    owners
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers = self.servers.borrow();
        f.write_str("Gateway ")?;
        f.debug_list()
            .entries(servers.iter().map(|server| &server.name))
            .finish()
    }
}
