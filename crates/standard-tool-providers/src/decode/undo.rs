//! Follows a [`Plan`] through a value.

use std::{cmp::Reverse, collections::VecDeque};

use serde_json::Value;
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{
    Budget, Checker, node, shape::Likeness, validate::COPIES_IN_A_VALIDATOR, value::part, walk,
};

use crate::rewrite::{
    Rewritten,
    plan::{Branch, Plan},
};

/// Steps through references, unions and values together. Only a reference loop takes more.
const MAX_STEPS: usize = 600;

/// Undoes every encoding. An issue's path is in the names of the sent value.
pub(super) fn decode(
    rewritten: &Rewritten,
    declared_bytes: usize,
    value: Value,
) -> Result<Value, Issue> {
    match rewritten.plans.get("#") {
        Some(plan) => Budget::for_value(&value, declared_bytes)
            .run(|| follow(rewritten, plan, value, MAX_STEPS))?,
        None => Ok(value),
    }
}

pub(crate) fn follow(
    rewritten: &Rewritten,
    plan: &Plan,
    mut value: Value,
    steps_left: usize,
) -> Result<Value, Issue> {
    let Some(steps_left) = steps_left.checked_sub(1) else {
        return Ok(value);
    };
    for inverse in plan.up.iter().rev() {
        value = inverse.decode(value)?;
    }
    match delegate(rewritten, plan, &value) {
        Some(other) => value = follow(rewritten, other, value, steps_left)?,
        None => follow_parts(rewritten, plan, &mut value, steps_left)?,
    }
    for inverse in plan.down.iter().rev() {
        value = inverse.decode(value)?;
    }
    Ok(value)
}

fn follow_parts(
    rewritten: &Rewritten,
    plan: &Plan,
    value: &mut Value,
    steps_left: usize,
) -> Result<(), Issue> {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                if let Some(plan) = plan.field(name) {
                    *field = follow(rewritten, plan, field.take(), steps_left)
                        .map_err(|issue| within(rewritten.sent_key(name).into(), issue))?;
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                if let Some(plan) = plan.item(index) {
                    *item = follow(rewritten, plan, item.take(), steps_left)
                        .map_err(|issue| within(index.into(), issue))?;
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn within(step: PathSegment, issue: Issue) -> Issue {
    let path = [&[step], issue.path()].concat();
    issue.with_path(path)
}

/// The place in `sent` of what is at `path` in the decoded value.
pub(super) fn locate(
    rewritten: &Rewritten,
    path: &[PathSegment],
    mut sent: &Value,
) -> Vec<PathSegment> {
    let mut found = Vec::new();
    let mut rest = VecDeque::from(path.to_vec());
    let mut next = rewritten.plans.get("#");
    for _ in 0..MAX_STEPS {
        let Some(plan) = next else {
            break;
        };
        for inverse in &plan.down {
            inverse.locate(&mut rest, sent);
        }
        next = delegate(rewritten, plan, sent);
        if next.is_some() {
            continue;
        }
        next = match rest.front() {
            Some(PathSegment::Key(name)) => plan.field(name),
            Some(PathSegment::Index(index)) => plan.item(*index),
            _ => None,
        };
        for inverse in &plan.up {
            inverse.locate(&mut rest, sent);
        }
        if let Some(step) = rest.pop_front() {
            sent = part(sent, &step).unwrap_or(&Value::Null);
            found.push(step);
        }
    }
    found.extend(rest);
    found
}

/// The plan of a reference's target, or of the branch that a value belongs to.
fn delegate<'a>(rewritten: &'a Rewritten, plan: &'a Plan, value: &Value) -> Option<&'a Plan> {
    if let Some(reference) = &plan.reference {
        return rewritten.plans.get(reference);
    }
    Budget::current().spend(plan.branches.len()).ok()?;
    let mut candidates = Vec::new();
    for branch in &plan.branches {
        if let Some(likeness) = likeness(rewritten, branch, value) {
            candidates.push((likeness, branch));
        }
    }
    candidates.sort_by_key(|(likeness, _)| Reverse(*likeness));
    if candidates.len() > 1
        && let Some((_, branch)) = candidates
            .iter()
            .find(|(likeness, branch)| !likeness.is_ruled_out() && fits(rewritten, branch, value))
    {
        return Some(&branch.plan);
    }
    // A value that fits none goes to the likeliest, so that the error is about what the model meant.
    candidates.first().map(|(_, branch)| &branch.plan)
}

fn likeness(rewritten: &Rewritten, branch: &Branch, value: &Value) -> Option<Likeness> {
    let document = &rewritten.declared;
    let shapes = document.shapes(&branch.declared);
    shapes
        .iter()
        .filter_map(|shape| document.likeness(shape, value))
        .max()
}

pub(crate) fn fits(rewritten: &Rewritten, branch: &Branch, value: &Value) -> bool {
    let budget = Budget::current();
    if budget.spend_on(value, 1).is_err() {
        return false;
    }
    let checker = branch.checker.get_or_init(|| {
        let mut schema = rewritten.declared.standalone(&branch.declared);
        _ = budget.spend_on(&schema, COPIES_IN_A_VALIDATOR);
        close(&mut schema);
        Checker::new(schema).ok().map(Box::new)
    });
    checker
        .as_ref()
        .is_some_and(|checker| checker.is_valid(value))
}

/// A model keeps to the fields that it is shown, so one that a branch doesn't declare points to
/// another branch.
fn close(schema: &mut Value) {
    let Value::Object(node) = schema else {
        return;
    };
    // A listed object is shown whole, whatever fields stand beside the list.
    if node::has_any(node, &["enum", "const"]) {
        return;
    }
    if node::entries(node, "properties").next().is_some() {
        node.entry("additionalProperties").or_insert(false.into());
    }
    for child in walk::subschemas_mut(schema) {
        close(child);
    }
}
