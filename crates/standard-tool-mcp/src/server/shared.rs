//! The state of a running server.

use std::sync::Arc;

use standard_tool::BoxFuture;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{caller::Hooks, paused::Paused, updater::Current};
use crate::rpc::relay::Upstream;

pub(super) type Refresh = dyn Fn() -> BoxFuture<'static, ()> + Send + Sync;

/// Everything that requests share, made once.
pub(super) struct Shared {
    pub(super) current: Arc<Current>,
    pub(super) info: Info,
    pub(super) hooks: Hooks,
    pub(super) upstream: Option<Arc<dyn Upstream>>,
    pub(super) refresh: Option<Box<Refresh>>,
    pub(super) paused: Paused,
    pub(super) call_limit: u32,
    pub(super) calls: Arc<Semaphore>,
    pub(super) request_limit: usize,
    /// Ends the subscriptions, which would otherwise keep the server waiting like any running request.
    pub(super) stopping: CancellationToken,
}

pub(super) struct Info {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) instructions: Option<String>,
}

impl Shared {
    /// Brings a gateway's tools up to date.
    pub(super) async fn settle(&self) {
        if let Some(upstream) = &self.upstream {
            upstream.settle().await;
        }
        if let Some(refresh) = &self.refresh {
            refresh().await;
        }
    }
}
