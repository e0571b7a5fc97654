//! The alternatives at one place of a schema.
//!
//! ```text
//! schema   {"required": ["id"], "anyOf": [A, {"allOf": [B, C]}]}
//! cases    the schema's own keywords with A, and the schema's own keywords with B and C
//! ```
//!
//! They come from the same walk as a [`Shape`](crate::Shape), which reads them as they were meant,
//! and allows more where it is unsure. A proof needs them as they are enforced, or an error.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    ptr, slice,
};

use serde_json::{Value, json};

use crate::{
    budget::{Budget, Limited},
    document::Document,
    keywords::{self, Holds, Role},
    node::{self, Node},
    ops::equality::shared_values,
    shape::flatten::Condition,
    types::Types,
    validate::{Checker, Origin},
};

/// The schemas that all hold of one value.
pub(super) type Place<'a> = Vec<&'a Value>;

/// One alternative: nodes that all hold at once. Their `$ref`, `allOf` and unions are dealt with.
#[derive(Clone, Debug)]
pub(super) struct Case<'a> {
    pub(super) parts: Vec<&'a Node>,
    pub(super) types: Types,
    /// Whether it is one of a union's.
    pub(super) is_branch: bool,
}

/// Whether a keyword can refuse a value.
pub(super) fn is_constraint(keyword: &str) -> bool {
    let known = keywords::lookup(keyword);
    match known.role {
        Role::Annotation | Role::Bookkeeping => false,
        _ if known.holds != Holds::Data => true,
        _ => matches!(keyword, "$ref" | "type" | "const" | "dependentRequired"),
    }
}

/// Whether a keyword has had its say once the cases are made.
pub(super) fn is_expanded(keyword: &str) -> bool {
    matches!(keyword, "$ref" | "allOf" | "anyOf" | "oneOf" | "type")
}

impl<'a> Case<'a> {
    /// The value of a keyword in each part that has it.
    pub(super) fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        let parts = self.parts.iter();
        parts.filter_map(move |part| node::get(part, keyword))
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.all(keyword).next().is_some()
    }

    /// The keywords that ask more than a type, with their values.
    pub(super) fn constraints(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let all = self.parts.iter().copied().flatten();
        all.map(|(keyword, value)| (keyword.as_str(), value))
            .filter(|(keyword, _)| is_constraint(keyword) && !is_expanded(keyword))
    }

    /// The tightest of a bound on a length, or the loosest that there could be.
    pub(super) fn count(&self, keyword: &str) -> usize {
        let counts = self.all(keyword).filter_map(Value::as_u64);
        let counts = counts.map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        match keywords::lookup(keyword).role {
            Role::LowerBound => counts.max().unwrap_or(0),
            _ => counts.min().unwrap_or(usize::MAX),
        }
    }

    /// The values that all its lists share, if it has any.
    pub(super) fn literals(&self) -> Option<Vec<&'a Value>> {
        let listed = self.all("enum").filter_map(Value::as_array);
        let only = self.all("const").map(slice::from_ref);
        shared_values(only.chain(listed.map(Vec::as_slice)), self.types)
    }

    /// The declared names and then the required ones, each once.
    pub(super) fn names(&self) -> Vec<&'a str> {
        let declared = self.keys_of("properties");
        let mut names: Vec<&str> = declared.chain(self.required()).collect();
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        names
    }

    pub(super) fn keys_of(&self, keyword: &str) -> impl Iterator<Item = &'a str> {
        let objects = self.all(keyword).filter_map(Value::as_object);
        objects.flat_map(Node::keys).map(String::as_str)
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.all("properties").any(|all| all.get(name).is_some())
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| node::required(part))
    }

    /// How many leading items have a schema of their own.
    pub(super) fn slot_count(&self) -> usize {
        let lists = self.all("prefixItems").filter_map(Value::as_array);
        lists.map(Vec::len).max().unwrap_or(0)
    }

    /// What holds of an item. With `unevaluatedItems`, it is a guess.
    pub(super) fn item(&self, index: usize) -> Place<'a> {
        let mut place = Place::new();
        for part in &self.parts {
            let slot = node::list(part, "prefixItems").get(index);
            place.extend(slot.or(node::get(part, "items")));
        }
        if place.is_empty() {
            place.extend(self.all("unevaluatedItems"));
        }
        place
    }
}

/// The cases of a place.
#[derive(Default)]
pub(super) struct Cases<'a> {
    pub(super) list: Vec<Case<'a>>,
    /// A node was met twice, which may be a loop of references.
    pub(super) may_loop: bool,
}

impl<'a> Cases<'a> {
    pub(super) fn types(&self) -> Types {
        self.list.iter().map(|case| case.types).collect()
    }

    pub(super) fn of_type(&self, types: Types) -> Vec<&Case<'a>> {
        let all = self.list.iter();
        all.filter(|case| case.types.overlaps(types)).collect()
    }

    pub(super) fn allow_nothing(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn allow_anything(&self) -> bool {
        let is_blank = |case: &Case<'_>| {
            case.types == Types::ANY && !case.has("oneOf") && case.constraints().next().is_none()
        };
        !self.may_loop && self.list.iter().any(is_blank)
    }
}

/// One version of the schema.
pub(super) struct Version<'a> {
    pub(super) document: &'a Document,
    pub(super) budget: &'a Budget,
    key_patterns: RefCell<HashMap<&'a str, Checker>>,
}

impl<'a> Version<'a> {
    pub(super) fn new(document: &'a Document, budget: &'a Budget) -> Self {
        Self {
            document,
            budget,
            key_patterns: RefCell::default(),
        }
    }

    /// Equal for two places that stand for the very same schemas.
    pub(super) fn identity(&self, place: &[&'a Value]) -> Vec<*const Value> {
        let targets = place.iter().map(|schema| self.document.unaliased(schema));
        let mut identity: Vec<_> = targets.map(ptr::from_ref).collect();
        identity.sort_unstable();
        identity.dedup();
        identity
    }

    pub(super) fn cases(&self, place: &[&'a Value]) -> Limited<Cases<'a>> {
        let conditions = place.iter().map(|schema| Condition::Schema(schema));
        let flattened = self.document.flatten(conditions, self.budget)?;
        let cases = flattened.shapes.iter().map(|shape| Case {
            parts: shape.parts().to_vec(),
            types: shape.types(),
            is_branch: keywords::UNIONS.iter().any(|union| shape.has(union)),
        });
        Ok(Cases {
            list: cases.collect(),
            may_loop: flattened.may_loop,
        })
    }

    /// What holds under a key. With `unevaluatedProperties`, it is a guess.
    pub(super) fn field(&self, case: &Case<'a>, name: &str) -> Limited<Place<'a>> {
        let mut place = Place::new();
        for part in &case.parts {
            self.budget.spend(1)?;
            let before = place.len();
            place.extend(node::property(part, name));
            for (pattern, schema) in node::entries(part, "patternProperties") {
                self.budget.spend(1)?;
                if self.matches(pattern, name) {
                    place.push(schema);
                }
            }
            if place.len() == before {
                place.extend(node::get(part, "additionalProperties"));
            }
        }
        if place.is_empty() {
            place.extend(case.all("unevaluatedProperties"));
        }
        Ok(place)
    }

    fn matches(&self, pattern: &'a str, name: &str) -> bool {
        let compile = || Checker::trusted(json!({"pattern": pattern}), Origin::Written);
        let mut patterns = self.key_patterns.borrow_mut();
        let checker = patterns.entry(pattern).or_insert_with(compile);
        checker.is_valid(&name.into())
    }
}
