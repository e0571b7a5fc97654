//! Reports the unions in which one sent value could be decoded in two ways. It changes nothing.
//!
//! ```text
//! before   {"anyOf": [{"items": {"type": "string"}}, {"items": {"type": "object"}}]}
//! after    both branches are arrays of strings, the second's being JSON text: `narrowed`
//! ```
//!
//! The passes keep a branch's encoding apart from its neighbours, which can't help when the clash
//! is deeper. The schema is then rewritten again, with `alternatives`.
//!
//! Needs every node to have been rewritten, since it reads the declared schema and the plans.

use std::{collections::HashSet, ptr};

use serde_json::Value;
use standard_tool_schema::{
    Budget, Types,
    shape::{Comparison, Silence},
};

use crate::{
    FindingKind,
    rewrite::{
        limits::MAX_DEPTH,
        plan::Plan,
        rewritten::{Change, Rewritten},
        site::path_inside,
    },
};

pub(in crate::rewrite) const LOOK_ALIKE: &str =
    "two alternatives can look alike once encoded, and such a value is read as only one of them";

pub(super) fn report(rewritten: &mut Rewritten) {
    let mut changes = Vec::new();
    // The unions that the budget leaves unseen are reported too.
    _ = Budget::current().try_half(|| {
        let mut search = Search::new(rewritten);
        for (path, union) in unions(rewritten) {
            if search.budget.is_spent() || search.is_ambiguous(union) {
                changes.push(Change::new(&path, FindingKind::Narrowed, LOOK_ALIKE));
            }
        }
    });
    rewritten.changes.extend(changes);
}

/// The plan of each union, with the path of its first use.
fn unions(rewritten: &Rewritten) -> Vec<(String, &Plan)> {
    let Some(root) = rewritten.plans.get("#") else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), root)];
    let mut visited = HashSet::from(["#"]);
    while let Some((path, plan)) = pending.pop() {
        for (name, field) in &plan.fields {
            pending.push((path_inside(&path, name), field));
        }
        for element in plan.elements() {
            pending.push((path_inside(&path, "*"), element));
        }
        for branch in &plan.branches {
            pending.push((path.clone(), &branch.plan));
        }
        if let Some(reference) = &plan.reference
            && visited.insert(reference)
            && let Some(target) = rewritten.plans.get(reference)
        {
            pending.push((path.clone(), target));
        }
        if plan.branches.len() > 1 {
            found.push((path, plan));
        }
    }
    found
}

/// A declared schema, with its plan.
#[derive(Clone, Copy)]
struct Side<'a> {
    schema: &'a Value,
    plan: &'a Plan,
}

impl<'a> Side<'a> {
    fn items(self) -> Option<Self> {
        Some(Self {
            schema: self.schema.get("items")?,
            plan: self.plan.items.as_deref()?,
        })
    }

    /// The values of a map that is sent as one.
    fn other_fields(self) -> Option<Self> {
        Some(Self {
            schema: self.schema.get("additionalProperties")?,
            plan: self.plan.other_fields.as_deref()?,
        })
    }

    fn encodings(self) -> impl Iterator<Item = &'static str> + use<'a> {
        self.plan.down.iter().map(|inverse| inverse.name())
    }

    fn takes_any_key(self) -> bool {
        match self.schema.get("additionalProperties") {
            Some(rest) => *rest == true,
            None => self.plan.fields.is_empty(),
        }
    }
}

struct Search<'a> {
    rewritten: &'a Rewritten,
    comparison: Comparison<'a>,
    compared: HashSet<(*const Plan, *const Plan)>,
    budget: Budget,
}

impl<'a> Search<'a> {
    fn new(rewritten: &'a Rewritten) -> Self {
        Self {
            rewritten,
            comparison: Comparison::new(&rewritten.declared, Silence::Nothing, Silence::Nothing),
            compared: HashSet::new(),
            budget: Budget::current(),
        }
    }

    fn is_ambiguous(&mut self, union: &'a Plan) -> bool {
        let leaves = self.leaves(Side {
            schema: &Value::Null,
            plan: union,
        });
        // Two scalars that are sent as they are can't clash, and a long union is mostly those.
        let (plain, encoded): (Vec<_>, Vec<_>) = leaves
            .into_iter()
            .partition(|leaf| self.is_plain_scalar(*leaf));
        for (index, one) in encoded.iter().enumerate() {
            let mut others = encoded[index + 1..].iter().chain(&plain);
            if others.any(|other| self.clash(*one, *other, 0)) {
                // Until now, each pair that was compared was known not to clash.
                self.compared.clear();
                return true;
            }
        }
        false
    }

    fn is_plain_scalar(&self, side: Side<'_>) -> bool {
        side.plan.down.is_empty() && !self.types(side).overlaps(Types::CONTAINER)
    }

    fn types(&self, side: Side<'_>) -> Types {
        self.rewritten.declared.types(side.schema)
    }

    /// The alternatives of a side, through unions and references.
    fn leaves(&self, side: Side<'a>) -> Vec<Side<'a>> {
        let mut leaves = Vec::new();
        let mut pending = vec![side];
        let mut seen = HashSet::new();
        while let Some(side) = pending.pop() {
            if let Some(reference) = &side.plan.reference {
                if seen.insert(reference) {
                    pending.extend(self.target(reference));
                }
                continue;
            }
            if side.plan.branches.is_empty() {
                leaves.push(side);
            }
            for branch in &side.plan.branches {
                pending.push(Side {
                    schema: &branch.declared,
                    plan: &branch.plan,
                });
            }
        }
        _ = self.budget.spend(leaves.len() + seen.len());
        leaves
    }

    fn target(&self, reference: &str) -> Option<Side<'a>> {
        Some(Side {
            schema: self.rewritten.declared.resolve(reference)?,
            plan: self.rewritten.plans.get(reference)?,
        })
    }

    fn field(&self, side: Side<'a>, name: &str) -> Option<Side<'a>> {
        let Some(plan) = side.plan.fields.get(name) else {
            return side.other_fields();
        };
        let properties = side.schema.get("properties")?;
        let schema = properties.get(self.rewritten.sent_key(name))?;
        Some(Side { schema, plan })
    }

    /// Whether one sent value can fit both leaves, and be decoded differently by them.
    fn clash(&mut self, a: Side<'a>, b: Side<'a>, depth: usize) -> bool {
        if ptr::eq(a.plan, b.plan) || !self.compared.insert((a.plan, b.plan)) {
            return false;
        }
        if self.budget.spend(1).is_err() || depth > MAX_DEPTH {
            return true;
        }
        if !self.can_look_alike(a, b) {
            return false;
        }
        if !a.encodings().eq(b.encodings()) {
            return true;
        }
        let mut names = a.plan.fields.keys().chain(b.plan.fields.keys());
        if names.any(|name| self.fields_clash(a, b, name, depth)) {
            return true;
        }
        if self.maps_clash(a, b, depth) {
            return true;
        }
        match (a.items(), b.items()) {
            (Some(x), Some(y)) => self.parts_clash(x, y, depth),
            _ => false,
        }
    }

    fn can_look_alike(&self, a: Side<'_>, b: Side<'_>) -> bool {
        let ours = self.rewritten.declared.shapes(a.schema);
        let theirs = self.rewritten.declared.shapes(b.schema);
        let common = (ours.types() & theirs.types()).without(Types::NULL);
        common != Types::NONE && self.comparison.overlap(&ours, &theirs)
    }

    fn fields_clash(&mut self, a: Side<'a>, b: Side<'a>, name: &str, depth: usize) -> bool {
        let (Some(x), Some(y)) = (self.field(a, name), self.field(b, name)) else {
            // An object that takes anything reads a neighbour's encoded field as its own.
            let plan = a.plan.fields.get(name).or(b.plan.fields.get(name));
            let is_encoded = || {
                self.rewritten.keys.contains_key(name)
                    || plan.is_some_and(|plan| self.encodes(plan))
            };
            return (a.takes_any_key() || b.takes_any_key()) && is_encoded();
        };
        let is_declared_by_one =
            a.plan.fields.contains_key(name) != b.plan.fields.contains_key(name);
        if is_declared_by_one && self.rewritten.keys.contains_key(name) {
            return true;
        }
        let null_differs = a.plan.omits_null(name) != b.plan.omits_null(name);
        if null_differs && (self.types(x) & self.types(y)).overlaps(Types::NULL) {
            return true;
        }
        self.parts_clash(x, y, depth)
    }

    fn maps_clash(&mut self, a: Side<'a>, b: Side<'a>, depth: usize) -> bool {
        match (a.other_fields(), b.other_fields()) {
            (Some(x), Some(y)) => self.parts_clash(x, y, depth),
            (Some(values), None) => b.takes_any_key() && self.encodes(values.plan),
            (None, Some(values)) => a.takes_any_key() && self.encodes(values.plan),
            (None, None) => false,
        }
    }

    fn parts_clash(&mut self, x: Side<'a>, y: Side<'a>, depth: usize) -> bool {
        let others = self.leaves(y);
        for one in self.leaves(x) {
            if others
                .iter()
                .any(|other| self.clash(one, *other, depth + 1))
            {
                return true;
            }
        }
        false
    }

    /// Whether anything within a value is sent in another form.
    fn encodes(&self, plan: &'a Plan) -> bool {
        let mut pending = vec![plan];
        let mut seen = HashSet::new();
        while let Some(plan) = pending.pop() {
            if plan.has_inverse() {
                return true;
            }
            pending.extend(plan.fields.values().chain(plan.elements()));
            pending.extend(plan.branches.iter().map(|branch| &branch.plan));
            if let Some(reference) = &plan.reference
                && seen.insert(reference)
            {
                pending.extend(self.rewritten.plans.get(reference));
            }
        }
        false
    }
}
