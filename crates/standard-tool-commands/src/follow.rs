//! Hands a source's later lists to `serve` or `ui`.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{StreamExt, stream::BoxStream};
use standard_tool::BoxFuture;
use standard_tool_mcp::Proxy;
use tokio::sync::Notify;

use crate::{Failure, Source};

/// The source as it is now, if that has changed. A failure means that the line or the file has a mistake.
pub(crate) type Next = Box<dyn FnMut() -> Option<Result<Source, Failure>> + Send>;

/// The servers behind a source.
pub(crate) struct Feed {
    pub(crate) proxy: Proxy,
    /// Starts them, unless a client's first message has.
    pub(crate) start: BoxFuture<'static, ()>,
    pub(crate) changes: BoxStream<'static, ()>,
    pub(crate) next: Next,
}

#[derive(Clone)]
pub(crate) struct Following(Arc<(Mutex<State>, Notify)>);

struct State {
    next: Next,
    replace: Box<dyn FnMut(Source) + Send>,
    start: Option<BoxFuture<'static, ()>>,
    was_reached: bool,
    mistake: Option<Failure>,
}

impl Following {
    /// Calls `replace` with each new list, for as long as the source gives any.
    pub(crate) fn start(
        feed: Feed,
        first: &Source,
        replace: impl FnMut(Source) + Send + 'static,
    ) -> Self {
        let Feed {
            next,
            start,
            mut changes,
            ..
        } = feed;
        let state = State {
            next,
            replace: Box::new(replace),
            start: Some(start),
            was_reached: !first.is_down,
            mistake: None,
        };
        let following = Self(Arc::new((Mutex::new(state), Notify::new())));
        let follower = following.clone();
        tokio::spawn(async move {
            while changes.next().await.is_some() {
                follower.clone().catch_up().await;
            }
        });
        following
    }

    /// Ends when the latest list has been handed on.
    pub(crate) async fn catch_up(self) {
        // Fitting a list takes time, and calls must be answered meanwhile.
        _ = tokio::task::spawn_blocking(move || {
            let state = &mut *self.state();
            match (state.next)() {
                Some(Ok(source)) if state.mistake.is_none() => {
                    state.was_reached |= !source.is_down;
                    (state.replace)(source);
                }
                Some(Err(mistake)) => {
                    state.mistake.get_or_insert(mistake);
                    self.0.1.notify_one();
                }
                _ => {}
            }
        })
        .await;
    }

    /// Serves until a mistake shows. A command that never had a server behind it has not done its job either.
    pub(crate) async fn during(
        following: Option<Self>,
        serving: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let Some(following) = following else {
            return serving.await;
        };
        tokio::select! {
            served = serving => served?,
            () = following.0.1.notified() => {}
        }
        // If no client has spoken, the line is still worth checking.
        let start = following.state().start.take();
        if let Some(start) = start {
            start.await;
        }
        following.clone().catch_up().await;
        let mut state = following.state();
        let unreached =
            (!state.was_reached).then(|| Failure::unavailable("no server was ever reached"));
        state.mistake.take().or(unreached).map_or(Ok(()), Err)
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
