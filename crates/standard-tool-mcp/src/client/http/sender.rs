//! The requests of rmcp's HTTP transport. Its own sender parses each body, and decodes no compression.

use std::sync::{Arc, atomic::Ordering};

use futures_util::StreamExt;
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE},
};
use reqwest::{RequestBuilder, Response, Url};
use rmcp::{
    model::{ClientJsonRpcMessage, GetExtensions, RequestId, ServerJsonRpcMessage},
    transport::streamable_http_client::{StreamableHttpClient, StreamableHttpPostResponse},
};

use super::{
    events::{self, Events},
    status::{self, Failure},
};
use crate::client::{
    ClientError, exchange,
    headers::HeaderTable,
    incoming,
    limits::MAX_MESSAGE_BYTES,
    watched::{News, StaleOnDrop},
};

const SESSION: &str = "mcp-session-id";

#[derive(Clone)]
pub(super) struct Sender {
    pub(super) client: reqwest::Client,
    pub(super) url: Url,
    pub(super) news: Arc<News>,
}

impl Sender {
    fn request(&self, method: Method, session: Option<&str>, own: HeaderTable) -> RequestBuilder {
        let mut headers = HeaderMap::new();
        headers.insert(
            ACCEPT,
            HeaderValue::from_static("text/event-stream, application/json"),
        );
        headers.insert(ACCEPT_ENCODING, standard_tool_http::ACCEPT_ENCODING);
        if method == Method::POST {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        for (name, value) in own {
            headers.insert(name, value);
        }
        let request = self
            .client
            .request(method, self.url.clone())
            .headers(headers);
        match session {
            Some(session) => request.header(SESSION, session),
            None => request,
        }
    }

    /// The message in a response that is no stream.
    async fn reply(
        &self,
        response: Response,
        id: &RequestId,
    ) -> Result<ServerJsonRpcMessage, Failure> {
        let (code, media_type) = (response.status(), media_type(&response));
        let body = standard_tool_http::read(response, MAX_MESSAGE_BYTES).await;
        if !code.is_success() && !body.as_ref().is_ok_and(|body| is_rpc_error(&body.bytes)) {
            return Err(status::of_status(code));
        }
        let body = body.map_err(status::of_body)?;
        if body.is_cut {
            return Err(Failure::Client(ClientError::too_large(MAX_MESSAGE_BYTES)));
        }
        let is_json = media_type == "application/json" || body.bytes.starts_with(b"{");
        let message = is_json.then(|| incoming::read(&body.bytes, Some(id), &self.news.waiting));
        let refusal =
            || status::not_mcp(format!("it answered with {media_type}, which is not MCP"));
        message.flatten().ok_or_else(refusal)
    }
}

impl StreamableHttpClient for Sender {
    type Error = ClientError;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        mut headers: HeaderTable,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let mut id = None;
        if let ClientJsonRpcMessage::Request(sent) = &message {
            id = Some(&sent.id);
            if let Some(computed) = sent.request.extensions().get() {
                headers.extend(HeaderTable::clone(computed));
            }
        }
        let body = exchange::write(&message).ok_or(Failure::Client(ClientError::closed()))?;
        let request = self.request(Method::POST, session.as_deref(), headers);
        let response = request
            .body(body)
            .send()
            .await
            .map_err(status::of_request)?;

        let code = response.status();
        if code == StatusCode::NOT_FOUND && session.is_some() {
            self.news.is_expired.store(true, Ordering::Relaxed);
            return Err(Failure::SessionExpired);
        }
        let session = response.headers().get(SESSION);
        let session = session.and_then(|id| Some(id.to_str().ok()?.to_owned()));
        match (code.as_u16(), id) {
            (202 | 204, _) | (200..300, None) => Ok(StreamableHttpPostResponse::Accepted),
            (401 | 403 | 429, _) | (_, None) => Err(status::of_status(code)),
            (200..300, _) if is_stream(&response) => {
                let events = events::read(response, self.news.clone());
                Ok(StreamableHttpPostResponse::Sse(events, session))
            }
            (_, Some(id)) => {
                let reply = self.reply(response, id).await?;
                Ok(StreamableHttpPostResponse::Json(reply, session))
            }
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: HeaderTable,
    ) -> Result<(), Failure> {
        // A server need not support this, and one that has gone has no session left.
        let _ = self
            .request(Method::DELETE, Some(&session), headers)
            .send()
            .await;
        Ok(())
    }

    /// Opens the stream on which an older server sends its notifications, or resumes one that broke.
    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: HeaderTable,
    ) -> Result<Events, Failure> {
        let mut request = self.request(Method::GET, session.as_deref(), headers);
        if let Some(id) = last_event {
            request = request.header("last-event-id", id);
        }
        let response = request.send().await.map_err(status::of_request)?;
        // Servers without this optional stream answer 404 too, so only a POST shows that the session is gone.
        if !response.status().is_success() || !is_stream(&response) {
            return Err(Failure::ServerDoesNotSupportSse);
        }
        let stale = StaleOnDrop(self.news.stale.clone());
        let events = events::read(response, self.news.clone()).inspect(move |_| {
            let _held = &stale;
        });
        Ok(events.boxed())
    }
}

fn is_rpc_error(body: &[u8]) -> bool {
    matches!(
        serde_json::from_slice(body),
        Ok(ServerJsonRpcMessage::Error(_))
    )
}

fn is_stream(response: &Response) -> bool {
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
