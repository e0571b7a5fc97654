//! Proofs that one schema accepts all that another does. They come from the jsonschema crate.

use jsonschema::{
    Draft,
    canonical::{self, CanonicalSchema, Containment},
};
use serde_json::Value;

use super::{
    budget::{Budget, Limited},
    change::Both,
};
use crate::{ops::equality::equal, walk};

/// A proof's cost can grow with the square of its subschemas, so none is tried on more.
const MAX_SUBSCHEMAS: usize = 500;
const STEPS_FOR_A_PROOF: usize = 100;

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
    let counts = schemas.as_ref().map(|schema| walk::nodes([schema]).len());
    let count = counts.sender.max(counts.receiver);
    if count > MAX_SUBSCHEMAS {
        return Ok(Relation::Doubtful);
    }
    budget.spend(STEPS_FOR_A_PROOF + count * count / 4)?;
    let (Some(sender), Some(receiver)) = (read(&schemas.sender), read(&schemas.receiver)) else {
        return Ok(Relation::Doubtful);
    };
    Ok(if !covers(&receiver, &sender) {
        Relation::Doubtful
    } else if covers(&sender, &receiver) {
        Relation::Same
    } else {
        Relation::Safe
    })
}

fn read(schema: &Value) -> Option<CanonicalSchema> {
    let options = canonical::options()
        .offline()
        .with_draft(Draft::Draft202012)
        .should_validate_formats(true);
    options.canonicalize(schema).ok()
}

fn covers(wider: &CanonicalSchema, narrower: &CanonicalSchema) -> bool {
    matches!(wider.covers(narrower), Ok(Containment::Yes))
}
