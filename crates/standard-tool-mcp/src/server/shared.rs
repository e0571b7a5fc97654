//! The state of a running server.

use std::sync::Arc;

use rmcp::model::ServerConfig;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{caller::Hooks, updater::Current};

/// Everything that requests share, made once.
pub(super) struct Shared {
    pub(super) current: Arc<Current>,
    pub(super) info: ServerConfig,
    pub(super) hooks: Hooks,
    pub(super) call_limit: u32,
    pub(super) calls: Semaphore,
    pub(super) request_limit: usize,
    /// Ends the subscriptions, which would otherwise keep the server waiting like any running request.
    pub(super) stopping: CancellationToken,
}
