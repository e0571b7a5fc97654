//! Finds the branch of a failed union that a value was meant for.

use serde_json::Value;

use super::{
    Explainer, Place, Union,
    phrases::{self, choices, given, suggestion},
};
use crate::{
    Issue,
    nearest::nearest,
    schema::shape::{Shape, Types},
};

/// One alternative that has the value's type.
struct Candidate<'a> {
    branch: usize,
    shape: Shape<'a>,
    likeness: i64,
}

impl Explainer {
    pub(super) fn explain_union(&self, union: &Union, place: &Place<'_>, issues: &mut Vec<Issue>) {
        let mut all = Vec::new();
        let mut candidates = Vec::new();
        for (branch, (written, _)) in union.branches.iter().enumerate() {
            for shape in self.plain.shapes(written) {
                let likeness = shape.likeness(place.value, &self.plain);
                candidates.extend(likeness.map(|likeness| Candidate {
                    branch,
                    shape: shape.clone(),
                    likeness,
                }));
                all.push(shape);
            }
        }
        let is_other_literal = |c: &Candidate<'_>| {
            c.shape
                .literals()
                .is_some_and(|all| !all.contains(place.value))
        };
        if candidates.iter().all(is_other_literal) {
            return issues.push(place.issue(wrong_kind(&all, place.value)));
        }
        if union.exclusive && self.matches_several(union, &candidates, place.value) {
            let forms = forms(candidates.iter())
                .map(|forms| format!(": {forms}"))
                .unwrap_or_default();
            return issues.push(place.issue(format!(
                "fits several forms, and must fit exactly one{forms}"
            )));
        }
        if let Some(issue) = self.wrong_tag(&candidates, place) {
            return issues.push(issue);
        }
        let top = candidates.iter().map(|candidate| candidate.likeness).max();
        let Some(best) = candidates
            .iter()
            .find(|candidate| Some(candidate.likeness) == top)
        else {
            return;
        };
        if let Some(issue) = no_form_begun(&candidates, place) {
            return issues.push(issue);
        }
        let before = issues.len();
        if let Some((_, part)) = union.branches.get(best.branch) {
            self.explain(part, place, issues);
        }
        if issues.len() == before {
            issues.push(place.issue(wrong_kind(&all, place.value)));
        }
    }

    fn matches_several(&self, union: &Union, candidates: &[Candidate<'_>], value: &Value) -> bool {
        let mut branches: Vec<usize> = candidates
            .iter()
            .filter(|c| c.likeness >= 0)
            .map(|c| c.branch)
            .collect();
        branches.dedup();
        let parts = branches
            .iter()
            .filter_map(|branch| self.compiled(&union.branches.get(*branch)?.1));
        branches.len() > 1
            && parts
                .filter(|(_, validator)| validator.is_valid(value))
                .nth(1)
                .is_some()
    }

    /// A tag is a property for which every alternative lists its values.
    fn wrong_tag(&self, candidates: &[Candidate<'_>], place: &Place<'_>) -> Option<Issue> {
        let [first, _, ..] = candidates else {
            return None;
        };
        let fields = place.value.as_object()?;
        first.shape.properties().into_iter().find_map(|(name, _)| {
            let lists = candidates
                .iter()
                .map(|candidate| self.plain.literals(candidate.shape.property(name)?));
            let lists: Vec<Vec<&Value>> = lists.collect::<Option<_>>()?;
            let tells_apart = lists.windows(2).any(|pair| pair[0] != pair[1]);
            let tags = tells_apart.then(|| lists.concat())?;
            let message = match fields.get(name) {
                Some(tag) if tags.contains(&tag) => return None,
                Some(tag) => format!(
                    "must be {}, got {}{}",
                    choices(&tags),
                    given(tag),
                    suggestion(tag, &tags)
                ),
                None if candidates
                    .iter()
                    .all(|candidate| candidate.shape.required().any(|field| field == name)) =>
                {
                    format!("is required, and must be {}", choices(&tags))
                }
                None => return None,
            };
            Some(place.issue_at(name, message))
        })
    }
}

/// Everything that the union allows, by value or else by type.
fn wrong_kind(shapes: &[Shape<'_>], value: &Value) -> String {
    let literals: Vec<&Value> = shapes
        .iter()
        .filter_map(Shape::literals)
        .flatten()
        .collect();
    let types: Types = shapes
        .iter()
        .filter(|shape| shape.literals().is_none())
        .map(Shape::types)
        .collect();
    let allowed = match (literals.is_empty(), types == Types::NONE) {
        (true, true) => return "is not allowed".to_owned(),
        (true, false) => phrases::types(types),
        (false, true) => choices(&literals),
        (false, false) => format!("{} or {}", choices(&literals), phrases::types(types)),
    };
    format!(
        "must be {allowed}, got {}{}",
        given(value),
        suggestion(value, &literals)
    )
}

/// Where the value has no field that any alternative requires, picking one would mislead.
fn no_form_begun(candidates: &[Candidate<'_>], place: &Place<'_>) -> Option<Issue> {
    let fields = place.value.as_object().filter(|_| candidates.len() > 1)?;
    let required = || {
        candidates
            .iter()
            .flat_map(|candidate| candidate.shape.required())
    };
    if required().any(|name| fields.contains_key(name)) {
        return None;
    }
    let forms = forms(candidates.iter())?;
    let near = fields
        .keys()
        .take(20)
        .find_map(|key| Some((key, nearest(key, required())?)));
    let hint = near
        .map(|(key, name)| format!(" (is `{key}` a misspelling of `{name}`?)"))
        .unwrap_or_default();
    Some(place.issue(format!("must have {forms}{hint}")))
}

/// `` `id` or `email` and `name` ``, if every alternative requires something.
fn forms<'a>(candidates: impl Iterator<Item = &'a Candidate<'a>>) -> Option<String> {
    let form = |candidate: &Candidate<'_>| {
        let form = phrases::list(
            candidate.shape.required().map(|name| format!("`{name}`")),
            " and ",
        );
        (!form.is_empty()).then_some(form)
    };
    Some(phrases::list(
        candidates
            .map(form)
            .collect::<Option<Vec<_>>>()?
            .into_iter(),
        ", or ",
    ))
}
