//! Hearing the notifications that belong to no request.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::{sync::Mutex, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use super::link::{Link, Options};
use crate::rpc::{Object, protocol::CHANGES, raw};

/// How long a listing waits to be sure that it will hear of the next change.
const ACKNOWLEDGEMENT: Duration = Duration::from_secs(2);

/// What is being listened for, and the task that listens.
#[derive(Default)]
pub(super) struct Subscription(Mutex<Option<(String, AbortOnDropHandle<Option<()>>)>>);

impl Link {
    /// Listens for changes to the lists and to these resources, unless that is being done.
    pub(super) async fn subscribe(self: &Arc<Self>, resources: &[String]) {
        let filter = self.filter(resources);
        let wanted = raw(&filter).get().to_owned();
        let mut current = self.subscription.0.lock().await;
        if current
            .as_ref()
            .is_some_and(|(heard, task)| *heard == wanted && !task.is_finished())
        {
            return;
        }
        let (link, acknowledged) = (self.clone(), pin!(self.routes.acknowledged.notified()));
        let (task, patience) = match &self.transport {
            #[cfg(feature = "http-client")]
            // Some servers send the head of that stream only with its first event.
            super::link::Transport::Http(_) if self.version().is_older() => {
                (self.spawn(super::http::listen(link)), ACKNOWLEDGEMENT / 10)
            }
            _ if filter.is_empty() => return *current = None,
            _ => (self.spawn(listen(link, filter)), ACKNOWLEDGEMENT),
        };
        let mut task = AbortOnDropHandle::new(task);
        _ = timeout(patience, async {
            tokio::select! { () = acknowledged => {}, _ = &mut task => {} }
        })
        .await;
        *current = Some((wanted, task));
    }

    /// An older server tells of changes unasked.
    fn filter(&self, resources: &[String]) -> Object {
        let mut filter = Object::default();
        let Some(server) = self.introduction.get().filter(|it| !it.version.is_older()) else {
            return filter;
        };
        for (capability, key, _) in CHANGES {
            if server.offers(capability, "listChanged")
                && (capability == "tools" || self.hub.audience.is_proxied())
            {
                filter.set(key, &true);
            }
        }
        if !resources.is_empty() {
            filter.set("resourceSubscriptions", resources);
        }
        filter
    }
}

async fn listen(link: Arc<Link>, filter: Object) {
    let mut params = Object::default().with("notifications", &filter);
    _ = link
        .request("subscriptions/listen", &mut params, &Options::default())
        .await;
    // From now on a change may go unnoticed. The next listing subscribes again.
    link.hub.mark_stale();
}
