//! Serving over Streamable HTTP.

mod body;
mod checks;
pub(crate) mod guard;
mod listener;
mod protected;
mod service;

use std::net::ToSocketAddrs;

pub use listener::HttpServer;
pub use protected::ProtectedResource;
pub use {body::HttpBody, service::HttpService};

use super::{Server, ServerError, ServerErrorKind, caller::ContextSource, stop::Stop};

impl Server {
    /// Accepts this name in the `Host` header, beside `localhost` and the loopback addresses. Call it once for each.
    ///
    /// `tools.example.com` matches any port, `tools.example.com:8443` that port alone, and `*` every host. The check
    /// keeps a web page from reaching the server through a name that its author points at your machine.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.guard.hosts.push(host.into());
        self
    }

    /// Accepts requests from pages of this origin, such as `https://app.example.com`. Call it once for each.
    ///
    /// A request with any other `Origin` than the server's own is refused. No CORS headers are sent.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.guard.origins.push(origin.into());
        self
    }

    /// Demands `Authorization: Bearer` with this token on every HTTP request.
    pub fn bearer_token(mut self, token: impl Into<String>) -> Self {
        self.guard.token = Some(token.into());
        self
    }

    /// Lets the server listen beyond loopback without a [bearer token](Self::bearer_token), because the
    /// [`context_with`](Self::context_with) function or something in front of the server checks callers.
    pub fn allow_unauthenticated(mut self, allow: bool) -> Self {
        self.guard.allow_unauthenticated = allow;
        self
    }

    /// Publishes which OAuth issuer's tokens the server takes, and points to that in each 401. Checking a token is
    /// left to [`context_with`](Self::context_with), so with this set the server may listen beyond loopback, and
    /// refuses to start without that function.
    ///
    /// An application that mounts the service also routes `/.well-known/oauth-protected-resource/{*path}` to it.
    pub fn protected_resource(mut self, resource: ProtectedResource) -> Self {
        self.protected = Some(resource);
        self.allow_unauthenticated(true)
    }

    /// Serves at `http://{address}/mcp` until told to stop. Short for [`bind`](Self::bind) and [`HttpServer::serve`].
    pub async fn serve_http(self, address: impl ToSocketAddrs) -> Result<(), ServerError> {
        self.bind(address).await?.serve().await
    }

    /// Starts listening, so that the address is known before serving begins.
    ///
    /// An address beyond loopback needs a [bearer token](Self::bearer_token), or
    /// [`allow_unauthenticated`](Self::allow_unauthenticated).
    pub async fn bind(mut self, address: impl ToSocketAddrs) -> Result<HttpServer, ServerError> {
        let listener = self.guard.bind(address)?;
        let (service, stop) = self.prepare_http()?;
        HttpServer::new(listener, service, stop.arm()?)
    }

    /// The server as a tower service, to mount at any path of your own application, which then owns the socket and
    /// the shutdown.
    pub fn into_service(self) -> Result<HttpService, ServerError> {
        self.guard.validate()?;
        Ok(self.prepare_http()?.0)
    }

    fn prepare_http(mut self) -> Result<(HttpService, Stop), ServerError> {
        let guard = std::mem::take(&mut self.guard);
        let published = self
            .protected
            .take()
            .map(ProtectedResource::publish)
            .transpose()?;
        if published.is_some() && !matches!(self.hooks.context, ContextSource::Hook(_)) {
            return Err(ServerError::new(
                ServerErrorKind::Unprotected,
                "a protected resource needs `context_with`, to check each token",
            ));
        }
        let (shared, stop) = self.prepare()?;
        if let Some(upstream) = &shared.upstream {
            upstream.open(None);
        }
        Ok((HttpService::new(shared, guard, published), stop))
    }
}
