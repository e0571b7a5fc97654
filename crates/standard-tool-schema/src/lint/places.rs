//! Every subschema of a schema as it was written, with the way to it.

use std::{
    collections::{HashSet, VecDeque},
    ptr,
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::fix;
use crate::{
    keywords::{self, Holds, Role},
    node::{Node, is_schema},
    walk,
};

/// One subschema.
#[derive(Debug)]
pub struct Place<'a> {
    /// An object, or else `true` or `false`.
    pub schema: &'a Value,
    /// The keyword that holds it: `$ref` for a definition that is used, and none for the root.
    pub keyword: &'a str,
    /// Its name or its position under that keyword. For `$ref`, the whole pointer.
    pub key: Option<String>,
    /// The index of the place that holds it, or that first refers to it. That one comes earlier.
    pub outer: Option<usize>,
}

impl<'a> Place<'a> {
    /// Its keywords, unless it is `true` or `false`.
    pub fn node(&self) -> Option<&'a Node> {
        self.schema.as_object()
    }

    /// The pointer from the outer place to this one. For a definition, it starts at the root.
    pub(super) fn pointer_steps(&self) -> String {
        match (self.keyword, &self.key) {
            ("", _) => String::new(),
            ("$ref", Some(pointer)) => pointer.clone(),
            (keyword, Some(key)) => fix::within(&format!("/{keyword}"), key),
            (keyword, None) => format!("/{keyword}"),
        }
    }

    /// The step from the outer place's value to this one's, unless they are the same value.
    pub(super) fn value_step(&self) -> Option<&str> {
        match (self.keyword, keywords::lookup(self.keyword).role) {
            ("", _) | (_, Role::InPlace | Role::Reference) => None,
            ("patternProperties", _) => Some("*"),
            _ => Some(self.key.as_deref().unwrap_or("*")),
        }
    }
}

/// The pointer in a reference such as `#/$defs/Id`.
pub(super) fn local_pointer(reference: &str) -> Option<String> {
    let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
    pointer.starts_with('/').then(|| pointer.into_owned())
}

/// The root's own subschemas in their written order, then each definition at its first use, and
/// last those that nothing uses.
pub(super) fn find(root: &Value) -> Vec<Place<'_>> {
    let mut search = Search {
        root,
        places: Vec::new(),
        seen: HashSet::new(),
        referred_to: VecDeque::new(),
        defined: VecDeque::new(),
    };
    search.visit(Place {
        schema: root,
        keyword: "",
        key: None,
        outer: None,
    });
    while let Some(place) = search.next_definition() {
        search.visit(place);
    }
    search.places
}

struct Search<'a> {
    root: &'a Value,
    places: Vec<Place<'a>>,
    seen: HashSet<*const Value>,
    referred_to: VecDeque<Place<'a>>,
    defined: VecDeque<Place<'a>>,
}

impl<'a> Search<'a> {
    fn next_definition(&mut self) -> Option<Place<'a>> {
        self.referred_to
            .pop_front()
            .or_else(|| self.defined.pop_front())
    }

    fn visit(&mut self, place: Place<'a>) {
        let schema = place.schema;
        if !is_schema(schema) || !self.seen.insert(ptr::from_ref(schema)) {
            return;
        }
        let outer = Some(self.places.len());
        self.places.push(place);
        if let Some(pointer) = walk::reference(schema).and_then(local_pointer)
            && let Some(target) = self.root.pointer(&pointer)
        {
            self.referred_to.push_back(Place {
                schema: target,
                keyword: "$ref",
                key: Some(pointer),
                outer,
            });
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            for (key, schema) in held(keyword, value) {
                let inner = Place {
                    schema,
                    keyword,
                    key,
                    outer,
                };
                match keywords::lookup(keyword).role {
                    Role::Bookkeeping => self.defined.push_back(inner),
                    _ => self.visit(inner),
                }
            }
        }
    }
}

/// What stands where a keyword has its subschemas, each with its name or position.
pub(super) fn held<'a>(keyword: &str, value: &'a Value) -> Vec<(Option<String>, &'a Value)> {
    match (keywords::lookup(keyword).holds, value) {
        (Holds::NamedSchemas, Value::Object(named)) => named
            .iter()
            .map(|(name, schema)| (Some(name.clone()), schema))
            .collect(),
        (Holds::Schema | Holds::Schemas, Value::Array(list)) => list
            .iter()
            .enumerate()
            .map(|(index, schema)| (Some(index.to_string()), schema))
            .collect(),
        (Holds::Schema, one) => vec![(None, one)],
        _ => Vec::new(),
    }
}
