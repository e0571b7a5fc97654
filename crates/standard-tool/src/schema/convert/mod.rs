//! Between dialects. A converted schema gives the verdicts of the original, or the conversion is refused.

mod draft07;
mod openapi;
pub(super) mod slips;
mod unevaluated;
pub(super) mod upgrade;

use serde_json::Value;

use self::upgrade::Draft;
use super::document::Document;
use crate::{ConversionError, Target};

pub(super) const DRAFT_2020_12: &str = "https://json-schema.org/draft/2020-12/schema";

/// Ends a conversion whose copies of subschemas multiply, or never end.
#[derive(Default)]
struct Growth {
    nodes: usize,
}

impl Growth {
    const MAX_NODES: usize = 100_000;
    const MAX_DEPTH: usize = 127;

    fn count(&mut self, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        if self.nodes > Self::MAX_NODES || depth > Self::MAX_DEPTH {
            return Err(format!(
                "once expanded it exceeds {} parts or {} levels",
                Self::MAX_NODES,
                Self::MAX_DEPTH
            ));
        }
        Ok(())
    }
}

pub(super) fn to(target: &Target, schema: &Value) -> Result<Value, ConversionError> {
    let converted = if *target == Target::DRAFT_2020_12 {
        upgraded(schema).unwrap_or_else(|| Ok(schema.clone()))
    } else if *target == Target::DRAFT_07 && Draft::of(schema) == Draft::Seven {
        Ok(schema.clone())
    } else if *target == Target::DRAFT_07 {
        read(schema).and_then(draft07::convert)
    } else if *target == Target::OPENAPI_3_0 {
        read(schema).and_then(|document| openapi::convert(&document))
    } else {
        Err("the target is unknown; use draft-2020-12, draft-07 or openapi-3.0".to_owned())
    };
    converted.map_err(|reason| ConversionError::new(target, reason))
}

/// The schema as draft 2020-12, or `None` if it is that already.
pub(super) fn upgraded(schema: &Value) -> Option<Result<Value, String>> {
    upgrade::is_needed(schema).then(|| Ok(read(schema)?.into_schema(DRAFT_2020_12, "$defs")))
}

/// Asks anyone's schema for draft 2020-12, and settles for a draft-07 that can be converted.
pub(crate) fn modern(
    ask: impl Fn(&Target) -> Result<Value, ConversionError>,
) -> Result<Value, ConversionError> {
    let schema = ask(&Target::DRAFT_2020_12)
        .or_else(|refusal| ask(&Target::DRAFT_07).map_err(|_| refusal))?;
    upgraded(&schema)
        .unwrap_or(Ok(schema))
        .map_err(|reason| ConversionError::new(&Target::DRAFT_2020_12, reason))
}

fn read(schema: &Value) -> Result<Document, String> {
    let mut document = Document::new(schema);
    document.unresolved.pop().map_or(Ok(document), Err)
}
