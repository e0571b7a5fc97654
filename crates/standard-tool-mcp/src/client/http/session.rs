//! The requests of Streamable HTTP.

use std::sync::{Arc, OnceLock, atomic::Ordering};

use http::{
    HeaderMap, HeaderValue, Method,
    header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE},
};
use reqwest::Response;
use standard_tool::BoxFuture;

use super::{Remote, events, status};
use crate::{
    client::{
        ClientError,
        limits::MAX_MESSAGE_BYTES,
        link::{Link, Options},
        mend, replies,
    },
    rpc::{Object, Reply, headers},
};

const SESSION: &str = "mcp-session-id";

pub(in crate::client) struct Session {
    remote: Arc<Remote>,
    /// Only an older server may give one.
    id: OnceLock<HeaderValue>,
}

impl Session {
    pub(in crate::client) fn new(remote: Arc<Remote>) -> Self {
        Self {
            remote,
            id: OnceLock::new(),
        }
    }

    pub(in crate::client) fn headers(
        &self,
        link: &Link,
        request: Option<(&str, &Object)>,
        options: &Options<'_>,
    ) -> HeaderMap {
        let mut all = HeaderMap::new();
        all.insert(
            ACCEPT,
            HeaderValue::from_static("text/event-stream, application/json"),
        );
        all.insert(ACCEPT_ENCODING, standard_tool_http::ACCEPT_ENCODING);
        all.extend(self.remote.headers.clone());
        all.extend(options.headers.clone());
        if request.is_some_and(|(method, _)| method == "initialize") {
            return all;
        }
        all.insert(headers::VERSION, HeaderValue::from_static(link.version().0));
        if let Some(id) = self.id.get() {
            all.insert(SESSION, id.clone());
        }
        if let Some((method, params)) = request.filter(|_| !link.version().is_older()) {
            let routing = headers::expected(method, params, options.mirrored).into_iter();
            all.extend(routing.filter_map(|(name, text)| Some((name, headers::encode(&text?)?))));
        }
        all
    }

    #[cfg_attr(not(feature = "oauth"), expect(unused_variables))]
    pub(super) async fn send(
        &self,
        link: &Link,
        method: Method,
        headers: HeaderMap,
        body: Option<String>,
    ) -> Result<Response, ClientError> {
        let body = body.map(Into::into);
        #[cfg(feature = "oauth")]
        if let Some(tokens) = self
            .remote
            .tokens
            .as_ref()
            .filter(|_| !headers.contains_key(http::header::AUTHORIZATION))
        {
            return self
                .remote
                .send_with_token(tokens, &link.hub, method, headers, body)
                .await;
        }
        self.remote.send(method, headers, body).await
    }

    /// Sends a message, and routes what the response holds.
    pub(in crate::client) async fn post(
        &self,
        link: &Arc<Link>,
        id: Option<u64>,
        text: String,
        headers: HeaderMap,
    ) -> Result<(), ClientError> {
        let is_initialize = !headers.contains_key(headers::VERSION);
        let response = self
            .send(link, Method::POST, headers.clone(), Some(text))
            .await?;
        if let Some(session) = response.headers().get(SESSION).filter(|_| is_initialize) {
            _ = self.id.set(session.clone());
        }
        let code = response.status();
        match (code.as_u16(), id) {
            // The reply comes on the stream that belongs to no request.
            (202 | 204, Some(_)) => {
                link.spawn(listen_for_replies(link.clone()));
                Ok(())
            }
            (200..300, None) => Ok(()),
            (404 | 410, _) if headers.contains_key(SESSION) => Err(expire(link)),
            (401 | 403 | 429, _) | (_, None) => Err(status::of_status(code)),
            (200..300, Some(id)) if is_stream(&response) => {
                events::until_reply(self, link, id, response, headers).await
            }
            (_, Some(id)) => {
                let reply = read_reply(response).await;
                // The specification says 404 for a session that is gone, and many servers say otherwise.
                let names_session =
                    |error| replies::message(error).to_lowercase().contains("session");
                if headers.contains_key(SESSION) {
                    match &reply {
                        Ok((Reply::Error(error), is_ours))
                            if code == 400 && (!is_ours || names_session(error)) =>
                        {
                            return Err(expire(link));
                        }
                        Ok((Reply::Error(error), _)) if names_session(error) => drop(expire(link)),
                        Err(_) if code == 400 => return Err(expire(link)),
                        _ => {}
                    }
                }
                link.routes.reply(id, reply.map(|(reply, _)| reply));
                Ok(())
            }
        }
    }

    /// A server need not support this, and one that has gone has no session left.
    pub(in crate::client) async fn end(&self, link: &Link) {
        if self.id.get().is_some() {
            _ = self
                .send(
                    link,
                    Method::DELETE,
                    self.headers(link, None, &Options::default()),
                    None,
                )
                .await;
        }
    }
}

fn listen_for_replies(link: Arc<Link>) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        if link.version().is_older() {
            link.subscribe(&[]).await
        }
    })
}

fn expire(link: &Link) -> ClientError {
    link.is_expired.store(true, Ordering::Relaxed);
    status::session_ended()
}

/// The reply in a response that is no stream, and whether it names a request.
async fn read_reply(response: Response) -> Result<(Reply, bool), ClientError> {
    let (code, media_type) = (response.status(), media_type(&response));
    let body = standard_tool_http::read(response, MAX_MESSAGE_BYTES).await;
    let body = body.map_err(|error| {
        if code.is_success() {
            status::of_body(error)
        } else {
            status::of_status(code)
        }
    })?;
    let fields = serde_json::from_str::<Object>(&mend::text(&body.bytes));
    if !code.is_success()
        && !fields
            .as_ref()
            .is_ok_and(|it| it.has("jsonrpc") && it.has("error"))
    {
        return Err(status::of_status(code));
    } else if body.is_cut {
        return Err(ClientError::too_large(MAX_MESSAGE_BYTES));
    } else if media_type != "application/json" && !body.bytes.starts_with(b"{") {
        return Err(ClientError::protocol(format!(
            "it answered with {media_type:.100}, which is not MCP"
        )));
    }
    let mut fields = fields.map_err(|error| ClientError::unreadable(error.to_string()))?;
    let reply = fields
        .take("error")
        .map(Reply::Error)
        .or(fields.take("result").map(Reply::Result));
    Ok((
        reply.ok_or_else(ClientError::empty_reply)?,
        fields.read::<u64>("id").is_some(),
    ))
}

pub(super) fn is_stream(response: &Response) -> bool {
    media_type(response) == "text/event-stream"
}

fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE);
    let essence = header.and_then(|header| header.to_str().ok()?.split(';').next());
    essence
        .unwrap_or("no content type")
        .trim()
        .to_ascii_lowercase()
}
