//! Examples: a value that shows a change at one place, put within a whole value, and checked
//! against both schemas as they are enforced.

use serde_json::Value;

use super::{
    cases::Case,
    change::Both,
    sample::{Fill, Sampler, Wish},
    trail::{Spot, Trail},
};
use crate::{
    budget::Budget,
    types::Types,
    validate::{Checker, Origin},
    value::MAX_DEPTH,
    walk,
};

/// The values that are put within a whole one, for one change.
const MAX_TRIES: usize = 24;

/// Where to look for a value.
pub(super) enum Among<'s, 'a> {
    Place(&'s [&'a Value]),
    Case(&'s Case<'a>, Types),
}

/// What makes a value show this change, and not only some other.
pub(super) enum Showing<'s> {
    Any,
    /// This part of the other version refuses it.
    RefusedBy(&'s Value),
    Without(&'s str),
}

/// Makes examples that one version accepts and the other refuses.
pub(super) struct Witness<'a> {
    pub(super) sampler: Sampler<'a>,
    pub(super) budget: &'a Budget,
    pub(super) accepts: &'a Checker,
    pub(super) refuses: &'a Checker,
    /// Which of the two versions it makes values for.
    pub(super) own: for<'c> fn(&'c Both<Case<'a>>) -> &'c Case<'a>,
}

impl<'a> Witness<'a> {
    pub(super) fn find(
        &self,
        trail: &Trail<'a>,
        spot: Spot,
        among: Among<'_, 'a>,
        showing: Showing<'_>,
    ) -> Option<Value> {
        if self.budget.is_spent() || trail.back_from(spot).nth(MAX_DEPTH).is_some() {
            return None;
        }
        let (near, part) = match showing {
            Showing::RefusedBy(part) => (
                walk::nodes([part]),
                Some(Checker::trusted(part.clone(), Origin::Written)),
            ),
            _ => (Vec::new(), None),
        };
        let shows = |value: &Value| match (&showing, &part) {
            (Showing::Without(name), _) => value.get(name).is_none(),
            (_, part) => part.as_ref().is_none_or(|part| !part.is_valid(value)),
        };
        let mut found = None;
        let mut tries = 0;
        let mut take = |value: Value| {
            if shows(&value) {
                tries += 1;
                found = self.confirmed(trail, spot, &value);
            }
            found.is_some() || tries == MAX_TRIES
        };
        let wish = Wish {
            near: &near,
            ..Wish::ANY
        };
        match among {
            Among::Place(place) => self.sampler.offer(place, wish, &mut take),
            Among::Case(case, types) => {
                (self.sampler).offer_case(case, Wish { types, ..wish }, &mut take);
            }
        }
        found
    }

    fn confirmed(&self, trail: &Trail<'a>, spot: Spot, value: &Value) -> Option<Value> {
        for fill in [Fill::Tagged, Fill::All] {
            let mut whole = value.clone();
            for link in trail.back_from(spot) {
                let holder = (self.own)(&link.holders);
                whole = self.sampler.holding(holder, &link.step, whole, fill)?;
            }
            self.budget.spend_on(&whole, 1).ok()?;
            if self.accepts.is_valid(&whole) && !self.refuses.is_valid(&whole) {
                return Some(whole);
            }
        }
        None
    }
}
