//! A value that has a given string in one place of a derived schema.
//!
//! It is for serde to read, and not for a validator, so it pays no heed to bounds and patterns.

use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::formats::pairs_of;
use crate::{
    node::{self, ANYTHING, Node},
    types::Types,
    walk,
};

/// Types that hold one another may have no small value.
const MAX_STEPS: usize = 2_000;

/// What stands in the rest of the value.
#[derive(Clone, Copy)]
pub(super) struct Filler {
    /// For the keys of maps, and for strings of no known format.
    pub(super) text: &'static str,
    /// Whether it has every required field, and not only the tags.
    pub(super) is_whole: bool,
}

/// The schemas that are still to pass on the way to the place. `None` is off the way.
type Route<'a> = Option<&'a [&'a Value]>;

/// `route` has each schema from the root to the place of `text`.
pub(super) fn sample(route: &[&Value], text: &str, filler: Filler) -> Option<Value> {
    let (root, rest) = route.split_first()?;
    let mut sampler = Sampler {
        root,
        text,
        filler,
        open: Vec::new(),
        steps_left: MAX_STEPS,
    };
    sampler.value(root, Some(rest))
}

/// Where a schema's `$ref` leads. schemars writes only pointers from the root.
pub(super) fn target<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    let pointer = walk::reference(schema)?.strip_prefix('#')?;
    root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())
}

/// The rest of the route, if it goes through this child.
fn through<'a>(route: Route<'a>, child: &Value) -> Route<'a> {
    let (next, rest) = route?.split_first()?;
    ptr::eq(*next, child).then_some(rest)
}

fn literal(schema: &Value) -> Option<&Value> {
    schema.get("const").or_else(|| schema.get("enum")?.get(0))
}

struct Sampler<'a> {
    root: &'a Value,
    text: &'a str,
    filler: Filler,
    /// The schemas off the route that are being filled. To enter one again would never end.
    open: Vec<*const Value>,
    steps_left: usize,
}

impl Sampler<'_> {
    fn child(&mut self, child: &Value, route: Route<'_>) -> Option<Value> {
        if let Some(rest) = through(route, child) {
            return self.value(child, Some(rest));
        }
        if self.open.contains(&ptr::from_ref(child)) {
            return None;
        }
        self.open.push(child);
        let value = self.value(child, None);
        self.open.pop();
        value
    }

    fn value(&mut self, schema: &Value, route: Route<'_>) -> Option<Value> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if route.is_some_and(<[_]>::is_empty) {
            return Some(self.text.into());
        }
        if let Some(literal) = literal(schema) {
            return Some(literal.clone());
        }
        let Value::Object(node) = schema else {
            return Some(Value::Null);
        };
        let mut value = match Types::declared(node) {
            Types::ANY => Value::Null,
            types if types.overlaps(Types::NULL) && route.is_none() => Value::Null,
            types if types.overlaps(Types::OBJECT) => self.object(node, route)?.into(),
            types if types.overlaps(Types::ARRAY) => self.array(node, route)?.into(),
            types if types.overlaps(Types::NUMBER) => 1.into(),
            types if types.overlaps(Types::STRING) => {
                let known = pairs_of(schema).next();
                known.map_or(self.filler.text, |pair| pair.good).into()
            }
            _ => true.into(),
        };
        let target = target(self.root, schema);
        for part in target.into_iter().chain(node::list(node, "allOf")) {
            combine(&mut value, self.child(part, route)?);
        }
        for branches in [node::list(node, "anyOf"), node::list(node, "oneOf")] {
            if !branches.is_empty() {
                combine(&mut value, self.branch(branches, route)?);
            }
        }
        Some(value)
    }

    fn branch(&mut self, branches: &[Value], route: Route<'_>) -> Option<Value> {
        match branches.iter().find(|one| through(route, one).is_some()) {
            Some(on_route) => self.child(on_route, route),
            // The last is the null of an `Option`, which asks the least.
            None => branches.iter().rev().find_map(|one| self.child(one, None)),
        }
    }

    fn object(&mut self, node: &Node, route: Route<'_>) -> Option<Node> {
        let mut fields = Node::new();
        for (name, field) in node::entries(node, "properties") {
            let is_needed = node::required(node).any(|required| required == name)
                && (self.filler.is_whole || literal(field).is_some());
            if is_needed || through(route, field).is_some() {
                fields.insert(name.clone(), self.child(field, route)?);
            }
        }
        let by_pattern = node::entries(node, "patternProperties").map(|(_, entry)| entry);
        let rest = ["additionalProperties", "unevaluatedProperties"].map(|key| node.get(key));
        for entry in by_pattern.chain(rest.into_iter().flatten()) {
            if through(route, entry).is_some() {
                fields.insert(self.filler.text.to_owned(), self.child(entry, route)?);
            }
        }
        Some(fields)
    }

    fn array(&mut self, node: &Node, route: Route<'_>) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        for slot in node::list(node, "prefixItems") {
            items.push(self.child(slot, route)?);
        }
        let item = node.get("items").unwrap_or(&ANYTHING);
        if through(route, item).is_some() {
            items.push(self.child(item, route)?);
        }
        // serde reads arrays of a fixed length up to 32.
        let least = node.get("minItems").and_then(Value::as_u64).unwrap_or(0);
        while (items.len() as u64) < least.min(32) {
            items.push(self.child(item, None)?);
        }
        Some(items)
    }
}

/// Adds what a second schema of the same value asks for.
fn combine(value: &mut Value, more: Value) {
    match (value, more) {
        (Value::Object(fields), Value::Object(more)) => fields.extend(more),
        (_, Value::Null) => {}
        (value, more) => *value = more,
    }
}
