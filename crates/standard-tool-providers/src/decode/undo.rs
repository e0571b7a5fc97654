//! Follows a [`Plan`] through a value.

use std::collections::VecDeque;

use serde_json::Value;
use standard_tool::{__private::subschemas_mut, Issue, PathSegment, RawSchema};

use crate::rewrite::{
    Rewritten,
    plan::{Branch, Plan},
};

/// Steps through references, unions and values together. Only a reference loop takes more.
const MAX_STEPS: usize = 600;

pub(crate) fn decode(rewritten: &Rewritten, value: Value) -> Result<Value, Issue> {
    match rewritten.plans.get("#") {
        Some(plan) => follow(rewritten, plan, value, MAX_STEPS),
        None => Ok(value),
    }
}

/// An issue's path is in the names of the sent value.
pub(crate) fn follow(
    rewritten: &Rewritten,
    plan: &Plan,
    value: Value,
    steps: usize,
) -> Result<Value, Issue> {
    let Some(steps) = steps.checked_sub(1) else {
        return Ok(value);
    };
    let mut value = plan
        .after
        .iter()
        .rev()
        .try_fold(value, |value, inverse| inverse.decode(value))?;
    let inside = |plan: Option<&Plan>, step: PathSegment, part: &mut Value| {
        let Some(plan) = plan else { return Ok(()) };
        *part = follow(rewritten, plan, part.take(), steps).map_err(|issue| {
            let step = match &step {
                PathSegment::Key(name) => rewritten
                    .keys
                    .get(name)
                    .map_or(step.clone(), |key| key.as_str().into()),
                _ => step,
            };
            Issue::new(issue.message())
                .with_path([step].into_iter().chain(issue.path().iter().cloned()))
        })?;
        Ok(())
    };
    match (delegate(rewritten, plan, &value), &mut value) {
        (Some(other), value) => *value = follow(rewritten, other, value.take(), steps)?,
        (None, Value::Object(fields)) => {
            fields.iter_mut().try_for_each(|(name, field)| {
                inside(plan.field(name), name.as_str().into(), field)
            })?;
        }
        (None, Value::Array(items)) => {
            items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| inside(plan.item(index), index.into(), item))?;
        }
        _ => {}
    }
    plan.before
        .iter()
        .rev()
        .try_fold(value, |value, inverse| inverse.decode(value))
}

/// The place in `sent` of what is at `path` in the decoded value.
pub(super) fn locate(
    rewritten: &Rewritten,
    path: &[PathSegment],
    mut sent: &Value,
) -> Vec<PathSegment> {
    let (mut rest, mut found) = (VecDeque::from(path.to_vec()), Vec::new());
    let mut next = rewritten.plans.get("#");
    for _ in 0..MAX_STEPS {
        let Some(plan) = next else { break };
        plan.before
            .iter()
            .for_each(|inverse| inverse.locate(&mut rest, sent));
        next = delegate(rewritten, plan, sent);
        if next.is_some() {
            continue;
        }
        next = match rest.front() {
            Some(PathSegment::Key(name)) => plan.field(name),
            Some(PathSegment::Index(index)) => plan.item(*index),
            _ => None,
        };
        plan.after
            .iter()
            .for_each(|inverse| inverse.locate(&mut rest, sent));
        found.extend(rest.pop_front());
        sent = match found.last() {
            Some(PathSegment::Key(name)) => &sent[name],
            Some(PathSegment::Index(index)) => &sent[index],
            _ => sent,
        };
    }
    found.extend(rest);
    found
}

/// The plan of a reference's target, or of the branch that a value belongs to.
fn delegate<'a>(rewritten: &'a Rewritten, plan: &'a Plan, value: &Value) -> Option<&'a Plan> {
    if let Some(reference) = &plan.reference {
        return rewritten.plans.get(reference);
    }
    let document = &rewritten.declared;
    let likeness = |branch: &Branch| {
        document
            .shapes(&branch.declared)
            .iter()
            .filter_map(|shape| shape.likeness(value, document))
            .max()
    };
    let mut candidates: Vec<_> = plan
        .branches
        .iter()
        .filter_map(|branch| Some((likeness(branch)?, branch)))
        .collect();
    candidates.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
    // A value that fits none goes to the likeliest, so that the error is about what the model meant.
    let fitting = candidates
        .iter()
        .filter(|_| candidates.len() > 1)
        .find(|(_, branch)| fits(rewritten, branch, value));
    fitting
        .or(candidates.first())
        .map(|(_, branch)| &branch.plan)
}

pub(crate) fn fits(rewritten: &Rewritten, branch: &Branch, value: &Value) -> bool {
    let compile = || {
        let mut schema = rewritten.declared.standalone(&branch.declared);
        close(&mut schema);
        RawSchema::new(schema).ok()
    };
    branch
        .validator
        .get_or_init(compile)
        .as_ref()
        .is_some_and(|validator| validator.is_valid(value))
}

/// A model keeps to the fields that it is shown, so one that a branch doesn't declare points to another branch.
fn close(schema: &mut Value) {
    // A listed object is shown whole, whatever fields stand beside the list.
    if schema.get("enum").or(schema.get("const")).is_some() {
        return;
    }
    let has_fields = schema
        .get("properties")
        .and_then(Value::as_object)
        .is_some_and(|fields| !fields.is_empty());
    if let (true, Some(node)) = (has_fields, schema.as_object_mut()) {
        node.entry("additionalProperties").or_insert(false.into());
    }
    subschemas_mut(schema).for_each(close);
}
