//! `--from URL`. The URL may hold a key, so no message repeats more of it than its origin and path.

use std::time::Duration;

use http::{
    HeaderMap, StatusCode,
    header::{ACCEPT, ACCEPT_ENCODING, HeaderValue, LOCATION},
};
use reqwest::{
    Client, Response, Url,
    redirect::{Action, Attempt, Policy},
};
use standard_tool_http::BodyError;

use super::headers;
use crate::{Failure, Flags, files, variables::expand};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const REDIRECTS: usize = 10;
const ACCEPTED: HeaderValue =
    HeaderValue::from_static("application/json, application/yaml;q=0.9, */*;q=0.5");

pub(crate) struct Fetched {
    /// For messages.
    pub(crate) name: String,
    /// Where the redirects ended.
    pub(crate) url: Url,
    pub(crate) text: String,
}

pub(crate) fn is_url(from: &str) -> bool {
    from.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

pub(crate) async fn fetch(from: &str, flags: &Flags) -> Result<Fetched, Failure> {
    let refused = |problem: String| Failure::usage(format!("--from: {problem}"));
    let url = Url::parse(&expand(from).map_err(refused)?)
        .map_err(|error| refused(format!("the URL is not valid: {error}")))?;
    let name = shown(&url);
    let failed = |why: String| Failure::unavailable(format!("cannot fetch {name}: {why}"));
    let broke = |error: reqwest::Error| failed(Failure::from(error.without_url()).to_string());

    let client = standard_tool_http::client()
        .timeout(super::timeout(flags)?.unwrap_or(DEFAULT_TIMEOUT))
        .redirect(Policy::custom(within_origin))
        .build()
        .map_err(broke)?;
    let headers = headers::read(flags)?;
    // The headers are the API's. Another host that only has its document gets them if it asks.
    let holds_back = !headers.is_empty() && has_api_elsewhere(&url, flags);
    let first = if holds_back {
        HeaderMap::new()
    } else {
        headers.clone()
    };
    let mut response = get(&client, &url, first).await.map_err(broke)?;
    let asks = [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&response.status());
    if holds_back && asks {
        response = get(&client, &url, headers).await.map_err(broke)?;
    }
    if !response.status().is_success() {
        return Err(failed(refusal(&response)));
    }

    // reqwest has moved a user name and password to a header, and calls need them too.
    let mut last = response.url().clone();
    _ = last.set_username(url.username());
    _ = last.set_password(url.password());
    // One byte more than the limit is what makes `files::read` refuse.
    let body = match standard_tool_http::read(response, files::MAX_BYTES + 1).await {
        Ok(body) => body,
        Err(BodyError::Transport(error)) => return Err(broke(error)),
        Err(error) => return Err(failed(error.to_string())),
    };
    let text = files::decode(&files::read(body.bytes.as_slice(), &name)?, &name)?;
    if text.trim_start().starts_with('<') {
        return Err(Failure::usage(format!(
            "{name} is a web page; give the URL of the document itself, such as /openapi.json"
        )));
    }
    Ok(Fetched {
        name,
        url: last,
        text,
    })
}

async fn get(client: &Client, url: &Url, mut headers: HeaderMap) -> reqwest::Result<Response> {
    headers.entry(ACCEPT).or_insert(ACCEPTED);
    headers
        .entry(ACCEPT_ENCODING)
        .or_insert(standard_tool_http::ACCEPT_ENCODING);
    client.get(url.clone()).headers(headers).send().await
}

fn has_api_elsewhere(url: &Url, flags: &Flags) -> bool {
    flags.get("base-url").is_some_and(|base| {
        let base = expand(base).ok().and_then(|base| Url::parse(&base).ok());
        base.is_none_or(|base| base.origin() != url.origin())
    })
}

/// The origin decides where headers and calls go, so only the user may change it.
fn within_origin(attempt: Attempt<'_>) -> Action {
    let first = attempt.previous().first();
    if first.is_none_or(|first| first.origin() != attempt.url().origin()) {
        attempt.stop()
    } else if attempt.previous().len() > REDIRECTS {
        attempt.error(format!("more than {REDIRECTS} redirects"))
    } else {
        attempt.follow()
    }
}

fn refusal(response: &Response) -> String {
    let status = response.status();
    let location = response
        .headers()
        .get(LOCATION)
        .filter(|_| status.is_redirection());
    match location.and_then(|location| response.url().join(location.to_str().ok()?).ok()) {
        Some(target) => format!(
            "it redirects to another origin; if you trust {}, pass that to --from",
            shown(&target)
        ),
        None => format!("HTTP {status}"),
    }
}

fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
