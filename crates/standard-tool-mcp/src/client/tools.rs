//! From a server's list to standard tools.

use std::sync::Arc;

use serde_json::{Map, Value};
use standard_tool::{Definition, Meta};

use super::{call::Imported, hub::Role, listing::Listing, source::Source};
use crate::{
    RawList, Snapshot,
    entry::{self, AS_WRITTEN},
    list,
    rpc::raw,
};

pub(super) fn snapshot(source: &Arc<Source>, listing: &Listing, is_cached: bool) -> Snapshot {
    let audience = &source.hub.audience;
    let server = listing.introduction.version;
    let carries_tasks = audience
        .client()
        .is_some_and(|client| source.carries_tasks(client.hello.version, server));
    let drops_tasks = audience.is_proxied() && !carries_tasks;

    let entries = listing
        .tools
        .iter()
        .map(|text| serde_json::from_str(text.get()).unwrap_or_default());
    let (tools, skipped) = list::read(entries, |index, mut entry: Value| {
        if drops_tasks && let Some(support) = entry.pointer_mut("/execution/taskSupport") {
            if support == "required" {
                return Err("it runs only as an MCP task, which needs one server and a client of its era on stdio".into());
            }
            *support = "forbidden".into();
        }
        #[cfg(feature = "http-client")]
        let mirrored = match source.dial.is_remote() && !server.is_older() {
            true => crate::rpc::headers::mirrored(&entry["inputSchema"]).ok_or(
                "its input schema has an invalid `x-mcp-header`: each must name a different header, on a \
                 string, integer or boolean that is reached through `properties` alone",
            )?,
            false => Vec::new(),
        };
        if audience.is_proxied() {
            keep_as_written(&mut entry);
        }
        // In front of one server, its client has the output schema, and decides what a bad result costs.
        let definition: Definition = entry::read(entry, source.role() != Role::Single)?;
        let imported = Imported {
            source: source.clone(),
            name: definition.name().to_owned(),
            has_output_schema: definition.output_schema().is_some(),
            cached: listing.tools.get(index).filter(|_| is_cached).cloned(),
            #[cfg(feature = "http-client")]
            mirrored,
        };
        Ok(imported.into_tool(definition))
    });
    Snapshot {
        tools,
        skipped,
        raw: vec![RawList::new(raw(&listing.tools).get().to_owned())],
    }
}

/// Notes what reading the entry will change or fill in, so that the gateway lists it as it came.
fn keep_as_written(entry: &mut Value) {
    let Value::Object(fields) = entry else {
        return;
    };
    let mut written = Map::new();
    written.extend(
        fields
            .get("outputSchema")
            .map(|schema| ("outputSchema".to_owned(), schema.clone())),
    );
    if !fields.contains_key("description") {
        written.insert("description".into(), "".into());
    }
    if let Some(title) = fields
        .get("annotations")
        .and_then(|it| it.get("title"))
        .filter(|_| !fields.contains_key("title"))
    {
        written.insert("title".into(), title.clone());
    }
    // A server that marks a tool so asks by itself, and its user should be asked once.
    if let Some(Value::Object(meta)) = fields.get_mut("_meta") {
        written.extend(
            entry::take(meta, Meta::NEEDS_APPROVAL)
                .map(|mark| (Meta::NEEDS_APPROVAL.to_owned(), mark)),
        );
    }
    fields.insert(AS_WRITTEN.into(), written.into());
}
