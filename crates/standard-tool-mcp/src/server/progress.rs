//! A tool's progress, as notifications to the client.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rmcp::{
    Peer, RoleServer,
    model::{ProgressNotificationParam, ProgressToken},
};
use standard_tool::{Context, Progress};
use tokio::sync::Notify;

/// How many reports wait for a slow client. Beyond that the oldest goes, since a later one supersedes it.
const BACKLOG: usize = 256;

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    reports: VecDeque<Progress>,
    ended: bool,
}

impl Queue {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, report: Progress) {
        let mut state = self.state();
        if state.reports.len() == BACKLOG {
            state.reports.pop_front();
        }
        if !state.ended {
            state.reports.push_back(report);
            self.changed.notify_one();
        }
    }

    fn end(&self) {
        self.state().ended = true;
        self.changed.notify_one();
    }

    async fn next(&self) -> Option<Progress> {
        loop {
            {
                let mut state = self.state();
                if state.ended || !state.reports.is_empty() {
                    return state.reports.pop_front();
                }
            }
            self.changed.notified().await;
        }
    }
}

/// Runs a call with a context that reports to `peer`. Every report is sent before the call's outcome is given,
/// with whether there was any.
pub(super) async fn relay<Fut: Future>(
    peer: &Peer<RoleServer>,
    token: ProgressToken,
    context: Context,
    call: impl FnOnce(Context) -> Fut,
) -> (Fut::Output, bool) {
    let queue = Arc::new(Queue::default());
    let (listener, outer) = (queue.clone(), context.clone());
    let context = context.on_progress(move |report| {
        outer.report_progress(report.clone());
        listener.push(report);
    });
    let calling = async {
        let outcome = call(context).await;
        queue.end();
        outcome
    };
    let sending = async {
        let mut done = f64::NEG_INFINITY;
        while let Some(report) = queue.next().await {
            // The protocol wants a number that grows, and JSON has no NaN.
            if report.done().is_finite() && report.done() > done {
                done = report.done();
                let mut notification = ProgressNotificationParam::new(token.clone(), done);
                notification.total = report.total().filter(|total| total.is_finite());
                notification.message = report.message().map(str::to_owned);
                if peer.notify_progress(notification).await.is_err() {
                    break;
                }
            }
        }
        done.is_finite()
    };
    tokio::join!(calling, sending)
}
