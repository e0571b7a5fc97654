//! Respells a plain schema so that it gives the same verdicts sooner.
//!
//! jsonschema reads an object once for `properties` and again for `required`, but only once for
//! both within an `allOf`.
//!
//! ```text
//! before   {"properties": P, "required": R}
//! after    {"allOf": [{"properties": P}, {"required": R}]}
//! ```

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::{node, walk};

/// It fuses fewer required names by itself, and more not at all.
const WORTH_IT: RangeInclusive<usize> = 3..=64;

pub(super) fn fuse(schema: &mut Value) {
    for child in walk::subschemas_mut(schema) {
        fuse(child);
    }
    let Value::Object(node) = schema else {
        return;
    };
    let is_worth_it = WORTH_IT.contains(&node::list(node, "required").len());
    let looks_at_siblings = node::has_any(node, &["additionalProperties", "unevaluatedProperties"]);
    if is_worth_it && node.contains_key("properties") && !looks_at_siblings {
        for keyword in ["properties", "required"] {
            let part = node::take_each(node, &[keyword]);
            node::also(node, part.into());
        }
    }
}
