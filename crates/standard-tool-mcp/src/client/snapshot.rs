//! A client's tools as of its last listing.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use standard_tool::{BoxFuture, ToolSet};
use tokio::sync::watch;

use super::{ClientError, call, pages::Listing, source::Source};
use standard_tool::Skipped;

use crate::{RawList, entry::marks_a_header, list};

const MISROUTED: &str = "its input schema has an invalid `x-mcp-header`: each must name a different header, on a \
                         string, integer or boolean that is reached through `properties` alone";

#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) tools: ToolSet,
    pub(super) skipped: Vec<Skipped>,
    pub(super) instructions: Option<String>,
    pub(super) raw: RawList,
    /// Of the listing that the rest was made from.
    fingerprint: Option<u64>,
    failure: Option<String>,
}

/// Lists the tools again, and says whether that changed them. A failure leaves them as they were.
///
/// Boxed, so that connecting is compiled here and not again in each program that awaits it.
pub(super) fn refresh<'a>(
    source: &'a Arc<Source>,
    snapshot: &'a watch::Sender<Snapshot>,
) -> BoxFuture<'a, Result<bool, ClientError>> {
    Box::pin(list_again(source, snapshot))
}

async fn list_again(
    source: &Arc<Source>,
    snapshot: &watch::Sender<Snapshot>,
) -> Result<bool, ClientError> {
    let listing = source
        .list()
        .await
        .inspect_err(|error| set_failure(snapshot, Some(error.to_string())))?;
    let mut hasher = DefaultHasher::new();
    // A page's text has more in it than tools, such as a cursor that is new each time.
    (&listing.entries, &listing.misrouted, &listing.instructions).hash(&mut hasher);
    let fingerprint = Some(hasher.finish());
    if snapshot.borrow().fingerprint == fingerprint {
        set_failure(snapshot, None);
        return Ok(false);
    }
    snapshot.send_replace(Snapshot {
        fingerprint,
        ..Snapshot::new(source, listing)
    });
    Ok(true)
}

fn set_failure(snapshot: &watch::Sender<Snapshot>, failure: Option<String>) {
    snapshot.send_if_modified(|snapshot| {
        let has_changed = snapshot.failure != failure;
        snapshot.failure = failure;
        has_changed
    });
}

impl Snapshot {
    fn new(source: &Arc<Source>, listing: Listing) -> Self {
        let routed: HashSet<String> = listing
            .entries
            .iter()
            .filter(|entry| marks_a_header(&entry["inputSchema"]))
            .filter_map(|entry| Some(entry["name"].as_str()?.to_owned()))
            .collect();
        let misrouted: HashSet<String> = listing.misrouted.into_iter().collect();
        let (tools, skipped) = list::read(listing.entries, |definition| {
            if misrouted.contains(definition.name()) {
                return Err(MISROUTED.into());
            }
            let has_header_arguments = routed.contains(definition.name());
            Ok(call::tool(source, definition, has_header_arguments))
        });
        Self {
            tools,
            skipped,
            instructions: listing.instructions,
            raw: RawList::new(listing.texts),
            ..Self::default()
        }
    }
}
