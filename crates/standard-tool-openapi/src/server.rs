//! Where an operation's requests go.

use reqwest::Url;
use serde_json::Value;

use crate::{
    call::template::{Piece, pieces},
    document::{Document, items},
    error::{Reason, quoted},
};

pub(crate) fn http_url(text: &str) -> Option<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The first usable server of the first of `scopes` that lists any. The inner error is for whoever calls the tool:
/// without a server it can still be listed and documented.
pub(crate) fn declared(
    document: &Document<'_>,
    scopes: [&Value; 3],
    document_url: Option<&Url>,
) -> Result<Result<Url, Reason>, Reason> {
    let servers = scopes
        .into_iter()
        .map(|scope| items(&scope["servers"]))
        .find(|servers| !servers.is_empty());
    let mut problem = None;
    for server in servers.unwrap_or_default() {
        let template = server["url"].as_str().unwrap_or_default();
        let url = filled(document, template, server)?.and_then(|text| match document_url {
            Some(base) => base.join(if text.is_empty() { "/" } else { &text }).ok(),
            None => http_url(&text),
        });
        let why = match (url, document_url) {
            // Whoever serves a document would otherwise choose where the user's headers go.
            (Some(url), Some(base)) if url.origin() != base.origin() => format!(
                "the document names the server {}, which is not where it came from; if you trust that server, pass it as the base URL (--base-url)",
                quoted(url.as_str())
            ),
            (Some(url), _) => return Ok(Ok(url)),
            (None, _) => format!(
                "the server {} is not a whole HTTP URL; set a base URL",
                quoted(template)
            ),
        };
        problem.get_or_insert(why);
    }
    Ok(
        match (problem, document_url.and_then(|base| base.join("/").ok())) {
            (Some(problem), _) => Err(problem),
            (None, Some(origin)) => Ok(origin),
            (None, None) => Err("the document names no server; set a base URL".to_owned()),
        },
    )
}

/// A server's URL with each variable's default, if they all have one.
fn filled(
    document: &Document<'_>,
    template: &str,
    server: &Value,
) -> Result<Option<String>, Reason> {
    document.spend(64 + template.len())?;
    let mut filled = String::new();
    for piece in pieces(template) {
        let part = match piece {
            Piece::Literal(text) => text,
            Piece::Name(name) => match &server["variables"][&name]["default"] {
                Value::String(default) => default.clone(),
                Value::Number(default) => default.to_string(),
                _ => return Ok(None),
            },
        };
        document.spend(part.len())?;
        filled.push_str(&part);
    }
    Ok(Some(filled))
}
