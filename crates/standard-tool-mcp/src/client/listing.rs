//! A server's tools as it wrote them, and keeping that current.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use standard_tool::BoxFuture;
use tokio::time::{Instant, sleep_until};

use super::{
    ClientError, ClientErrorKind,
    hub::{Hub, Role},
    link::Link,
    pages::{self, Pages, TOOLS},
    source::{Source, within},
    stderr::Tail,
};
use crate::rpc::{
    Object, Raw, lock,
    protocol::{CHANGES, Introduction},
    raw,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Failed calls have the tools listed again at most this often. As long a quiet resets the pause between listings.
const DOUBT_INTERVAL: Duration = Duration::from_secs(5);

/// A lazy server stops after this long without a request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct Listing {
    pub(super) introduction: Introduction,
    pub(super) tools: Vec<Raw>,
}

impl Listing {
    fn equals(&self, other: &Self) -> bool {
        let said = |it: &Self| {
            (
                it.introduction.version,
                raw(&it.introduction.fields).get().to_owned(),
            )
        };
        pages::are_equal(&self.tools, &other.tools) && said(self) == said(other)
    }
}

impl Source {
    /// Lists the tools if they may be out of date, and says whether they changed. A failure leaves them as they were.
    ///
    /// A task does it, which goes on when the caller leaves. Boxed, so that connecting is compiled here
    /// and not again in each program that awaits it.
    pub(super) fn update(self: &Arc<Self>) -> BoxFuture<'static, Result<bool, ClientError>> {
        let (source, asked) = (self.clone(), Instant::now());
        let updating = self
            .runtime
            .spawn(self.closed.clone().run_until_cancelled_owned(async move {
                let _alone = source.listing.lock().await;
                let has_expired = lock(&source.state).expiry.is_some_and(|(read, lifetime)| {
                    asked.saturating_duration_since(read) > lifetime
                });
                if !has_expired && !*source.hub.is_stale.borrow() {
                    return Ok(false);
                }
                let listed = within(source.connect_timeout, source.list()).await;
                source.publish(listed)
            }));
        Box::pin(async move {
            updating
                .await
                .ok()
                .flatten()
                .unwrap_or_else(|| Err(ClientError::shut_down()))
        })
    }

    async fn list(self: &Arc<Self>) -> Result<(Introduction, Pages), ClientError> {
        let (before, has_failed) = (self.current(), lock(&self.state).failure.is_some());
        // What answers at a URL after an outage may be another server, of another protocol.
        let is_remote = self.dial.is_remote();
        let link = self
            .link(|link| link.is_lost() || (has_failed && is_remote))
            .await?;
        let listed = self.list_on(&link).await;
        // Listing has no effect, so it may be repeated where it was the first to find the session
        // gone. A child that died under it has not yet failed to start again either.
        let is_old =
            self.role() != Role::Once && before.is_some_and(|before| Arc::ptr_eq(&before, &link));
        let has_just_died = self.role() != Role::Once && !has_failed && link.is_lost();
        if listed.is_err() && ((is_remote && (is_old || link.is_lost())) || has_just_died) {
            return self
                .list_on(&self.link(|it| std::ptr::eq(it, &*link)).await?)
                .await;
        }
        listed
    }

    async fn list_on(&self, link: &Arc<Link>) -> Result<(Introduction, Pages), ClientError> {
        self.hub.is_stale.send_replace(false);
        if self.role() != Role::Once {
            link.subscribe(&self.subscribed()).await;
        }
        let introduction = link
            .introduction
            .get()
            .ok_or_else(ClientError::closed)?
            .clone();
        // A gateway has the server's prompts and resources to offer.
        let is_proxied = self.hub.audience.is_proxied();
        let pages = match pages::read(link, TOOLS).await {
            Err(error)
                if is_proxied
                    && error.kind() == ClientErrorKind::Protocol
                    && !link.has("tools") =>
            {
                None
            }
            read => read?,
        };
        let pages = pages.or(is_proxied.then(Pages::default));
        Ok((
            introduction,
            pages.ok_or_else(|| ClientError::protocol("it offers no tools"))?,
        ))
    }

    fn publish(
        &self,
        listed: Result<(Introduction, Pages), ClientError>,
    ) -> Result<bool, ClientError> {
        let audience = &self.hub.audience;
        let mut state = lock(&self.state);
        let (introduction, pages) = match listed {
            Ok(listed) => listed,
            Err(error) => {
                let error = error
                    .with_stderr(self.stderr.as_ref().and_then(Tail::text))
                    .redacted(&self.hub.secrets());
                if state
                    .failure
                    .replace(error.clone())
                    .is_none_or(|old| old.to_string() != error.to_string())
                {
                    audience.changes.send_replace(());
                }
                self.hub.mark_stale();
                return Err(error.about(&self.label));
            }
        };
        let listing = Listing {
            introduction,
            tools: pages.entries,
        };
        let has_changed = state
            .listing
            .as_ref()
            .is_none_or(|old| !old.equals(&listing));
        state.expiry = pages.lifetime.map(|lifetime| (Instant::now(), lifetime));
        state.list_fields = pages.fields;
        if has_changed {
            state.listing = Some(Arc::new(listing));
            self.save(&state);
        }
        if has_changed
            | state.failure.take().is_some()
            | !std::mem::replace(&mut state.is_confirmed, true)
        {
            audience.changes.send_replace(());
        }
        if std::mem::take(&mut state.owes_others) {
            CHANGES[1..]
                .iter()
                .for_each(|(.., method)| audience.notify(method, Object::default()));
        }
        Ok(has_changed)
    }

    /// Called for a failed request. Servers have no one way to say that a tool or a session is gone.
    pub(super) fn doubt_listing(&self) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        if self.role() == Role::Once || state.last_doubt.is_some_and(|due| due > now) {
            return;
        }
        let due = state
            .last_doubt
            .map_or(now, |last| now.max(last + DOUBT_INTERVAL));
        state.last_doubt = Some(due);
        if due == now {
            return self.hub.mark_stale();
        }
        let hub = self.hub.clone();
        self.runtime.spawn(async move {
            sleep_until(due).await;
            hub.mark_stale();
        });
    }

    /// Follows until the client is shut down, or it and all its tools are dropped.
    pub(super) fn follow(self: &Arc<Self>) {
        let following = follow(Arc::downgrade(self), self.hub.clone());
        self.runtime
            .spawn(self.closed.clone().run_until_cancelled_owned(following));
    }

    /// How long until the list expires, and until a lazy server has been idle for too long.
    fn timers(&self) -> (Option<Duration>, Option<Duration>) {
        let (is_running, state) = (self.current().is_some(), lock(&self.state));
        // With no lifetime at all, it is enough to list again whenever a client does.
        let expiry = state.expiry.filter(|(_, lifetime)| !lifetime.is_zero());
        let quiet = state
            .last_use
            .filter(|_| is_running)
            .map_or(Duration::ZERO, |it| it.elapsed());
        (
            expiry.map(|(read, lifetime)| lifetime.saturating_sub(read.elapsed())),
            self.is_lazy.then(|| IDLE_TIMEOUT.saturating_sub(quiet)),
        )
    }

    async fn stop_if_idle(&self) {
        let _alone = self.listing.lock().await;
        let is_busy = self.current().is_some_and(|link| link.routes.has_caller());
        {
            let mut state = lock(&self.state);
            if is_busy || !state.subscribed.is_empty() {
                state.last_use = Some(Instant::now());
            }
            if state.last_use.is_some_and(|it| it.elapsed() < IDLE_TIMEOUT) {
                return;
            }
            (state.expiry, state.last_use) = (None, None);
        }
        self.disconnect().await;
    }
}

/// The pause between two listings doubles while they bring nothing new. That holds back a server that can't start, one
/// that dies as soon as it has, and one that announces changes without end.
async fn follow(source: Weak<Source>, hub: Arc<Hub>) -> Option<()> {
    let after = |time: Option<Duration>| tokio::time::sleep(time.unwrap_or(Duration::MAX));
    let (mut is_stale, mut pause, mut was_down) = (hub.is_stale.subscribe(), Duration::ZERO, false);
    loop {
        let last_listing = Instant::now();
        let (expiry, idle) = source.upgrade()?.timers();
        let is_idle = tokio::select! {
            _ = is_stale.wait_for(|is_stale| *is_stale) => false,
            () = after(expiry) => false,
            () = after(idle) => true,
        };
        if is_idle {
            source.upgrade()?.stop_if_idle().await;
            continue;
        }
        if last_listing.elapsed() > DOUBT_INTERVAL - SHORTEST_PAUSE * 10 {
            pause = Duration::ZERO;
        }
        sleep_until(last_listing + pause).await;
        let updating = source.upgrade()?.update();
        let has_changed = updating.await;
        let is_news = has_changed
            .as_ref()
            .is_ok_and(|has_changed| *has_changed || was_down);
        was_down = has_changed.is_err();
        pause = if is_news {
            SHORTEST_PAUSE
        } else {
            (pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
        };
    }
}
