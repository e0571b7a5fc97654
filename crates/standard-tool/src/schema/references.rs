//! Resolves identifiers, anchors and pointers once, so that nothing else has to know of them.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ptr,
    rc::Rc,
};

use jsonschema::uri;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{
    convert::{
        slips::mend,
        upgrade::{Draft, upgrade},
    },
    document::Document,
    walk::{Holds, holds, is_schema, keyword, subschemas},
};

const DEFAULT_BASE: &str = "https://schema.invalid/";
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

pub(super) fn localize(schema: &Value) -> Document {
    let mut resolver = Resolver {
        root: schema,
        draft: Draft::of(schema),
        bases: HashMap::new(),
        targets: HashMap::from([(DEFAULT_BASE.to_owned(), schema)]),
        dynamic_anchors: HashMap::new(),
        names: HashMap::new(),
        taken: HashSet::new(),
        pending: VecDeque::new(),
        unresolved: Vec::new(),
    };
    let base = Rc::from(DEFAULT_BASE);
    resolver.index(schema, &base);
    let root = resolver.copy(schema, &base);
    let mut definitions = Map::new();
    while let Some((name, target, base)) = resolver.pending.pop_front() {
        definitions.insert(name, resolver.copy(target, &base));
    }
    Document {
        root,
        definitions,
        unresolved: resolver.unresolved,
    }
}

struct Resolver<'a> {
    root: &'a Value,
    draft: Draft,
    /// The base URI at each subschema.
    bases: HashMap<*const Value, Rc<str>>,
    /// Subschemas by their identifier or anchor.
    targets: HashMap<String, &'a Value>,
    dynamic_anchors: HashMap<&'a str, usize>,
    names: HashMap<*const Value, String>,
    taken: HashSet<String>,
    pending: VecDeque<(String, &'a Value, Rc<str>)>,
    unresolved: Vec<String>,
}

impl<'a> Resolver<'a> {
    fn index(&mut self, node: &'a Value, base: &Rc<str>) {
        let mut base = Rc::clone(base);
        let own = |name: &str| keyword(node.as_object()?, name);
        let text = |name: &str| own(name).and_then(Value::as_str);
        let hidden = self.draft.ignores_reference_siblings() && own("$ref").is_some();
        if let Some((resource, anchor)) = text(self.draft.id())
            .filter(|_| !hidden)
            .and_then(|id| join(&base, id))
        {
            if resource != *base {
                base = Rc::from(resource.as_str());
                self.targets.insert(resource, node);
            }
            if !anchor.is_empty() {
                self.targets.insert(format!("{base}#{anchor}"), node);
            }
        }
        for anchor in [text("$anchor"), text("$dynamicAnchor")]
            .into_iter()
            .flatten()
        {
            self.targets.insert(format!("{base}#{anchor}"), node);
        }
        let recursive = (own("$recursiveAnchor") == Some(&Value::Bool(true))).then_some("");
        if let Some(anchor) = text("$dynamicAnchor").or(recursive) {
            *self.dynamic_anchors.entry(anchor).or_default() += 1;
        }
        subschemas(node).for_each(|child| self.index(child, &base));
        if *base != *DEFAULT_BASE {
            self.bases.insert(node, base);
        }
    }

    fn copy(&mut self, node: &'a Value, outer: &Rc<str>) -> Value {
        let Value::Object(keywords) = node else {
            return node.clone();
        };
        let base = Rc::clone(self.bases.get(&ptr::from_ref(node)).unwrap_or(outer));
        let mut copy = Map::with_capacity(keywords.len());
        let mut further = Vec::new();
        for (keyword, value) in keywords {
            if self.is_bookkeeping(keyword) || self.draft.ignores(keyword, keywords) {
                continue;
            }
            if REFERENCES.contains(&keyword.as_str()) {
                match self.follow(keyword, value, &base) {
                    Ok(local) if copy.contains_key("$ref") => {
                        further.push(serde_json::json!({"$ref": local}))
                    }
                    Ok(local) => drop(copy.insert("$ref".to_owned(), local.into())),
                    Err(reason) => self.unresolved.push(reason),
                }
                continue;
            }
            let mut child = |value: &'a Value| self.copy(value, &base);
            let value = match (holds(keyword), value) {
                (Holds::ByName, Value::Object(named)) => {
                    named.iter().map(|(k, v)| (k.clone(), child(v))).collect()
                }
                (Holds::OneOrList, Value::Array(list)) => list.iter().map(child).collect(),
                (Holds::OneOrList, one) => child(one),
                _ => value.clone(),
            };
            copy.insert(keyword.clone(), value);
        }
        further
            .into_iter()
            .for_each(|reference| super::walk::also(&mut copy, reference));
        mend(&mut copy, keywords);
        upgrade(&mut copy);
        copy.into()
    }

    fn is_bookkeeping(&self, keyword: &str) -> bool {
        keyword == self.draft.id()
            || matches!(
                keyword,
                "$schema"
                    | "$id"
                    | "$defs"
                    | "definitions"
                    | "$anchor"
                    | "$dynamicAnchor"
                    | "$recursiveAnchor"
                    | "$vocabulary"
            )
    }

    fn follow(&mut self, keyword: &str, reference: &Value, base: &str) -> Result<String, String> {
        let elsewhere = || format!("the reference {reference} leads to nothing within the schema");
        let (resource, fragment) = reference
            .as_str()
            .and_then(|text| join(base, text))
            .ok_or_else(elsewhere)?;
        // With a single candidate, a dynamic reference is an ordinary one.
        if keyword != "$ref"
            && self
                .dynamic_anchors
                .get(fragment.as_str())
                .is_some_and(|count| *count > 1)
        {
            return Err(format!(
                "the target of `{keyword}` {reference} depends on the way to it"
            ));
        }
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            self.targets
                .get(&resource)
                .and_then(|resource| resource.pointer(&fragment))
        } else {
            self.targets.get(&format!("{resource}#{fragment}")).copied()
        };
        let target = target
            .filter(|target| is_schema(target))
            .ok_or_else(elsewhere)?;
        if ptr::eq(target, self.root) {
            return Ok("#".to_owned());
        }
        if let Some(name) = self.names.get(&ptr::from_ref(target)) {
            return Ok(format!("#/$defs/{name}"));
        }
        let name = self.fresh_name(if fragment.is_empty() {
            &resource
        } else {
            &fragment
        });
        self.names.insert(target, name.clone());
        self.pending
            .push_back((name.clone(), target, Rc::from(resource)));
        Ok(format!("#/$defs/{name}"))
    }

    /// The last step of the path, in characters that need no escaping in a reference.
    fn fresh_name(&mut self, path: &str) -> String {
        let last = path
            .rsplit('/')
            .find(|step| !step.is_empty())
            .unwrap_or("Definition");
        let mut name = last.replace(|c: char| !is_name_character(c), "_");
        while self.taken.contains(&name) {
            name = format!("{name}_{}", self.taken.len());
        }
        self.taken.insert(name.clone());
        name
    }
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The absolute URI of the resource that a reference names, and its decoded fragment.
fn join(base: &str, reference: &str) -> Option<(String, String)> {
    let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let resource = match resource {
        "" => base.to_owned(),
        _ => uri::resolve_against(&uri::from_str(base).ok()?.borrow(), resource)
            .ok()?
            .as_str()
            .to_owned(),
    };
    Some((
        resource,
        percent_decode_str(fragment)
            .decode_utf8()
            .ok()?
            .into_owned(),
    ))
}
