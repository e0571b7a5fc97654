//! Keeping a connection open, and its list current.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep_until},
};

use super::{
    snapshot::{self, Snapshot},
    source::Source,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Follows until the client is shut down, or it and all its tools are dropped.
pub(super) fn start(source: &Arc<Source>, snapshot: &Arc<watch::Sender<Snapshot>>) {
    let is_down = source.failure().is_some();
    let following = follow(
        Arc::downgrade(source),
        Arc::downgrade(snapshot),
        source.stale.clone(),
        is_down,
    );
    tokio::spawn(source.closed.clone().run_until_cancelled_owned(following));
}

/// The pause between two listings doubles while they bring nothing new. That holds back a server that can't start, one
/// that dies as soon as it has, and one that announces changes without end.
async fn follow(
    source: Weak<Source>,
    snapshot: Weak<watch::Sender<Snapshot>>,
    stale: Arc<Notify>,
    mut is_down: bool,
) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let last_listing = Instant::now();
        if !is_down {
            stale.notified().await;
            if last_listing.elapsed() > LONGEST_PAUSE {
                pause = SHORTEST_PAUSE;
            }
        }
        sleep_until(last_listing + pause).await;

        let Some(source) = source.upgrade() else {
            return;
        };
        let has_changed = match snapshot.upgrade() {
            Some(snapshot) => snapshot::refresh(&source, &snapshot).await,
            // The client is gone, but its tools still need their server.
            None => source.list().await.map(|_| false),
        };
        let is_back = is_down && has_changed.is_ok();
        is_down = has_changed.is_err();
        pause = match has_changed.unwrap_or(false) || is_back {
            true => SHORTEST_PAUSE,
            false => LONGEST_PAUSE.min(pause * 2),
        };
    }
}
