//! A server that takes an OAuth issuer's tokens says where to get them (RFC 9728).

use http::{StatusCode, Uri};
use serde_json::json;

use crate::server::{Refusal, ServerError, ServerErrorKind};

pub(super) const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// What a server publishes so that clients can sign in, for [`Server::protected_resource`](crate::Server::protected_resource).
///
/// ```
/// use standard_tool::ToolSet;
/// use standard_tool_mcp::{ProtectedResource, Server};
///
/// let resource = ProtectedResource::new("https://shop.example/mcp", "https://login.example").scope("orders");
/// let server = Server::new(ToolSet::default()).protected_resource(resource);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProtectedResource {
    url: String,
    issuer: String,
    scopes: Vec<String>,
}

impl ProtectedResource {
    /// `url` is the MCP endpoint as clients write it, and so the audience of their tokens.
    pub fn new(url: impl Into<String>, issuer: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            issuer: issuer.into(),
            scopes: Vec::new(),
        }
    }

    /// Adds a scope for clients to ask for.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.scopes.push(scope.into());
        self
    }

    pub(super) fn publish(self) -> Result<Published, ServerError> {
        let uri = self
            .url
            .parse::<Uri>()
            .ok()
            .filter(|_| !self.url.contains('"'));
        let Some((scheme, authority, path)) = uri
            .as_ref()
            .and_then(|uri| Some((uri.scheme()?, uri.authority()?, uri.path())))
        else {
            return Err(ServerError::new(
                ServerErrorKind::InvalidConfig,
                "a protected resource needs a whole URL, such as https://tools.example.com/mcp",
            ));
        };
        let address = format!(
            "{scheme}://{authority}{WELL_KNOWN}{}",
            if path == "/" { "" } else { path }
        );
        let mut document = json!({"resource": self.url, "authorization_servers": [self.issuer], "bearer_methods_supported": ["header"]});
        if !self.scopes.is_empty() {
            document["scopes_supported"] = self.scopes.into();
        }
        Ok(Published {
            address,
            document: document.to_string(),
        })
    }
}

pub(super) struct Published {
    address: String,
    pub(super) document: String,
}

impl Published {
    /// The refusal, with the metadata's address in its challenge.
    pub(super) fn complete(&self, refusal: Refusal) -> Refusal {
        let challenge = match refusal.challenge.as_deref() {
            Some("Bearer") if refusal.status == StatusCode::UNAUTHORIZED => "Bearer ".to_owned(),
            Some(said) if said.starts_with("Bearer ") && !said.contains("resource_metadata") => {
                format!("{said}, ")
            }
            _ => return refusal,
        };
        refusal.with_challenge(format!("{challenge}resource_metadata=\"{}\"", self.address))
    }
}
