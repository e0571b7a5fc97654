//! Proofs that one schema accepts all that another does. They come from the jsonschema crate.

use jsonschema::{
    Draft,
    canonical::{self, CanonicalKind, CanonicalSchema, Containment, UnknownContainmentReason},
};
use serde_json::Value;

use super::change::Both;
use crate::{
    budget::{Budget, Limited},
    document::Document,
    node,
    ops::equality::{ValueSet, equal},
    walk,
};

// A proof's cost can grow with the square of each of these, or faster, so none is tried on more.
const MAX_SUBSCHEMAS: usize = 500;
/// The subschemas when a definition counts at each of its uses.
const MAX_UNFOLDED: usize = 2000;
const MAX_ALTERNATIVES: usize = 128;
const MAX_CONDITIONS: usize = 8;
const MAX_LISTED: usize = 1000;

const STEPS_FOR_A_PROOF: usize = 100;
/// The library stops at limits of its own, and has then worked long.
const STEPS_FOR_GIVING_UP: usize = 100_000;

/// What is known of the values of two schemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    /// They are the same.
    Same,
    /// The receiver accepts all of the sender's.
    Safe,
    /// That could not be proved.
    Doubtful,
}

/// Relates two [bare](super::bare) schemas.
pub(super) fn relate(schemas: &Both<Value>, budget: &Budget) -> Limited<Relation> {
    if equal(&schemas.sender, &schemas.receiver) {
        return Ok(Relation::Same);
    }
    let sizes = schemas.as_ref().map(Size::of);
    if sizes.sender.listed.min(sizes.receiver.listed) > MAX_LISTED {
        return Ok(relate_lists(schemas).unwrap_or(Relation::Doubtful));
    }
    let count = sizes.sender.subschemas.max(sizes.receiver.subschemas);
    if count > MAX_SUBSCHEMAS
        || sizes.sender.conditions.max(sizes.receiver.conditions) > MAX_CONDITIONS
    {
        return Ok(Relation::Doubtful);
    }
    budget.spend(STEPS_FOR_A_PROOF + count * count / 4)?;
    if multiplies(&schemas.sender) || multiplies(&schemas.receiver) {
        return Ok(Relation::Doubtful);
    }
    let (Some(sender), Some(receiver)) = (read(&schemas.sender), read(&schemas.receiver)) else {
        return Ok(Relation::Doubtful);
    };
    Ok(if !covers(&receiver, &sender, budget)? {
        Relation::Doubtful
    } else if covers(&sender, &receiver, budget)? {
        Relation::Same
    } else {
        Relation::Safe
    })
}

#[derive(Default)]
struct Size {
    subschemas: usize,
    conditions: usize,
    listed: usize,
}

impl Size {
    fn of(schema: &Value) -> Self {
        let mut size = Self::default();
        for node in walk::nodes([schema]) {
            size.subschemas += 1;
            size.conditions += usize::from(node.contains_key("if"));
            size.conditions += node::entries(node, "dependentSchemas").count();
            size.conditions += node::entries(node, "dependentRequired").count();
            size.listed += node::list(node, "enum").len();
        }
        size
    }
}

/// Whether a small schema stands for too much, through its unions or its references.
fn multiplies(schema: &Value) -> bool {
    let document = Document::take(schema.clone());
    // Each schema, with the references that led to it.
    let mut pending = vec![(&document.root, Vec::new())];
    for _ in 0..MAX_UNFOLDED {
        let Some((schema, mut followed)) = pending.pop() else {
            return false;
        };
        if document.shapes(schema).len() > MAX_ALTERNATIVES {
            return true;
        }
        pending.extend(walk::subschemas(schema).map(|child| (child, followed.clone())));
        if let (Some(reference), Some(target)) = (walk::reference(schema), document.target(schema))
            && !followed.contains(&reference)
        {
            followed.push(reference);
            pending.push((target, followed));
        }
    }
    true
}

/// Two [overviews](super::bare::overview) that differ only in their lists of values.
fn relate_lists(schemas: &Both<Value>) -> Option<Relation> {
    let (sent, sender) = without_list(&schemas.sender)?;
    let (accepted, receiver) = without_list(&schemas.receiver)?;
    let accepted: ValueSet<'_> = accepted.iter().collect();
    let is_safe = sender == receiver && sent.iter().all(|value| accepted.contains(value));
    is_safe.then_some(Relation::Safe)
}

/// The values that an overview lists, and the rest of it.
fn without_list(overview: &Value) -> Option<(Vec<Value>, Value)> {
    let mut rest = overview.clone();
    let branches = rest.get_mut("anyOf")?.as_array_mut()?;
    let index = branches.iter().position(|it| it.get("enum").is_some())?;
    let listed = node::into_list(branches.remove(index)["enum"].take());
    Some((listed, rest))
}

fn read(schema: &Value) -> Option<CanonicalSchema> {
    let options = canonical::options()
        .offline()
        .with_draft(Draft::Draft202012)
        .should_validate_formats(true);
    let schema = options.canonicalize(schema).ok()?;
    (schema.kind() != CanonicalKind::Raw).then_some(schema)
}

fn covers(wider: &CanonicalSchema, narrower: &CanonicalSchema, budget: &Budget) -> Limited<bool> {
    use UnknownContainmentReason::{DifferenceTooLarge, TooManyCombinations};

    let answer = wider.covers(narrower);
    if let Ok(Containment::Unknown(DifferenceTooLarge | TooManyCombinations)) = answer {
        budget.spend(STEPS_FOR_GIVING_UP)?;
    }
    Ok(matches!(answer, Ok(Containment::Yes)))
}
