//! A server over time: its current connection, and what is done when that is lost.

use std::sync::Arc;

use rmcp::{
    ServiceError,
    model::{CallToolRequest, CallToolRequestParams, ClientRequest, ErrorCode, GetExtensions},
};
use serde_json::Value;
use standard_tool::{Context, Error, ErrorKind, Issue, Json, Output};
use tokio::{runtime::Handle, sync::Mutex, time::Duration};
use tokio_util::sync::CancellationToken;

use super::{
    ClientBuilder, ClientError, ClientErrorKind,
    builder::Endpoint,
    failure,
    link::{Dial, Link},
    progress::Listener,
};
use crate::wire;

pub(super) struct Source {
    /// The program's name or the URL's origin: enough to tell servers apart, and no place for a secret.
    pub(super) label: String,
    connect_timeout: Duration,
    timeout: Duration,
    runtime: Handle,
    state: Mutex<State>,
    closed: CancellationToken,
    #[cfg(feature = "http-client")]
    headers: super::headers::Headers,
}

struct State {
    dial: Dial,
    link: Option<Arc<Link>>,
}

impl Source {
    pub(super) fn new(builder: ClientBuilder) -> Result<Self, ClientError> {
        let runtime = Handle::try_current().map_err(|_| {
            ClientError::new(
                ClientErrorKind::InvalidConfig,
                "an MCP client needs a Tokio runtime",
            )
        })?;
        let (label, dial) = match builder.endpoint {
            Endpoint::Command(command) => (
                format!("`{}`", command.as_std().get_program().display()),
                Dial::Command(command),
            ),
            #[cfg(feature = "http-client")]
            Endpoint::Url(url) => {
                let remote = super::http::Remote::new(&url, builder.headers.fixed()?)?;
                (remote.origin(), Dial::Url(Box::new(remote)))
            }
        };
        Ok(Self {
            label,
            connect_timeout: builder.connect_timeout,
            timeout: builder.timeout,
            runtime,
            state: Mutex::new(State { dial, link: None }),
            closed: CancellationToken::new(),
            #[cfg(feature = "http-client")]
            headers: builder.headers,
        })
    }

    /// Every entry of the server's list, and its instructions.
    pub(super) async fn list(
        self: &Arc<Self>,
    ) -> Result<(Vec<Value>, Option<String>), ClientError> {
        let source = self.clone();
        let listing = self.run(async move {
            let listing = async {
                let mut link = source.link(Link::is_lost).await?;
                let mut entries = link.list().await;
                // Listing has no effect, so it may be repeated where it was the first to find the session gone.
                if entries.is_err() && link.is_expired() {
                    link = source.link(Link::is_lost).await?;
                    entries = link.list().await;
                }
                Ok((entries?, link.instructions()))
            };
            source.in_time(listing).await
        });
        listing
            .await
            .flatten()
            .map_err(|error| error.about(&self.label))
    }

    pub(super) async fn call(
        self: Arc<Self>,
        name: Arc<str>,
        has_output_schema: bool,
        input: Json,
        context: Context,
    ) -> Result<Output, Error> {
        let Value::Object(arguments) = input.into_value()? else {
            return Err(Error::invalid_input([Issue::new(
                "must be an object, since MCP carries nothing else",
            )]));
        };
        let call = CallToolRequest::new(
            CallToolRequestParams::new(name.to_string()).with_arguments(arguments),
        );
        let mut request = ClientRequest::CallToolRequest(call);
        #[cfg(feature = "http-client")]
        request
            .extensions_mut()
            .insert(self.headers.computed(&context)?);
        #[cfg(feature = "tracing")]
        crate::trace::pass_on(&context, &mut request);
        let context = Arc::new(context);
        request
            .extensions_mut()
            .insert(Listener(Arc::downgrade(&context)));

        let source = self.clone();
        let calling = self.run(async move {
            // A new session is harmless to open. A command that has died stays dead until the user asks otherwise.
            let link = source.in_time(source.link(Link::is_expired)).await?;
            match link.request(request, Some(source.timeout)).await {
                Ok(result) => Ok(Ok(result)),
                Err(ServiceError::McpError(error)) => Ok(Err(error)),
                Err(error) => Err(link.explain(failure::of_request(&error)).await),
            }
        });
        match calling
            .await
            .flatten()
            .map_err(|error| error.about(&self.label).into_call_error())?
        {
            Ok(result) => wire::read::outcome(result, has_output_schema),
            Err(error) => {
                let kind = if error.code == ErrorCode::INVALID_PARAMS {
                    ErrorKind::InvalidInput
                } else {
                    ErrorKind::Failed
                };
                Err(error
                    .data
                    .into_iter()
                    .fold(Error::new(kind, error.message), Error::with_data))
            }
        }
    }

    pub(super) async fn shutdown(self: &Arc<Self>) {
        self.closed.cancel();
        let source = self.clone();
        let closing = self.runtime.spawn(async move {
            let mut state = source.state.lock().await;
            if let Some(link) = state.link.take() {
                link.close().await;
            }
        });
        let _ = closing.await;
    }

    /// The current connection, or a new one if there is none or `is_unusable` says so.
    async fn link(&self, is_unusable: fn(&Link) -> bool) -> Result<Arc<Link>, ClientError> {
        let mut state = self.state.lock().await;
        if let Some(link) = state.link.as_ref().filter(|link| !is_unusable(link)) {
            return Ok(link.clone());
        }
        let link = Arc::new(state.dial.open().await?);
        Ok(state.link.insert(link).clone())
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T, ClientError> {
        let timeout = self.connect_timeout;
        let late = |_| {
            ClientError::new(
                ClientErrorKind::TimedOut,
                format!("not ready within {timeout:?}"),
            )
        };
        tokio::time::timeout(timeout, work).await.map_err(late)?
    }

    /// Does the work on the connection's runtime, for as long as someone waits for it and the client is open.
    async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, ClientError> {
        let shut = || ClientError::new(ClientErrorKind::Unavailable, "the client has shut down");
        if self.closed.is_cancelled() {
            return Err(shut());
        }
        let wanted = self.closed.child_token();
        let _waiting = wanted.clone().drop_guard();
        self.runtime
            .spawn(wanted.run_until_cancelled_owned(work))
            .await
            .ok()
            .flatten()
            .ok_or_else(shut)
    }
}
