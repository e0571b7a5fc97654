//! The nodes that may apply at one place in a value, and whether they describe what is there.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::plan::tag_key;
use crate::{
    Shape,
    document::Document,
    keywords::UNIONS,
    node::{self, Node},
    types::Types,
    walk,
};

/// A schema that applies at a place.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) schema: &'a Value,
    /// False for one branch of several, and for what holds only under a condition.
    pub(super) is_certain: bool,
}

/// A node that applies at a place.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) node: &'a Node,
    pub(super) is_certain: bool,
}

/// A union whose branch is chosen by the value of one field.
pub(super) struct Tag<'a> {
    /// The list of branches.
    pub(super) union: &'a Value,
    pub(super) field: &'a str,
    pub(super) branches: Vec<&'a Value>,
    /// From a tag to the index of its branch.
    pub(super) choices: HashMap<Value, usize>,
    pub(super) is_required: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Object,
    Array,
}

impl Kind {
    fn types(self) -> Types {
        match self {
            Self::Object => Types::OBJECT,
            Self::Array => Types::ARRAY,
        }
    }
}

pub(super) struct Gatherer<'a> {
    document: &'a Document,
    types: HashMap<*const Value, Types>,
    described: HashMap<(*const Value, Kind), bool>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self {
            document,
            types: HashMap::new(),
            described: HashMap::new(),
        }
    }

    pub(super) fn allows(&mut self, schema: &Value, kind: Kind) -> bool {
        let known = self.types.entry(ptr::from_ref(schema));
        let types = known.or_insert_with(|| self.document.types(schema));
        types.overlaps(kind.types())
    }

    /// The branches of a union that a value of this kind may take.
    fn branches(&mut self, union: &'a Value, kind: Kind) -> Vec<&'a Value> {
        let mut branches: Vec<&Value> = walk::held_by("anyOf", union).collect();

        branches.retain(|branch| self.allows(branch, kind));
        branches
    }

    /// The nodes that these sites lead to, outermost first, without those of a `decided` union.
    pub(super) fn parts(
        &mut self,
        sites: &[Site<'a>],
        kind: Kind,
        decided: Option<&Value>,
    ) -> Vec<Part<'a>> {
        let document = self.document;
        let mut reach = |only_certain: bool| {
            let starts = sites.iter().filter(|site| site.is_certain || !only_certain);
            let starts = starts.map(|site| site.schema).collect();
            document.reach_by(starts, |keyword, value| match keyword {
                _ if decided.is_some_and(|union| ptr::eq(union, value)) => None,
                "anyOf" | "oneOf" => {
                    Some(self.branches(value, kind)).filter(|all| all.len() == 1 || !only_certain)
                }
                "if" | "then" | "else" | "dependentSchemas" if only_certain => None,
                "allOf" | "if" | "then" | "else" | "dependentSchemas" => {
                    Some(walk::held_by(keyword, value).collect())
                }
                _ => None,
            })
        };
        let certain: HashSet<*const Node> = reach(true).into_iter().map(ptr::from_ref).collect();
        let part = |node| Part {
            node,
            is_certain: certain.contains(&ptr::from_ref(node)),
        };
        reach(false).into_iter().map(part).collect()
    }

    /// Whether these sites say what is within a value, whichever of them holds. If they don't, a
    /// free-form value is welcome.
    pub(super) fn describe(&mut self, sites: &[Site<'a>], kind: Kind) -> bool {
        let mut certain = sites.iter().filter(|site| site.is_certain).peekable();
        if certain.peek().is_some() {
            return certain.any(|site| self.describes(site.schema, kind));
        }
        !sites.is_empty() && sites.iter().all(|site| self.describes(site.schema, kind))
    }

    fn describes(&mut self, schema: &'a Value, kind: Kind) -> bool {
        let known = self.described.entry((ptr::from_ref(schema), kind));
        *known.or_insert_with(|| {
            let says = |shape: &Shape<'_>| {
                shape
                    .parts()
                    .iter()
                    .any(|part| says_what_is_within(part, kind))
            };
            self.document
                .shapes(schema)
                .of_type(kind.types())
                .into_iter()
                .all(says)
        })
    }

    /// The first union that is sure to apply, and whose branches one field tells apart.
    pub(super) fn tag(&mut self, parts: &[Part<'a>]) -> Option<Tag<'a>> {
        let certain = parts.iter().filter(|part| part.is_certain);
        let nodes = certain.clone().map(|part| part.node);
        let mut unions = nodes.flat_map(|node| UNIONS.map(|union| node::get(node, union)));
        let mut tag = unions.find_map(|union| self.tag_of(union?))?;
        let mut required = certain.flat_map(|part| node::required(part.node));
        tag.is_required |= required.any(|name| name == tag.field);
        Some(tag)
    }

    fn tag_of(&mut self, union: &'a Value) -> Option<Tag<'a>> {
        let document = self.document;
        let branches = self.branches(union, Kind::Object);
        if branches.len() < 2 {
            return None;
        }
        let mut shapes = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            let objects = document.shapes(branch).into_iter();
            let objects = objects.filter(|shape| shape.types().overlaps(Types::OBJECT));
            shapes.extend(objects.map(|shape| (index, shape)));
        }
        let (_, first) = shapes.first()?;
        first.property_names().into_iter().find_map(|field| {
            let mut choices: HashMap<Value, usize> = HashMap::new();
            for (index, shape) in &shapes {
                if !shape.declares(field) {
                    return None;
                }
                for value in document.field(shape, field).literals()? {
                    let owner = choices.entry(tag_key(value)?).or_insert(*index);
                    if owner != index {
                        return None;
                    }
                }
            }
            Some(Tag {
                union,
                field,
                branches: branches.clone(),
                choices,
                is_required: shapes.iter().all(|(_, shape)| shape.requires(field)),
            })
        })
    }
}

fn says_what_is_within(node: &Node, kind: Kind) -> bool {
    match kind {
        Kind::Object => {
            node::entries(node, "properties").next().is_some()
                || node::has_any(node, &["additionalProperties", "unevaluatedProperties"])
        }
        Kind::Array => node::has_any(node, &["items", "prefixItems"]),
    }
}
