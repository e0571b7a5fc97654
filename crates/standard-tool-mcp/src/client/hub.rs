//! What a server's connections report to, and what they share with the other servers of a gateway.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, OnceLock},
};

use standard_tool::__private::Redactor;
use tokio::{
    sync::{broadcast, watch},
    time::Instant,
};

use crate::rpc::{
    Object, lock,
    relay::{Downstream, Notification},
};

/// What a client is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It lists when it is told to.
    Once,
    /// It keeps the connection open and the list current.
    Following,
    /// It follows the only server of a gateway, whose client should not notice the gateway.
    Single,
    /// It follows one of the servers that a gateway merges.
    Merged,
}

/// Shared by all the servers of a gateway.
pub(super) struct Audience {
    pub(super) role: Role,
    /// When the servers were started, and for whom.
    pub(super) opened: OnceLock<(Instant, Option<Downstream>)>,
    pub(super) notifications: broadcast::Sender<Notification>,
    /// Marked when the list or the failure of any server changes.
    pub(super) changes: watch::Sender<()>,
}

impl Audience {
    pub(super) fn new(role: Role) -> Arc<Self> {
        Arc::new(Self {
            role,
            opened: OnceLock::new(),
            notifications: broadcast::Sender::new(256),
            changes: watch::Sender::new(()),
        })
    }

    pub(super) fn is_proxied(&self) -> bool {
        matches!(self.role, Role::Single | Role::Merged)
    }

    /// The gateway's client, if it has only one.
    pub(super) fn client(&self) -> Option<&Downstream> {
        self.opened.get()?.1.as_ref()
    }

    pub(super) fn notify(&self, method: &str, params: Object) {
        _ = self
            .notifications
            .send(Arc::new((method.to_owned(), params)));
    }
}

/// One server's, across its connections.
pub(super) struct Hub {
    pub(super) audience: Arc<Audience>,
    secrets: Redactor,
    /// The latest access tokens, which a server may quote too.
    tokens: Mutex<VecDeque<String>>,
    /// Whether the tools should be listed again.
    pub(super) is_stale: watch::Sender<bool>,
}

impl Hub {
    pub(super) fn new(audience: Arc<Audience>, secrets: Redactor) -> Self {
        Self {
            audience,
            secrets,
            tokens: Mutex::default(),
            is_stale: watch::Sender::new(false),
        }
    }

    pub(super) fn secrets(&self) -> Redactor {
        let mut secrets = self.secrets.clone();
        lock(&self.tokens)
            .iter()
            .for_each(|token| secrets.add(&token.as_str().into()));
        secrets
    }

    #[cfg(feature = "oauth")]
    pub(super) fn note_token(&self, token: &str) {
        let mut tokens = lock(&self.tokens);
        if tokens.front().is_none_or(|last| last != token) {
            tokens.push_front(token.to_owned());
            tokens.truncate(8);
        }
    }

    pub(super) fn mark_stale(&self) {
        self.is_stale.send_replace(true);
    }
}
