//! Who is calling: from a request to its context and its tools.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use futures_util::FutureExt;
use http::{Extensions, HeaderMap, StatusCode, header::AUTHORIZATION};
use serde_json::{Map, Value};
use standard_tool::{BoxFuture, Context, ToolSet};

use super::catalog::Catalog;
use crate::rpc::{INTERNAL_ERROR, INVALID_REQUEST, Object, Reply, raw};

type ContextHook = dyn Fn(Request) -> BoxFuture<'static, Result<Context, Refusal>> + Send + Sync;
type ToolsHook = dyn Fn(&ToolSet, &Context) -> ToolSet + Send + Sync;

#[derive(Default)]
pub(super) struct Hooks {
    pub(super) context: ContextSource,
    pub(super) tools: Option<Box<ToolsHook>>,
}

pub(super) enum ContextSource {
    Fixed(Context),
    Hook(Box<ContextHook>),
}

impl Default for ContextSource {
    fn default() -> Self {
        Self::Fixed(Context::new())
    }
}

/// The tools that one caller may see and call.
pub(super) struct Access {
    pub(super) catalog: Arc<Catalog>,
    pub(super) tools: ToolSet,
}

impl Hooks {
    /// The request is only put together if there is a hook to read it.
    pub(super) async fn context(
        &self,
        request: impl FnOnce() -> Request,
    ) -> Result<Context, Refusal> {
        match &self.context {
            ContextSource::Fixed(context) => Ok(context.clone()),
            ContextSource::Hook(hook) => {
                let identify = AssertUnwindSafe(async { hook(request()).await });
                identify.catch_unwind().await.map_err(|_| hook_failed())?
            }
        }
    }

    pub(super) fn access(
        &self,
        catalog: Arc<Catalog>,
        context: &Context,
    ) -> Result<Access, Refusal> {
        let tools = match &self.tools {
            Some(hook) => catch_unwind(AssertUnwindSafe(|| hook(&catalog.tools, context)))
                .map_err(|_| hook_failed())?,
            None => catalog.tools.clone(),
        };
        Ok(Access { catalog, tools })
    }
}

fn hook_failed() -> Refusal {
    Refusal::new(
        StatusCode::INTERNAL_SERVER_ERROR,
        "the server failed while identifying the caller",
    )
}

/// What the function given to [`Server::context_with`](crate::Server::context_with) knows of a request.
#[derive(Default)]
pub struct Request {
    pub(super) headers: HeaderMap,
    pub(super) extensions: Extensions,
    pub(super) meta: Map<String, Value>,
}

impl Request {
    pub(super) fn with_meta(meta: &Object) -> Self {
        Self {
            meta: serde_json::from_str(raw(meta).get()).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// The HTTP headers. There are none on standard input.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The token of an `Authorization: Bearer` header.
    pub fn bearer_token(&self) -> Option<&str> {
        bearer_token(&self.headers)
    }

    /// What the middleware in front of the server attached to the HTTP request.
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// The request's `_meta`. Like a header, it is whatever the client chose to send.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }
}

/// Shows names alone, since the values may be secrets.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("headers", &self.headers.keys().collect::<Vec<_>>())
            .field("meta", &self.meta.keys().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

pub(super) fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A request turned away before any tool is listed or run. The client reads the message.
///
/// Over HTTP it is a status code. On standard input it is a JSON-RPC error.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub(super) status: StatusCode,
    pub(super) message: String,
    pub(super) challenge: Option<String>,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            challenge: None,
        }
    }

    /// The caller is unknown: status 401, with the challenge `Bearer`.
    pub fn unauthorized(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, message).with_challenge("Bearer")
    }

    /// The caller is known, and may not use this server: status 403.
    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    /// The caller's token lacks these scopes, which are separated by spaces: status 403. A client may sign in again for them.
    pub fn insufficient_scope(scopes: &str) -> Self {
        let challenge = format!("Bearer error=\"insufficient_scope\", scope={scopes:?}");
        Self::forbidden(format!("the token needs the scope {scopes}")).with_challenge(challenge)
    }

    /// The caller can't be checked now, as when a database is down: status 503.
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    /// Sets the `WWW-Authenticate` header, such as `Bearer resource_metadata="https://…"` for OAuth.
    #[must_use]
    pub fn with_challenge(mut self, challenge: impl Into<String>) -> Self {
        self.challenge = Some(challenge.into());
        self
    }

    /// The HTTP status.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub(super) fn to_reply(&self) -> Reply {
        let code = if self.status.is_server_error() {
            INTERNAL_ERROR
        } else {
            INVALID_REQUEST
        };
        Reply::error(code, &self.message)
    }
}
