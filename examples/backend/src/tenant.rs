//! Who is calling. A real backend would keep this in its database.

use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use standard_tool::Context;
use subtle::ConstantTimeEq;

/// A customer of the backend. Clones share its approvals.
#[derive(Clone)]
pub struct Tenant {
    /// The address that its mail is sent from.
    pub address: String,
    token: String,
    approvals: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Tenant {
    /// A tenant who signs in with this token.
    pub fn new(address: impl Into<String>, token: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            token: token.into(),
            approvals: Arc::default(),
        }
    }

    /// The context for its calls: who it is, and what it has approved.
    pub fn context(&self) -> Context {
        let tenant = self.clone();
        Context::new()
            .with(self.clone())
            .on_approval(move |request| {
                std::future::ready(tenant.take_approval(request.tool(), request.arguments()))
            })
    }

    /// Allows one call of this tool, with exactly these arguments. Call it when a person agrees.
    pub fn approve(&self, tool: &str, arguments: Value) {
        let mut approvals = self
            .approvals
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        approvals.push((tool.to_owned(), arguments));
    }

    /// Whether this call was approved. It uses the approval up.
    fn take_approval(&self, tool: &str, arguments: &Value) -> bool {
        let mut approvals = self
            .approvals
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let found = approvals
            .iter()
            .position(|(name, sent)| name == tool && sent == arguments);
        if let Some(position) = found {
            approvals.remove(position);
        }
        found.is_some()
    }

    pub(crate) fn has_token(&self, token: &str) -> bool {
        !token.is_empty() && self.token.as_bytes().ct_eq(token.as_bytes()).into()
    }
}

/// Leaves out the token.
impl std::fmt::Debug for Tenant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Tenant").field(&self.address).finish()
    }
}
