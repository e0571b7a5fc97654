//! Finds the unions in which one sent value could be decoded in two ways.
//!
//! The passes keep a branch's encoding apart from its neighbours. That can't help when the clash is deeper, as between
//! an array of strings and an array of JSON texts. The first branch then wins, and the loss is reported.

use std::{collections::HashSet, ptr};

use serde_json::Value;
use standard_tool::__private::Types;

use super::{
    Rewritten,
    overlap::{Comparison, Silence},
    plan::Plan,
};
use crate::FindingKind;

/// Pairs of branches to compare for one tool. Past this, the rest are reported unseen.
const MAX_PAIRS: usize = 200_000;
const MAX_DEPTH: usize = 200;

type Side<'a> = (&'a Value, &'a Plan);

pub(super) fn report(rewritten: &mut Rewritten) {
    let mut search = Search {
        rewritten,
        comparison: Comparison::new(&rewritten.declared, Silence::Nothing),
        compared: HashSet::new(),
        pairs: 0,
    };
    let mut pending: Vec<(String, &Plan)> = rewritten
        .plans
        .get("#")
        .map(|root| (String::new(), root))
        .into_iter()
        .collect();
    let (mut visited, mut found) = (HashSet::from(["#"]), Vec::new());
    while let Some((path, plan)) = pending.pop() {
        if plan.branches.len() > 1 && search.is_ambiguous(plan) {
            found.push(path.clone());
        }
        let inside = |step: &str| {
            if path.is_empty() {
                step.to_owned()
            } else {
                format!("{path}.{step}")
            }
        };
        pending.extend(
            plan.fields
                .iter()
                .map(|(name, field)| (inside(name), field)),
        );
        let elements = plan
            .slots
            .iter()
            .chain(plan.items.as_deref())
            .chain(plan.other_fields.as_deref());
        pending.extend(elements.map(|element| (inside("*"), element)));
        let target = plan
            .reference
            .as_deref()
            .filter(|r| visited.insert(r))
            .and_then(|r| rewritten.plans.get(r));
        pending.extend(
            plan.branches
                .iter()
                .map(|branch| &branch.plan)
                .chain(target)
                .map(|plan| (path.clone(), plan)),
        );
    }
    let message = "two alternatives can look alike once encoded, and such a value is read as only one of them";
    rewritten.changes.extend(
        found
            .into_iter()
            .map(|path| (path, FindingKind::Narrowed, message.to_owned())),
    );
}

struct Search<'a> {
    rewritten: &'a Rewritten,
    comparison: Comparison<'a>,
    compared: HashSet<(*const Plan, *const Plan)>,
    pairs: usize,
}

impl<'a> Search<'a> {
    fn is_ambiguous(&mut self, union: &'a Plan) -> bool {
        let leaves = self.leaves((&Value::Null, union));
        // Two scalars that are sent as they are can't clash, and a long union is mostly those.
        let is_plain = |(schema, plan): &Side<'_>| {
            plan.before.is_empty()
                && !self
                    .rewritten
                    .declared
                    .types(schema)
                    .overlaps(Types::OBJECT | Types::ARRAY)
        };
        let (plain, encoded): (Vec<_>, Vec<_>) = leaves.into_iter().partition(is_plain);
        self.compared.clear();
        encoded.iter().enumerate().any(|(i, a)| {
            encoded
                .iter()
                .skip(i + 1)
                .chain(&plain)
                .any(|b| self.clash(*a, *b, 0))
        })
    }

    /// The alternatives of a side, through unions and references.
    fn leaves(&self, side: Side<'a>) -> Vec<Side<'a>> {
        let (mut leaves, mut pending, mut seen) = (Vec::new(), vec![side], HashSet::new());
        while let Some((schema, plan)) = pending.pop() {
            match plan.reference.as_deref() {
                Some(reference) if !seen.insert(reference) => {}
                Some(to) => pending.extend(
                    self.rewritten
                        .declared
                        .resolve(to)
                        .zip(self.rewritten.plans.get(to)),
                ),
                None if plan.branches.is_empty() => leaves.push((schema, plan)),
                None => pending.extend(
                    plan.branches
                        .iter()
                        .map(|branch| (&branch.declared, &branch.plan)),
                ),
            }
        }
        leaves
    }

    fn clash(&mut self, a: Side<'a>, b: Side<'a>, depth: usize) -> bool {
        if ptr::eq(a.1, b.1) || !self.compared.insert((a.1, b.1)) {
            return false;
        }
        self.pairs += 1;
        let document = &self.rewritten.declared;
        if self.pairs > MAX_PAIRS || depth > MAX_DEPTH {
            return true;
        }
        let (shapes_a, shapes_b) = (document.shapes(a.0), document.shapes(b.0));
        let common = (document.types(a.0) & document.types(b.0)).without(Types::NULL);
        if common == Types::NONE || !self.comparison.overlap(&shapes_a, &shapes_b) {
            return false;
        }
        let encodings = |plan: &'a Plan| plan.before.iter().map(|inverse| inverse.name());
        if !encodings(a.1).eq(encodings(b.1)) {
            return true;
        }
        let omits =
            |plan: &Plan, key: &str| plan.after.iter().any(|inverse| inverse.omits_null(key));
        let mut children = Vec::new();
        for name in a.1.fields.keys().chain(b.1.fields.keys()) {
            let (Some(x), Some(y)) = (self.field(a, name), self.field(b, name)) else {
                // An object that takes anything reads a neighbour's renamed key as its own.
                let is_open =
                    |side: Side<'_>| side.0.get("additionalProperties") == Some(&Value::Bool(true));
                let is_free = |side: Side<'_>| {
                    is_open(side)
                        || (side.1.fields.is_empty()
                            && side.0.get("additionalProperties").is_none())
                };
                if (is_free(a) || is_free(b))
                    && self.encodes(a.1.fields.get(name).or(b.1.fields.get(name)), name)
                {
                    return true;
                }
                continue;
            };
            if omits(a.1, name) != omits(b.1, name)
                && (document.types(x.0) & document.types(y.0)).overlaps(Types::NULL)
            {
                return true;
            }
            children.push((x, y));
        }
        let items = |side: Side<'a>| side.0.get("items").zip(side.1.items.as_deref());
        children.extend(items(a).zip(items(b)));
        children.into_iter().any(|(x, y)| {
            let others = self.leaves(y);
            self.leaves(x)
                .into_iter()
                .any(|x| others.iter().any(|y| self.clash(x, *y, depth + 1)))
        })
    }

    fn field(&self, (schema, plan): Side<'a>, name: &str) -> Option<Side<'a>> {
        let key = self.rewritten.keys.get(name).map_or(name, String::as_str);
        schema
            .get("properties")?
            .get(key)
            .zip(plan.fields.get(name))
    }

    /// Whether anything about a field is sent in another form.
    fn encodes(&self, field: Option<&'a Plan>, name: &str) -> bool {
        let (mut pending, mut seen) = (Vec::from_iter(field), HashSet::new());
        while let Some(plan) = pending.pop() {
            if !plan.before.is_empty() || !plan.after.is_empty() {
                return true;
            }
            let target = plan
                .reference
                .as_deref()
                .filter(|to| seen.insert(*to))
                .and_then(|to| self.rewritten.plans.get(to));
            pending.extend(
                plan.fields
                    .values()
                    .chain(&plan.slots)
                    .chain(plan.branches.iter().map(|branch| &branch.plan)),
            );
            pending.extend(
                [plan.items.as_deref(), plan.other_fields.as_deref(), target]
                    .into_iter()
                    .flatten(),
            );
        }
        self.rewritten.keys.contains_key(name)
    }
}
