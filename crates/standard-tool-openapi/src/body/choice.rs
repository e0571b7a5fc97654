//! Chooses the media type of a request body.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{Types, document::openapi::named_types};

use crate::{
    call::body::Encoding,
    document::{Document, entries},
    error::{Reason, quoted},
    media_type::{Format, concrete},
    schema::{fields_hold_file, is_file},
};

pub(super) struct Choice<'a> {
    pub(super) media_type: &'a str,
    pub(super) media: &'a Value,
    pub(super) encoding: Encoding,
}

/// The best offer that can be written. There is none if nothing is offered.
pub(super) fn choose<'a>(
    document: &Document<'a>,
    content: &'a Value,
) -> Result<Option<Choice<'a>>, Reason> {
    let mut offers: Vec<_> = entries(content)
        .map(|(name, media)| (Format::of(name), name, document.media(media)))
        .collect();
    document.spend(offers.iter().map(|(_, name, _)| 64 + name.len()).sum())?;
    offers.sort_by_key(|&(format, name, _)| (format, name.contains('*'), name));
    // Only multipart can carry a file, even where a document offers the same schema as JSON.
    if let Some(multipart) = offers
        .iter()
        .position(|(format, ..)| *format == Format::Multipart)
        && fields_hold_file(document, &offers[0].2["schema"])?
    {
        offers.swap(0, multipart);
    }

    for &(format, media_type, media) in &offers {
        let is_list = media.get("itemSchema").is_some()
            || named_types(document.resolve(&media["schema"])?) == Some(Types::ARRAY);
        let is_lines = is_list
            && ["jsonl", "ndjson", "json-seq"]
                .iter()
                .any(|name| media_type.contains(name));
        let chosen = if is_lines {
            Some(Encoding::JsonLines)
        } else {
            encoding(document, format, &media["schema"])?
        };
        if let Some(encoding) = chosen {
            return Ok(Some(Choice {
                media_type,
                media,
                encoding,
            }));
        }
    }
    match offers.first() {
        Some((_, best, _)) => Err(format!(
            "writing its schema as {} is not supported",
            quoted(best)
        )),
        None => Ok(None),
    }
}

/// The merge patch that is offered beside a chosen JSON Patch, for the same values.
///
/// Kubernetes gives both one schema, of an object. JSON Patch is always a list, so the type has to
/// follow the value.
pub(super) fn merge_patch_type<'a>(
    document: &Document<'a>,
    content: &'a Value,
    chosen: &Choice<'a>,
) -> Result<Option<String>, Reason> {
    let is_named = |media_type: &str, name| media_type.to_ascii_lowercase().contains(name);
    if !is_named(chosen.media_type, "json-patch+json") {
        return Ok(None);
    }
    let offers = entries(content).filter(|(name, _)| is_named(name, "merge-patch+json"));
    // The plain one has a shorter name than Kubernetes' `strategic-merge-patch`.
    let Some((media_type, media)) = offers.min_by_key(|(name, _)| (name.len(), *name)) else {
        return Ok(None);
    };
    // Some documents describe JSON Patch by one of its steps, which is no merge patch.
    let fields = |media: &'a Value| -> Result<HashSet<&str>, Reason> {
        let properties = document.properties(&document.alternatives(&media["schema"])?)?;
        Ok(properties.into_iter().map(|(name, _)| name).collect())
    };
    let is_same = fields(chosen.media)?.is_subset(&fields(document.media(media))?);
    Ok(concrete(media_type).filter(|_| is_same).map(str::to_owned))
}

/// How values of a schema are written in a format, if they can be.
fn encoding<'a>(
    document: &Document<'a>,
    format: Format,
    schema: &'a Value,
) -> Result<Option<Encoding>, Reason> {
    let alternatives = document.alternatives(schema)?;
    let mut named: Types = alternatives
        .iter()
        .filter_map(|one| named_types(one))
        .collect();
    if alternatives
        .iter()
        .any(|one| one.get("properties").is_some())
    {
        named = named | Types::OBJECT;
    }
    let is_never_object =
        !named.overlaps(Types::OBJECT) && named.overlaps(Types::ARRAY | Types::STRING);
    let is_never_text = !named.overlaps(Types::STRING) && named.overlaps(Types::CONTAINER);
    Ok(match format {
        Format::Json | Format::JsonDialect => Some(Encoding::Json),
        Format::Form | Format::Multipart if is_never_object => None,
        Format::Form => Some(Encoding::Form),
        Format::Multipart => Some(Encoding::Multipart),
        Format::Any if schema.is_null() || alternatives.into_iter().any(is_file) => {
            Some(Encoding::Bytes)
        }
        Format::Any => Some(Encoding::Json),
        Format::Text | Format::Bytes if is_never_text => None,
        Format::Text => Some(Encoding::Text),
        Format::Bytes => Some(Encoding::Bytes),
    })
}
