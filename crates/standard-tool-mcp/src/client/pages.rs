//! Reading a server's list, page by page.

use std::collections::HashSet;

use rmcp::model::{
    ClientRequest, ErrorCode, ListToolsRequest, PaginatedRequestParams, ServerResult,
};
use serde_json::Value;

use super::{
    ClientError, ClientErrorKind,
    exchange::{Exchange, Reply},
    limits::{MAX_MESSAGE_BYTES, MAX_PAGES},
    link::Link,
};
use crate::wire::read::error_message;

/// What a server offers. The entries stay JSON, so that one that rmcp can't read doesn't hide the others.
#[derive(Default)]
pub(super) struct Listing {
    /// Each page as it arrived.
    pub(super) texts: Vec<String>,
    pub(super) entries: Vec<Value>,
    /// The tools that rmcp refuses for their `x-mcp-header`.
    pub(super) misrouted: Vec<String>,
    pub(super) instructions: Option<String>,
}

struct Page {
    text: String,
    entries: Vec<Value>,
    misrouted: Vec<String>,
    next: Option<String>,
}

pub(super) async fn read(link: &Link) -> Result<Listing, ClientError> {
    let mut listing = Listing {
        instructions: link.instructions(),
        ..Listing::default()
    };
    let mut seen = HashSet::new();
    let mut cursor: Option<String> = None;
    loop {
        let page = page(link, cursor.clone()).await?;
        // Such a server answers the empty cursor with its first page again.
        if cursor.as_deref() == Some("")
            && !page.entries.is_empty()
            && listing.entries.starts_with(&page.entries)
        {
            return Ok(listing);
        }
        listing.texts.push(page.text);
        listing.entries.extend(page.entries);
        listing.misrouted.extend(page.misrouted);
        let Some(next) = page.next else {
            return Ok(listing);
        };
        // Since 2026-07-28 an empty cursor is one like any other. Servers still write it for "none".
        if next.is_empty() && (link.is_before_2026() || seen.contains(&next)) {
            return Ok(listing);
        }
        if !seen.insert(next.clone()) {
            let number = seen.len() + 1;
            return Err(protocol(format!(
                "its list never ends: page {number} repeats a cursor"
            )));
        } else if seen.len() == MAX_PAGES {
            return Err(protocol(format!(
                "its list has more than {MAX_PAGES} pages"
            )));
        }
        cursor = Some(next);
    }
}

async fn page(link: &Link, cursor: Option<String>) -> Result<Page, ClientError> {
    let request =
        ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
    let request = ClientRequest::ListToolsRequest(request);
    let (reply, accepted) = link.request(request, Exchange::default(), None).await?;
    let unreadable = |reason: String| protocol(format!("its list can't be read: {reason}"));
    let text = match reply {
        Reply::Result(text) => text,
        Reply::Error(error) if error["code"] == ErrorCode::METHOD_NOT_FOUND.0 => {
            return Err(protocol("it offers no tools".into()));
        }
        Reply::Error(error) => {
            return Err(protocol(format!("it answered: {}", error_message(&error))));
        }
        Reply::Unreadable(reason) => return Err(unreadable(reason)),
        Reply::TooLarge => return Err(ClientError::too_large(MAX_MESSAGE_BYTES)),
    };
    let mut page: Value =
        serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))?;
    let Some(Value::Array(entries)) = page.get_mut("tools").map(Value::take) else {
        return Err(protocol("its list has no `tools` array".into()));
    };
    Ok(Page {
        text,
        misrouted: left_out(&entries, &accepted),
        entries,
        next: page["nextCursor"].as_str().map(str::to_owned),
    })
}

fn left_out(entries: &[Value], accepted: &ServerResult) -> Vec<String> {
    let ServerResult::ListToolsResult(accepted) = accepted else {
        return Vec::new();
    };
    let accepted: HashSet<&str> = accepted.tools.iter().map(|tool| &*tool.name).collect();
    let names = entries.iter().filter_map(|entry| entry["name"].as_str());
    names
        .filter(|name| !accepted.contains(name))
        .map(str::to_owned)
        .collect()
}

fn protocol(message: String) -> ClientError {
    ClientError::new(ClientErrorKind::Protocol, message)
}
