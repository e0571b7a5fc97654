//! The servers of a gateway, as its MCP server sees them.

mod merged;
mod owners;
mod single;

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::join_all;
use standard_tool::{BoxFuture, Context};
use tokio::{
    sync::{broadcast, watch},
    time::{Instant, timeout_at},
};

use super::{
    Client, ClientBuilder, ClientError, ClientErrorKind,
    hub::{Audience, Role},
    source::{Settings, Source},
};
use crate::rpc::{
    self, Object, Reply, lock,
    protocol::Introduction,
    relay::{Downstream, Notification, Proxy, Upstream},
};

/// How long the first list waits for slow servers. Codex gives up on us after 10 seconds.
const PATIENCE: Duration = Duration::from_secs(8);

/// How long a later list waits for one of several servers.
const LATER_PATIENCE: Duration = Duration::from_secs(2);

/// Clones share the servers.
#[derive(Clone)]
pub struct Front(Arc<Servers>);

struct Servers {
    audience: Arc<Audience>,
    members: Mutex<Arc<[Member]>>,
    /// The clashes that have been reported.
    clashes: Mutex<std::collections::HashSet<String>>,
}

/// One server of a gateway.
#[derive(Clone, Debug)]
pub struct Member {
    /// What its entry is called.
    pub name: String,
    /// What stands before the names of its tools and prompts.
    pub prefix: String,
    /// An OpenAPI document has none, and neither has an entry with a mistake.
    pub client: Option<Client>,
    /// Whether its entry has a mistake.
    pub is_unusable: bool,
}

impl Member {
    fn source(&self) -> Option<&Arc<Source>> {
        Some(&self.client.as_ref()?.source)
    }
}

impl Front {
    /// It has no servers yet.
    pub fn new(role: Role) -> Self {
        Self(Arc::new(Servers {
            audience: Audience::new(role),
            members: Mutex::default(),
            clashes: Mutex::default(),
        }))
    }

    /// A client that does nothing until it is a member, and the front has been started.
    pub fn client(
        &self,
        builder: ClientBuilder,
        settings: Settings,
    ) -> Result<Client, ClientError> {
        Source::new(builder, settings, self.0.audience.clone()).map(Client::new)
    }

    /// Replaces the members, and starts the new ones if the others have been started.
    pub fn set_members(&self, members: Vec<Member>) {
        let (audience, mut current) = (&self.0.audience, lock(&self.0.members));
        if audience.opened.get().is_some() {
            let is_known = |source: &&Arc<Source>| {
                current
                    .iter()
                    .filter_map(Member::source)
                    .any(|it| Arc::ptr_eq(it, source))
            };
            members
                .iter()
                .filter_map(Member::source)
                .filter(|it| !is_known(it))
                .for_each(start);
            rpc::protocol::CHANGES[1..]
                .iter()
                .for_each(|(.., method)| audience.notify(method, Object::default()));
        }
        *current = members.into();
        audience.changes.send_replace(());
    }

    /// Starts the servers for no client in particular, unless one has spoken, and waits for their
    /// first lists. If it follows them, it waits 8 seconds at most.
    pub async fn start(&self) {
        let servers = &self.0;
        if servers.audience.opened.get().is_some() {
            return;
        }
        servers.open(None);
        match servers.audience.role {
            Role::Once => drop(join_all(servers.sources().iter().map(Source::update)).await),
            _ => drop(tokio::time::timeout(PATIENCE, servers.settle()).await),
        }
    }

    /// Whether servers that have not answered yet are still waited for.
    pub fn is_starting(&self) -> bool {
        self.0
            .audience
            .opened
            .get()
            .is_none_or(|(at, _)| at.elapsed() < PATIENCE)
    }

    /// Marked whenever the members change, or the list or the failure of one.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.audience.changes.subscribe()
    }

    /// The members' advice on using their tools.
    pub fn instructions(&self) -> Option<String> {
        match self.0.single() {
            Some(source) => Client::new(source).instructions(),
            None => merged::advice(&self.0.members()),
        }
    }

    /// For `Server::proxy`.
    pub fn proxy(&self) -> Proxy {
        Proxy(self.0.clone())
    }
}

fn start(source: &Arc<Source>) {
    if !source.is_lazy || lock(&source.state).listing.is_none() {
        source.hub.mark_stale();
    }
    if source.role() != Role::Once {
        source.follow();
    }
}

impl Servers {
    fn members(&self) -> Arc<[Member]> {
        lock(&self.members).clone()
    }

    fn sources(&self) -> Vec<Arc<Source>> {
        self.members()
            .iter()
            .filter_map(Member::source)
            .cloned()
            .collect()
    }

    fn single(&self) -> Option<Arc<Source>> {
        self.sources()
            .pop()
            .filter(|_| self.audience.role == Role::Single)
    }

    /// Until when one of several servers is waited for.
    fn deadline(&self, source: &Source) -> Instant {
        let (now, is_running) = (Instant::now(), source.current().is_some());
        let first = self
            .audience
            .opened
            .get()
            .map_or(now, |(at, _)| *at + PATIENCE);
        if is_running {
            first.max(now + LATER_PATIENCE)
        } else {
            first
        }
    }

    async fn settle_one(&self, source: &Arc<Source>) {
        let (is_cached, failure) = {
            let state = lock(&source.state);
            (
                state.listing.is_some() && !state.is_confirmed,
                state.failure.as_ref().map(ClientError::kind),
            )
        };
        // One that is down is tried again in its own time, unless the user may have signed in meanwhile.
        let deadline = match failure {
            Some(ClientErrorKind::Denied) => Instant::now() + PATIENCE,
            Some(_) => return,
            None if is_cached => return,
            None if self.audience.role == Role::Single => return drop(source.update().await),
            None => self.deadline(source),
        };
        _ = timeout_at(deadline, source.update()).await;
    }
}

impl Upstream for Servers {
    fn open(&self, client: Option<Downstream>) {
        let members = lock(&self.members);
        if self.audience.opened.set((Instant::now(), client)).is_ok() {
            members.iter().filter_map(Member::source).for_each(start);
            let (changes, sources) = (
                self.audience.changes.clone(),
                Vec::from_iter(
                    members
                        .iter()
                        .filter_map(Member::source)
                        .map(Arc::downgrade),
                ),
            );
            // A server that is still starting by then counts as failing.
            tokio::spawn(async move {
                tokio::time::sleep(PATIENCE).await;
                if sources
                    .iter()
                    .filter_map(std::sync::Weak::upgrade)
                    .any(|source| !lock(&source.state).is_confirmed)
                {
                    changes.send_replace(());
                }
            });
        }
    }

    fn introduce(&self, own: Introduction) -> BoxFuture<'_, Introduction> {
        Box::pin(async move {
            let mut introduction = match self.single() {
                Some(source) => single::introduce(&source, own).await,
                None => self.introduce_all(own).await,
            };
            if introduction.version.is_older() {
                rpc::protocol::for_older(&mut introduction.fields);
                if self.audience.client().is_none() && introduction.offers("resources", "subscribe")
                {
                    introduction.fields.edit("capabilities", |all| {
                        all.set(
                            "resources",
                            &all.object("resources").with("subscribe", &false),
                        )
                    });
                }
            }
            introduction
        })
    }

    fn settle(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            drop(join_all(self.sources().iter().map(|source| self.settle_one(source))).await)
        })
    }

    fn list_fields(&self) -> Object {
        self.single()
            .map(|source| lock(&source.state).list_fields.clone())
            .unwrap_or_default()
    }

    fn forward<'a>(
        &'a self,
        method: &'a str,
        params: Object,
        context: &'a Context,
    ) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            match self.single() {
                Some(source) => single::forward(&source, method, params, context).await,
                None => self.route(method, params, context).await,
            }
        })
    }

    fn notify(&self, method: &str, params: &Object) {
        if self.audience.role == Role::Single || method == "notifications/roots/list_changed" {
            let links = self
                .sources()
                .into_iter()
                .filter_map(|source| source.current());
            links
                .filter(|link| link.version().is_older())
                .for_each(|link| link.send_later(rpc::request(None, method, params)));
        }
    }

    fn listen(&self) -> broadcast::Receiver<Notification> {
        self.audience.notifications.subscribe()
    }
}

impl fmt::Debug for Front {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.0.members().iter().map(|it| &it.name))
            .finish()
    }
}
