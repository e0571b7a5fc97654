//! Opening a connection, as often as needed.

use std::sync::Arc;

use rmcp::{
    RoleClient,
    model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion},
    service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle},
    transport::Transport,
};
use tokio::sync::Notify;

use super::{
    ClientError, ClientErrorKind,
    child::Child,
    failure,
    link::Link,
    stderr::Tail,
    watched::{News, Watched},
};

pub(super) enum Dial {
    Command(Box<tokio::process::Command>, Option<Tail>),
    #[cfg(feature = "http-client")]
    Url(Box<super::http::Remote>),
}

impl Dial {
    pub(super) async fn open(&mut self, stale: &Arc<Notify>) -> Result<Link, ClientError> {
        let newest = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        match self.open_as(newest, stale).await {
            // Some older servers quit or fail on any first request but `initialize`.
            Err(error) if error.kind() != ClientErrorKind::Denied => {
                self.open_as(ClientLifecycleMode::Initialize, stale).await
            }
            opened => opened,
        }
    }

    async fn open_as(
        &mut self,
        mode: ClientLifecycleMode,
        stale: &Arc<Notify>,
    ) -> Result<Link, ClientError> {
        let news = Arc::new(News::new(stale.clone()));
        match self {
            Self::Command(command, tail) => {
                let (child, pipes) = Child::spawn(command, tail.as_ref(), news.clone())?;
                match handshake(Watched::new(pipes, news.clone()), mode).await {
                    Ok(service) => Ok(Link::new(service, Some(child), news)),
                    Err(error) => Err(child.explain(error).await),
                }
            }
            #[cfg(feature = "http-client")]
            Self::Url(remote) => {
                let transport = Watched::new(remote.transport(news.clone()), news.clone());
                Ok(Link::new(handshake(transport, mode).await?, None, news))
            }
        }
    }
}

async fn handshake(
    transport: impl Transport<RoleClient> + 'static,
    mode: ClientLifecycleMode,
) -> Result<RunningService<RoleClient, ClientConfig>, ClientError> {
    let us = Implementation::new("standard-tool", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(ClientCapabilities::default(), us)
        .with_protocol_version(ProtocolVersion::V_2025_11_25);
    let started = serve_client_with_lifecycle(config, transport, mode).await;
    started.map_err(|error| failure::of_handshake(&error))
}
