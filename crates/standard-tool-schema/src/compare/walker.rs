//! What a comparison keeps while it walks two versions side by side.

use std::collections::VecDeque;

use serde_json::Value;

use super::{
    cases::{Place, Version},
    change::{Both, Flow},
    ledger::{At, Evidence, Ledger},
    proof::Relation,
    trail::{Holders, Step, Trail},
    witness::{Among, Showing, Witness},
};

pub(super) struct Walker<'a> {
    pub(super) flow: Flow,
    pub(super) versions: Both<Version<'a>>,
    pub(super) witnesses: Both<Witness<'a>>,
    pub(super) trail: Trail<'a>,
    pub(super) ledger: Ledger,
    /// The places that are still to be compared. The nearest come first, so that a shared type is
    /// reported by its shortest path.
    pub(super) pending: VecDeque<(At, Both<Place<'a>>)>,
}

impl<'a> Walker<'a> {
    pub(super) fn step(&mut self, at: At, holders: &Holders<'a>, step: Step) -> At {
        At {
            spot: self.trail.extend(at.spot, holders, step),
            tangle: at.tangle,
        }
    }

    /// A whole value that the sender allows and the receiver refuses.
    pub(super) fn example(
        &self,
        at: At,
        among: Among<'_, 'a>,
        showing: Showing<'_>,
    ) -> Option<Value> {
        if matches!(at.tangle, Some(Relation::Same | Relation::Safe)) {
            return None;
        }
        (self.witnesses.sender).find(&self.trail, at.spot, among, showing)
    }

    /// Records what was proved of two parts, and looks for an example if that is nothing.
    pub(super) fn record(
        &mut self,
        at: At,
        relation: Relation,
        (among, receiver): (Among<'_, 'a>, &Value),
        message: impl FnOnce() -> String,
    ) {
        let evidence = match relation {
            Relation::Same => return,
            Relation::Safe => Evidence::Safe,
            Relation::Doubtful => {
                Evidence::Suspect(self.example(at, among, Showing::RefusedBy(receiver)))
            }
        };
        self.ledger.add(at, message(), evidence);
    }
}
