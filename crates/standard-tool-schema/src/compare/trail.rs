//! The way from the root to each place that is compared.

use std::rc::Rc;

use super::{
    cases::Case,
    change::{Both, Flow},
};
use crate::{value::MAX_DEPTH, words::phrases::cut};

/// One step into a value.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Field(String),
    /// A key that stands for those that are not declared.
    OtherField(String),
    Slot(usize),
    /// The first index past the slots, which stands for all that follow.
    OtherItem(usize),
}

/// A place on the trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot(Option<usize>);

impl Spot {
    pub(super) const ROOT: Self = Self(None);
}

/// The object or array that a step leads into, in each version.
pub(super) type Holders<'a> = Rc<Both<Case<'a>>>;

pub(super) struct Link<'a> {
    pub(super) outer: Spot,
    pub(super) holders: Holders<'a>,
    pub(super) step: Step,
}

#[derive(Default)]
pub(super) struct Trail<'a>(Vec<Link<'a>>);

impl<'a> Trail<'a> {
    pub(super) fn extend(&mut self, outer: Spot, holders: &Holders<'a>, step: Step) -> Spot {
        self.0.push(Link {
            outer,
            holders: Rc::clone(holders),
            step,
        });
        Spot(Some(self.0.len() - 1))
    }

    /// The links from a spot back to the root.
    pub(super) fn back_from(&self, spot: Spot) -> impl Iterator<Item = &Link<'a>> {
        let link_to = |spot: Spot| self.0.get(spot.0?);
        std::iter::successors(link_to(spot), move |link| link_to(link.outer))
    }

    /// Such as `input.items.*.qty`. Past the depth that a value can have, the outer steps are `…`.
    pub(super) fn path(&self, flow: Flow, spot: Spot) -> String {
        let mut steps = Vec::new();
        for link in self.back_from(spot) {
            if steps.len() == MAX_DEPTH {
                steps.push("…".to_owned());
                break;
            }
            steps.push(match &link.step {
                Step::Field(name) => cut(name),
                Step::Slot(index) => index.to_string(),
                Step::OtherField(_) | Step::OtherItem(_) => "*".to_owned(),
            });
        }
        steps.push(match flow {
            Flow::Input => "input".to_owned(),
            Flow::Output => "output".to_owned(),
        });
        steps.reverse();
        steps.join(".")
    }
}
