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
) -> Result<Result<Url, Reason>, Reason> {
    let servers = scopes
        .into_iter()
        .map(|scope| items(&scope["servers"]))
        .find(|servers| !servers.is_empty());
    let mut problem = None;
    for server in servers.unwrap_or_default() {
        let template = server["url"].as_str().unwrap_or_default();
        document.spend(64 + template.len())?;
        let (mut filled, mut complete) = (String::new(), true);
        for piece in pieces(template) {
            let part = match piece {
                Piece::Literal(text) => text,
                Piece::Name(name) => match &server["variables"][&name]["default"] {
                    Value::String(default) => default.clone(),
                    Value::Number(default) => default.to_string(),
                    _ => {
                        complete = false;
                        break;
                    }
                },
            };
            document.spend(part.len())?;
            filled.push_str(&part);
        }
        match http_url(&filled).filter(|_| complete) {
            Some(url) => return Ok(Ok(url)),
            None => problem.get_or_insert_with(|| {
                format!("the server {} is not a whole HTTP URL", quoted(template))
            }),
        };
    }
    Ok(Err(problem.unwrap_or_else(|| {
        "the document names no server".to_owned()
    })))
}
