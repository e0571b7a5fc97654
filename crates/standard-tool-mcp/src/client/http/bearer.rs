//! A request with the token of a sign-in.

use std::sync::Arc;

use bytes::Bytes;
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use reqwest::Response;

use super::Remote;
use crate::{
    client::{ClientError, hub::Hub},
    oauth::Tokens,
};

impl Remote {
    pub(in crate::client) fn with_tokens(self, tokens: Option<Arc<Tokens>>) -> Self {
        // A user name in the URL is sent as a credential too.
        Self {
            tokens: tokens.filter(|_| self.url.username().is_empty()),
            ..self
        }
    }

    /// It is sent again only after a 401, and so never runs twice.
    pub(super) async fn send_with_token(
        &self,
        tokens: &Arc<Tokens>,
        hub: &Hub,
        method: Method,
        headers: HeaderMap,
        body: Option<Bytes>,
    ) -> Result<Response, ClientError> {
        let send = |token: Option<&String>| {
            let mut headers = headers.clone();
            if let Some((token, Ok(mut value))) =
                token.map(|token| (token, HeaderValue::try_from(format!("Bearer {token}"))))
            {
                hub.note_token(token);
                value.set_sensitive(true);
                headers.insert(AUTHORIZATION, value);
            }
            self.send(method.clone(), headers, body.clone())
        };
        let token = tokens.get().await;
        let mut response = send(token.as_ref().ok().and_then(Option::as_ref)).await?;
        // Servers without the optional stream may refuse it whatever the token.
        if response.status() == StatusCode::UNAUTHORIZED && method == Method::POST {
            response = send(Some(&tokens.replace(token?, challenge(&response)).await?)).await?;
            if response.status() == StatusCode::UNAUTHORIZED {
                return Err(tokens.sign_in_needed(challenge(&response)).await);
            }
        }
        if response.status() == StatusCode::FORBIDDEN
            && let Some(error) = tokens.lacks_scope(challenge(&response)).await
        {
            return Err(error);
        }
        Ok(response)
    }
}

fn challenge(response: &Response) -> Option<String> {
    let all = response
        .headers()
        .get_all(WWW_AUTHENTICATE)
        .into_iter()
        .filter_map(|value| value.to_str().ok());
    Some(all.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}
