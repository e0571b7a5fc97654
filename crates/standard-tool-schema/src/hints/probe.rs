//! Finds the formats that a Rust type parses by itself.
//!
//! schemars gives `Url` and `#[schemars(url)] String` the same schema, so the type is asked: it is
//! given a value with a good string in that place, and one with a bad string. Only a parser answers
//! them differently. Where no value gets that far, the format stays a rule.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::{
    formats::{PAIRS, pairs_of},
    mark::MARK,
    sample::{Filler, sample, target},
};
use crate::walk;

/// Reads a value as the type, or says why it can't.
type Read<'a> = &'a dyn Fn(Value) -> Result<(), String>;

/// Makes a hint of each format that `read` parses. The schema is one that schemars wrote.
pub fn mark_parsed(schema: &mut Value, read: Read<'_>) {
    let mut search = Search {
        root: schema,
        read,
        seen: HashSet::new(),
        route: Vec::new(),
        parsed: HashSet::new(),
    };
    search.visit(schema);
    let parsed = search.parsed;
    if !parsed.is_empty() {
        mark(schema, &parsed);
    }
}

/// Children come first, since a new keyword may move them.
fn mark(schema: &mut Value, parsed: &HashSet<*const Value>) {
    for child in walk::subschemas_mut(schema) {
        mark(child, parsed);
    }
    if parsed.contains(&ptr::from_ref(schema)) {
        schema[MARK] = true.into();
    }
}

struct Search<'a> {
    root: &'a Value,
    read: Read<'a>,
    seen: HashSet<*const Value>,
    /// The schemas from the root to the one that is being visited.
    route: Vec<&'a Value>,
    parsed: HashSet<*const Value>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, schema: &'a Value) {
        let (Value::Object(node), true) = (schema, self.seen.insert(schema)) else {
            return;
        };
        self.route.push(schema);
        if pairs_of(schema).any(|pair| self.tells_apart(pair.good, pair.bad)) {
            self.parsed.insert(schema);
        }
        if let Some(target) = target(self.root, schema) {
            self.visit(target);
        }
        for (keyword, value) in node {
            // A definition is reached by its references, which is how a value gets there.
            if keyword != "$defs" {
                walk::held_by(keyword, value).for_each(|child| self.visit(child));
            }
        }
        self.route.pop();
    }

    fn tells_apart(&self, good: &str, bad: &str) -> bool {
        for filler in fillers() {
            match (self.answer(bad, filler), self.answer(good, filler)) {
                (Some(Ok(())), _) => return false,
                (Some(to_bad), Some(to_good)) if to_bad != to_good => return true,
                // Something else in the value was refused first.
                _ => {}
            }
        }
        false
    }

    /// A refusal may quote the string, which is no difference.
    fn answer(&self, text: &str, filler: Filler) -> Option<Result<(), String>> {
        let value = sample(&self.route, text, filler)?;
        Some((self.read)(value).map_err(|reason| reason.replace(text, "")))
    }
}

/// serde reports a missing field last, so the first try leaves out the other fields, whose own
/// parsers might object. Flattened and untagged types need them, and a map's keys may be parsed too.
fn fillers() -> impl Iterator<Item = Filler> {
    let texts = ["1", "true", "127.0.0.1", "127.0.0.1:1"];
    let texts = texts.into_iter().chain(PAIRS.iter().map(|pair| pair.good));
    texts.flat_map(|text| [false, true].map(|is_whole| Filler { text, is_whole }))
}
