//! The state of a running server.

use rmcp::model::ServerConfig;
use tokio::sync::Semaphore;

use super::{caller::Hooks, catalog::Catalog};

/// Everything that requests share, made once.
pub(super) struct Shared {
    pub(super) catalog: Catalog,
    pub(super) info: ServerConfig,
    pub(super) hooks: Hooks,
    pub(super) call_limit: u32,
    pub(super) calls: Semaphore,
    pub(super) request_limit: usize,
}
