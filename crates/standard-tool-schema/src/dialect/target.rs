//! Chooses the conversion for a [`Target`].

use serde_json::Value;
use standard_tool_core::{ConversionError, Target};

use super::{draft07, openapi};
use crate::{
    document::{DRAFT_2020_12, Document, Draft, mend::is_slip, upgrade},
    walk,
};

/// Writes a schema of any draft for a target.
pub fn to(target: &Target, schema: &Value) -> Result<Value, ConversionError> {
    let converted = if *target == Target::DRAFT_2020_12 {
        upgraded(schema).unwrap_or_else(|| Ok(schema.clone()))
    } else if *target == Target::DRAFT_07 && is_sound_draft_07(schema) {
        Ok(schema.clone())
    } else if *target == Target::DRAFT_07 {
        read_whole(schema).and_then(|document| draft07::convert(&document))
    } else if *target == Target::OPENAPI_3_0 {
        read_whole(schema).and_then(|document| openapi::convert(&document))
    } else {
        Err("the target is unknown; use draft-2020-12, draft-07 or openapi-3.0".to_owned())
    };
    converted.map_err(|reason| ConversionError::new(target, reason))
}

fn is_sound_draft_07(schema: &Value) -> bool {
    Draft::of(schema) == Draft::Seven && !walk::any_keyword(schema, &breaks_draft_07)
}

/// A node's own pointer in `$id` is a slip only from 2019-09 on.
fn breaks_draft_07(keyword: &str, value: &Value) -> bool {
    keyword != "$id" && is_slip(keyword, value)
}

/// The schema as draft 2020-12, or `None` if it is that already.
pub(crate) fn upgraded(schema: &Value) -> Option<Result<Value, String>> {
    if !upgrade::is_needed(schema) {
        return None;
    }
    Some(read_whole(schema).map(|document| document.into_dialect(DRAFT_2020_12, "$defs")))
}

/// Asks anyone's schema for draft 2020-12, and settles for a draft-07 that can be converted.
pub fn modern(
    ask: impl Fn(&Target) -> Result<Value, ConversionError>,
) -> Result<Value, ConversionError> {
    let schema = match ask(&Target::DRAFT_2020_12) {
        Ok(schema) => schema,
        Err(refusal) => ask(&Target::DRAFT_07).map_err(|_| refusal)?,
    };
    let converted = upgraded(&schema).unwrap_or(Ok(schema));
    converted.map_err(|reason| ConversionError::new(&Target::DRAFT_2020_12, reason))
}

/// A reference that was lost would change the verdicts.
fn read_whole(schema: &Value) -> Result<Document, String> {
    let mut document = Document::new(schema);
    match document.unresolved.pop() {
        Some(reason) => Err(reason),
        None => Ok(document),
    }
}
