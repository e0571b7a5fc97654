//! Requires the tags of a union, so that the branch that the model chose survives decoding.
//!
//! ```text
//! before   {"anyOf": [{"properties": {"kind": {"const": "delete", "default": "delete"}}}, ..]}
//! after    {"anyOf": [{"properties": {"kind": {"const": "delete", ..}}, "required": ["kind"]}, ..]}
//! ```
//!
//! In strict mode an absent field is sent as null, and the null is then removed. Were that a tag,
//! what is left could pass for another branch. Where only such nulls tell two branches apart and
//! there is no tag to require, the loss is reported.
//!
//! Needs `root::detach` to have run. It works on the whole schema because a definition is
//! rewritten once for all its uses, perhaps before the union is met.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;
use standard_tool_schema::{
    Budget, Document, Node, Shape, Shapes, Types, keywords, node,
    ops::{
        annotations::has_only,
        equality::{ValueSet, equal},
    },
    shape::{Comparison, Silence},
    walk,
};

use crate::{
    FindingKind,
    rewrite::{
        limits::MAX_DEPTH, positions::Positions, rewritten::Change, rules::Optional, source::Source,
    },
};

/// The names to require, by the node that declares them.
type Tags = HashMap<*const Node, Vec<String>>;

/// What two alternatives need, so that a value of one is not read as the other's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Nothing,
    /// They would need the nulls that decoding removes.
    Nulls,
    Tag,
}

pub(super) fn require(source: &mut Source<'_>) {
    let document: &Document = &source.document;
    let is_union = |keyword: &str, _: &Value| keywords::is_union(keyword);
    let has_union = |schema| walk::any_keyword(schema, &is_union);
    if source.rules.optional == Optional::Allowed || !document.schemas().any(has_union) {
        return;
    }
    let removes_nulls = source.rules.optional == Optional::AsNull || source.recipe.as_null > 0;
    let mut search = Search::new(document);
    let positions = Positions::of(document);
    for (index, schema) in positions.schemas().enumerate() {
        let message = match search.union(&document.shapes(schema)) {
            Need::Tag => "the tag that tells the alternatives apart can't be left out",
            Need::Nulls if removes_nulls => {
                "two alternatives can differ only in fields that are left out, and such a value is \
                 read as either of them"
            }
            _ => continue,
        };
        source.changes.push(Change::new(
            &positions.path(index),
            FindingKind::Narrowed,
            message,
        ));
    }
    if !search.tags.is_empty() {
        let mut tagged = document.clone();
        for (written, copy) in document.schemas().zip(tagged.schemas_mut()) {
            add_required(written, copy, &search.tags);
        }
        source.replace(tagged);
    }
}

fn add_required(written: &Value, copy: &mut Value, tags: &Tags) {
    for (written, copy) in walk::subschemas(written).zip(walk::subschemas_mut(copy)) {
        add_required(written, copy, tags);
    }
    if let (Value::Object(written), Value::Object(copy)) = (written, copy) {
        for name in tags.get(&ptr::from_ref(written)).into_iter().flatten() {
            node::push(copy, "required", name.as_str().into());
        }
    }
}

struct Search<'d> {
    document: &'d Document,
    /// Whether a value that a model makes for the first shape can be valid for the second.
    passes_for: Comparison<'d>,
    /// Whether a model can make one and the same value for both.
    alike: Comparison<'d>,
    compared: HashSet<[Vec<*const Node>; 2]>,
    budget: Budget,
    tags: Tags,
}

impl<'d> Search<'d> {
    fn new(document: &'d Document) -> Self {
        Self {
            document,
            passes_for: Comparison::new(document, Silence::Nothing, Silence::Anything),
            alike: Comparison::new(document, Silence::Nothing, Silence::Nothing),
            compared: HashSet::new(),
            budget: Budget::current(),
            tags: Tags::new(),
        }
    }

    fn union(&mut self, shapes: &Shapes<'d>) -> Need {
        let alternatives = structured(shapes);
        if alternatives.len() < 2 || self.has_required_tag(&alternatives) {
            return Need::Nothing;
        }
        self.each_pair(&alternatives, &alternatives, 0)
    }

    /// The usual union, which needs no comparing in pairs however long it is.
    fn has_required_tag(&self, alternatives: &[&Shape<'d>]) -> bool {
        let tells_all_apart = |name: &str| {
            let Some(values) = self.document.tag_values(alternatives.iter().copied(), name) else {
                return false;
            };
            let mut seen = ValueSet::default();
            alternatives.iter().all(|shape| shape.requires(name))
                && values.into_iter().all(|value| seen.insert(value))
        };
        alternatives[0].required().any(tells_all_apart)
    }

    fn each_pair(&mut self, ones: &[&Shape<'d>], others: &[&Shape<'d>], depth: usize) -> Need {
        let mut need = Need::Nothing;
        // One definition is the same alternative by whichever references it is reached.
        let identity = |shape: &&Shape<'d>| {
            let says_more = |part: &Node| !has_only(part, &["$ref", "allOf", "anyOf", "oneOf"]);
            shape.keeping(says_more).identity()
        };
        let theirs: Vec<_> = others.iter().map(identity).collect();
        for one in ones {
            let ours = identity(one);
            for (other, theirs) in others.iter().zip(&theirs) {
                if self
                    .budget
                    .spend(1 + (ours.len() + theirs.len()) / 4)
                    .is_err()
                    || depth > MAX_DEPTH
                {
                    return need.max(Need::Nulls);
                }
                if ours != *theirs && self.compared.insert([ours.clone(), theirs.clone()]) {
                    need = need.max(self.pair(one, other, depth));
                }
            }
        }
        need
    }

    /// What a value of `one` needs, so that it is not read as `other`'s.
    fn pair(&mut self, one: &Shape<'d>, other: &Shape<'d>, depth: usize) -> Need {
        if !self.passes_for.can_share_value(one, other) {
            return Need::Nothing;
        }
        let required: HashSet<&str> = one.required().collect();
        let mut need = Need::Nothing;
        for name in one.property_names() {
            if required.contains(name) {
                continue;
            }
            if self.is_tag(one, other, name) {
                self.note_tag(one, name);
                need = Need::Tag;
            } else if other.has_properties() && !other.declares(name) {
                need = need.max(Need::Nulls);
            }
        }
        if need != Need::Tag {
            for (ours, theirs) in self.parts(one, other) {
                need =
                    need.max(self.each_pair(&structured(&ours), &structured(&theirs), depth + 1));
            }
        }
        if need == Need::Nulls && !self.alike.can_share_value(one, other) {
            return Need::Nothing;
        }
        need
    }

    /// Whether an optional property says which of the two a value is, and no more.
    fn is_tag(&self, one: &Shape<'d>, other: &Shape<'d>, name: &str) -> bool {
        let ours = self.document.field(one, name);
        let mut values = ours.literals().unwrap_or_default();
        values.retain(|value| !value.is_null());
        // With a default, leaving it out means the same as one of its values.
        let default = ours.iter().find_map(|shape| shape.get("default"));
        let has_default =
            default.is_some_and(|default| values.iter().any(|value| equal(value, default)));
        if !other.declares(name) {
            return values.len() == 1 && has_default;
        }
        let theirs = self.document.field(other, name);
        let is_theirs_too = |value: &&Value| theirs.iter().any(|shape| shape.admits(value));
        (values.len() == 1 || has_default) && !values.iter().any(is_theirs_too)
    }

    /// Of the nodes that declare a tag, the one that lists the fewest values is the branch's own.
    fn note_tag(&mut self, shape: &Shape<'d>, name: &str) {
        let count_values = |part: &&Node| {
            let listed = self
                .document
                .shapes(node::property(part, name)?)
                .literals()?;
            Some((listed.len(), ptr::from_ref(*part)))
        };
        let declaring = shape
            .parts()
            .iter()
            .filter_map(count_values)
            .min_by_key(|(count, _)| *count);
        if let Some((_, part)) = declaring {
            let names = self.tags.entry(part).or_default();
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }

    /// The parts of a value that both describe: fields, the values of a map, and items.
    fn parts(&self, one: &Shape<'d>, other: &Shape<'d>) -> Vec<(Shapes<'d>, Shapes<'d>)> {
        let document = self.document;
        let common = one.intended_types() & other.intended_types();
        let mut parts = Vec::new();
        if common.overlaps(Types::OBJECT) {
            // What the other doesn't describe can't be read as its own.
            let is_open = !other.is_silent_on_other_keys();
            for name in one
                .property_names()
                .into_iter()
                .filter(|name| is_open || other.declares(name))
            {
                parts.push((document.field(one, name), document.field(other, name)));
            }
            parts.push((document.other_fields(one), document.other_fields(other)));
        }
        if common.overlaps(Types::ARRAY) {
            for index in 0..=one.slot_count().max(other.slot_count()) {
                parts.push((document.item(one, index), document.item(other, index)));
            }
        }
        parts
    }
}

/// The alternatives that describe the parts of an object or an array.
fn structured<'s, 'd>(shapes: &'s Shapes<'d>) -> Vec<&'s Shape<'d>> {
    let mut found = shapes.of_type(Types::CONTAINER);
    found.retain(|shape| !shape.has_literals() && shape.intended_types() != Types::ANY);
    found
}
