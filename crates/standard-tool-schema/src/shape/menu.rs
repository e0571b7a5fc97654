//! A schema as a choice that is put to a person: what holds in any case, and the branches.
//!
//! ```text
//! schema     {"title": "Pet", "anyOf": [{"$ref": "#/$defs/Cat"}, {"type": "null"}]}
//! common     the schema's own keywords
//! branches   those with Cat's, known by Cat's title and name; and those with `"type": "null"`
//! ```

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::flat::{Shape, Shapes};
use crate::{
    document::Document,
    keywords::UNIONS,
    node::{self, Node},
    types::Types,
    walk,
};

/// A branch with none of these only adds rules to the value that is there anyway.
const STRUCTURE: [&str; 9] = [
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "type",
    "properties",
    "enum",
    "const",
    "items",
];

/// The alternatives of a value, apart from what they share.
#[derive(Clone, Debug)]
pub struct Menu<'a> {
    /// What holds whichever branch is chosen.
    pub common: Shape<'a>,
    /// There are none if no value fits, or if the unions are too tangled to be listed.
    pub branches: Vec<Branch<'a>>,
}

/// One alternative of a [`Menu`].
#[derive(Clone, Debug)]
pub struct Branch<'a> {
    /// All that holds of it, with each node once.
    pub shape: Shape<'a>,
    /// What its innermost choice brings, which is where its own title and name are.
    pub own: Shape<'a>,
}

impl Document {
    /// Removes each union that leaves nothing to choose, such as "this field or that one".
    pub fn drop_unions_of_rules(&mut self) {
        let has_structure = |branch: &Value| {
            let own = branch.as_object();
            own.is_some_and(|own| node::has_any(own, &STRUCTURE))
        };
        let mut pending: Vec<&mut Value> = self.schemas_mut().collect();
        while let Some(schema) = pending.pop() {
            if let Value::Object(own) = schema {
                for union in UNIONS {
                    if !node::list(own, union).iter().any(has_structure) {
                        node::remove(own, union);
                    }
                }
            }
            pending.extend(walk::subschemas_mut(schema));
        }
    }

    /// The menu of a value of which all these schemas hold.
    pub fn menu<'a>(&'a self, schemas: &[&'a Value]) -> Menu<'a> {
        let shapes = self.shapes_of_all(schemas);
        let common = self.in_any_case(schemas.to_vec());

        Menu {
            branches: self.branches(&shapes, &common).unwrap_or_default(),
            common,
        }
    }

    /// `None` if the expansion gave up on a union, so that the shapes lack its fields.
    fn branches<'a>(&'a self, shapes: &Shapes<'a>, common: &Shape<'a>) -> Option<Vec<Branch<'a>>> {
        let choices = choices_in(shapes);
        let mut branches = Vec::new();
        for shape in shapes {
            let shape = shape.clone();
            let mut chosen = Vec::new();
            let mut unions = 0;
            for part in shape.parts() {
                chosen.extend(choices.get(&ptr::from_ref(*part)));
                unions += unions_that_leave_a_part(part);
            }
            if chosen.len() < unions {
                return None;
            }
            let own = match chosen.last() {
                Some(&innermost) => self.in_any_case(vec![innermost]),
                None => common.clone(),
            };
            branches.push(Branch { shape, own });
        }
        Some(branches)
    }
}

/// The branches of every union in the shapes, by the address that each has as a part.
fn choices_in<'a>(shapes: &Shapes<'a>) -> HashMap<*const Node, &'a Value> {
    let mut seen = HashSet::new();
    let mut choices = HashMap::new();
    for part in shapes.iter().flat_map(Shape::parts) {
        if !seen.insert(ptr::from_ref(*part)) {
            continue;
        }
        for branch in UNIONS.iter().flat_map(|union| node::list(part, union)) {
            if let Value::Object(own) = branch {
                choices.insert(ptr::from_ref(own), branch);
            }
        }
    }
    choices
}

/// How many of a node's unions show in a shape which branch was taken. The branch `true` doesn't.
fn unions_that_leave_a_part(part: &Node) -> usize {
    let leaves_a_part = |branches: &&[Value]| {
        !branches.is_empty() && !branches.iter().any(|branch| *branch == true)
    };
    let unions = UNIONS.iter().map(|union| node::list(part, union));
    unions.filter(leaves_a_part).count()
}

impl<'a> Shape<'a> {
    /// The shape of the parts that are `wanted`.
    pub fn keeping(&self, wanted: impl Fn(&Node) -> bool) -> Self {
        Self::of(self.parts().iter().copied().filter(|part| wanted(part)))
    }

    /// The name of the first definition that it refers to.
    pub fn definition_name(&self) -> Option<&'a str> {
        let name_in = |part: &&'a Node| Document::name_in(node::get(part, "$ref")?.as_str()?);
        self.parts().iter().find_map(name_in)
    }

    /// The names of its [intended types](Self::intended_types), in its author's order. There are
    /// none if it is silent on them.
    pub fn type_names(&self) -> Vec<&'static str> {
        let types = self.intended_types();
        let written = self.get("type").and_then(Value::as_array);
        let Some(written) = written else {
            return if types == Types::ANY {
                Vec::new()
            } else {
                types.names()
            };
        };
        let mut named: Vec<_> = types.each().collect();
        named.sort_by_key(|(_, types)| {
            let is_this = |name: &Value| Types::named(name).overlaps(*types);
            written.iter().position(is_this)
        });
        named.into_iter().map(|(name, _)| name).collect()
    }

    /// Whether any part calls it a password, whatever format another gives.
    pub fn is_password(&self) -> bool {
        let says_so = |part: &&Node| node::get(part, "format").is_some_and(|it| it == "password");
        self.parts().iter().any(says_so)
    }

    /// The schemas to offer for an entry under a key that is not declared: of each part, that for
    /// all other keys, or else that of its first pattern. `None` if a part forbids such keys.
    pub fn entry_schemas(&self) -> Option<Vec<&'a Value>> {
        let mut schemas = Vec::new();
        for part in self.parts() {
            let rest = node::get(part, "additionalProperties");
            let patterned = node::entries(part, "patternProperties").map(|(_, schema)| schema);
            let mut offers = rest.into_iter().chain(patterned);
            match offers.find(|schema| **schema != false) {
                Some(schema) => schemas.push(schema),
                None if rest.is_some() => return None,
                None => {}
            }
        }
        Some(schemas)
    }
}
