//! Reading one of a server's lists, page by page.

use std::{collections::HashSet, sync::Arc, time::Duration};

use super::{
    ClientError,
    limits::{MAX_LIST_BYTES, MAX_PAGES},
    link::{Link, Options},
    replies,
};
use crate::rpc::{METHOD_NOT_FOUND, Object, Raw, Reply};

/// A list's method, and the key of its entries.
pub(super) type Kind = (&'static str, &'static str);

pub(super) const TOOLS: Kind = ("tools/list", "tools");
pub(super) const PROMPTS: Kind = ("prompts/list", "prompts");
pub(super) const RESOURCES: Kind = ("resources/list", "resources");
pub(super) const TEMPLATES: Kind = ("resources/templates/list", "resourceTemplates");

#[derive(Default)]
pub(super) struct Pages {
    pub(super) entries: Vec<Raw>,
    /// The shortest `ttlMs` of any page.
    pub(super) lifetime: Option<Duration>,
    /// The other fields of the last page, such as `_meta`.
    pub(super) fields: Object,
}

pub(super) fn are_equal(one: &[Raw], other: &[Raw]) -> bool {
    one.iter()
        .map(|it| it.get())
        .eq(other.iter().map(|it| it.get()))
}

/// `None` if the server has no such list.
pub(super) async fn read(
    link: &Arc<Link>,
    (method, key): Kind,
) -> Result<Option<Pages>, ClientError> {
    let (mut list, mut bytes, mut seen) = (Pages::default(), 0, HashSet::new());
    let mut params = Object::default();
    loop {
        let reply = link
            .request(method, &mut params, &Options::default())
            .await?;
        let page = match &reply {
            _ if reply.code() == Some(METHOD_NOT_FOUND) => return Ok(None),
            Reply::Error(error) => {
                return Err(ClientError::protocol(format!(
                    "it answered: {}",
                    replies::message(error)
                )));
            }
            Reply::Result(page) => page,
        };
        bytes += page.get().len();
        if bytes > MAX_LIST_BYTES {
            return Err(ClientError::protocol(format!(
                "its list is larger than {} MiB",
                MAX_LIST_BYTES >> 20
            )));
        }
        let page = Object::parse(page).unwrap_or_default();
        let entries: Vec<Raw> = page
            .read(key)
            .ok_or_else(|| ClientError::protocol(format!("its list has no `{key}` array")))?;
        // Such a server answers the empty cursor with its first page again.
        let is_first_again = list
            .entries
            .get(..entries.len())
            .is_some_and(|first| are_equal(first, &entries));
        if params.text("cursor").as_deref() == Some("") && !entries.is_empty() && is_first_again {
            return Ok(Some(list));
        }
        list.entries.extend(entries);
        list.lifetime = list
            .lifetime
            .into_iter()
            .chain(page.read("ttlMs").map(Duration::from_millis))
            .min();
        // Since 2026-07-28 an empty cursor is one like any other. Servers still write it for "none".
        let is_none =
            |next: &String| next.is_empty() && (link.version().is_older() || seen.contains(next));
        let Some(next) = page.text("nextCursor").filter(|next| !is_none(next)) else {
            list.fields = page;
            list.fields
                .retain(|field| field != key && field != "nextCursor");
            return Ok(Some(list));
        };
        params.set("cursor", &next);
        if !seen.insert(next) {
            return Err(ClientError::protocol(format!(
                "its list never ends: page {} repeats a cursor",
                seen.len() + 1
            )));
        } else if seen.len() == MAX_PAGES {
            return Err(ClientError::protocol(format!(
                "its list has more than {MAX_PAGES} pages"
            )));
        }
    }
}
