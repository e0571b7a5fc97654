//! The notifications that belong to no call: changed lists, and updates of resources.

use std::{collections::HashSet, future::pending, sync::Arc};

use standard_tool::Context;
use tokio::sync::{broadcast, broadcast::error::RecvError, watch};

use super::{
    handler::{self, Incoming},
    shared::Shared,
};
use crate::rpc::{
    Object, Reply,
    protocol::{self, CHANGES, SERVER_INFO, SUBSCRIPTION, Version},
    relay::{Notification, Upstream},
};

/// What happens from its making on.
pub(super) struct Changes {
    tools: Option<watch::Receiver<()>>,
    upstream: Option<broadcast::Receiver<Notification>>,
}

impl Changes {
    pub(super) fn new(shared: &Shared) -> Self {
        Self {
            tools: shared.current.changes(),
            upstream: shared.upstream.as_ref().map(|it| it.listen()),
        }
    }

    /// `None` once the tools can no longer change.
    pub(super) async fn next(&mut self) -> Option<Notification> {
        let from_upstream = async {
            while let Some(upstream) = &mut self.upstream {
                match upstream.recv().await {
                    Ok(notification) => return notification,
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => break,
                }
            }
            pending().await
        };
        let Some(tools) = &mut self.tools else {
            return Some(from_upstream.await);
        };
        tokio::select! {
            changed = tools.changed() => changed.ok().map(|()| Arc::new((CHANGES[0].2.to_owned(), Object::default()))),
            notification = from_upstream => Some(notification),
        }
    }
}

/// `subscriptions/listen`, by which a client of 2026-07-28 chooses among them.
pub(super) async fn listen(shared: &Shared, mut request: Incoming) -> Reply {
    let mut changes = Changes::new(shared);
    if changes.tools.is_none() && changes.upstream.is_none() {
        return Reply::unknown_method(&request.method);
    }
    let context = match handler::context(shared, &mut request).await {
        Ok(context) => context,
        Err(refusal) => return refusal,
    };
    let server = handler::introduction(shared, Version::NEW).await;
    let wanted = request.params.object("notifications");
    let (mut accepted, mut methods) = (Object::default(), Vec::new());
    for (capability, key, method) in CHANGES {
        if wanted.read(key) == Some(true) && server.offers(capability, "listChanged") {
            accepted.set(key, &true);
            methods.push(method);
        }
    }
    let upstream = shared
        .upstream
        .clone()
        .filter(|_| server.offers("resources", "subscribe"));
    let mut resources = Subscriptions {
        upstream,
        uris: Vec::new(),
        context,
    };
    for uri in wanted
        .read::<Vec<String>>("resourceSubscriptions")
        .unwrap_or_default()
    {
        resources.add(uri).await;
    }
    if !resources.uris.is_empty() {
        accepted.set("resourceSubscriptions", &resources.uris);
    }
    let uris: HashSet<&String> = resources.uris.iter().collect();
    let tagged = |mut params: Object| {
        params.edit("_meta", |meta| meta.set(SUBSCRIPTION, &request.id));
        params
    };
    let acknowledgement = tagged(Object::default().with("notifications", &accepted));
    request
        .caller
        .notify("notifications/subscriptions/acknowledged", &acknowledgement);
    while let Some(Some(notification)) = shared.stopping.run_until_cancelled(changes.next()).await {
        let (method, params) = &*notification;
        let is_update = method == "notifications/resources/updated"
            && params.text("uri").is_some_and(|uri| uris.contains(&uri));
        if is_update || methods.contains(&method.as_str()) {
            request.caller.notify(method, &tagged(params.clone()));
        }
    }
    let mut last = tagged(Object::default());
    last.edit("_meta", |meta| {
        meta.set(SERVER_INFO, &server.fields.get("serverInfo"))
    });
    protocol::complete(last, &request.method, Version::NEW)
}

/// Resources that are subscribed to for as long as this lives.
struct Subscriptions {
    upstream: Option<Arc<dyn Upstream>>,
    uris: Vec<String>,
    context: Context,
}

impl Subscriptions {
    async fn add(&mut self, uri: String) {
        let params = Object::default().with("uri", &uri);
        if let Some(upstream) = &self.upstream
            && let Reply::Result(_) = upstream
                .forward("resources/subscribe", params, &self.context)
                .await
        {
            self.uris.push(uri);
        }
    }
}

impl Drop for Subscriptions {
    fn drop(&mut self) {
        let (uris, context) = (std::mem::take(&mut self.uris), self.context.clone());
        if let (Some(upstream), Ok(runtime)) =
            (self.upstream.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move {
                for uri in uris {
                    upstream
                        .forward(
                            "resources/unsubscribe",
                            Object::default().with("uri", &uri),
                            &context,
                        )
                        .await;
                }
            });
        }
    }
}
