//! Whether compiling a schema can wait for its first value. Most tools of a large set never get one.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use jsonschema::{json::SerdeJson, meta::MetaValidator};
use serde_json::{Value, json};

use super::compile::{Origin, compile};
use crate::{document::plain::is_plain, walk};

/// Generators repeat a few costly patterns, such as those of dates, in tool after tool.
static SOUND_PATTERNS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
const MOST_REMEMBERED: usize = 256;
const LONGEST_REMEMBERED: usize = 2048;

/// Whether a schema is certain to compile.
pub(super) fn will_compile(schema: &Value) -> bool {
    // With its references in order, only a pattern can stop a schema that fits the meta-schema.
    let may_fail = |keyword: &str, value: &Value| match keyword {
        "pattern" => !value.as_str().is_some_and(pattern_compiles),
        "patternProperties" => true,
        _ => false,
    };
    // In WebAssembly, `meta::is_valid` would compile the meta-schema each time.
    thread_local!(static META: MetaValidator<'static> = jsonschema::draft202012::meta::validator());
    is_plain(schema)
        && META.with(|meta| meta.is_valid(schema))
        && !walk::any_keyword(schema, &may_fail)
}

/// Whether the validator can run a pattern, as it is written.
pub fn pattern_compiles(pattern: &str) -> bool {
    let remembered = || {
        SOUND_PATTERNS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    if remembered().contains(pattern) {
        return true;
    }
    if compile::<SerdeJson>(&json!({"pattern": pattern}), Origin::Written).is_err() {
        return false;
    }
    if pattern.len() <= LONGEST_REMEMBERED {
        let mut remembered = remembered();
        if remembered.len() == MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(pattern.to_owned());
    }
    true
}
