//! Whether one value can fit two schemas. In doubt, it can.

use std::slice;

use super::flat::Shape;
use crate::{Budget, document::Document, ops::equality::ValueSet, types::Types};

/// Fields that are further in are not compared.
const MAX_DEPTH: usize = 3;

/// What an object that declares properties, and is silent on other keys, takes under those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// As a validator reads it.
    Anything,
    /// As a model reads it.
    Nothing,
}

impl Silence {
    /// False if an object's silence on this key refuses it.
    fn takes(self, shape: &Shape<'_>, name: &str) -> bool {
        self == Self::Anything
            || shape.declares(name)
            || !shape.has_properties()
            || !shape.is_silent_on_other_keys()
    }

    /// A model also takes `properties` without a `type` for an object.
    fn types_of(self, shape: &Shape<'_>) -> Types {
        match self {
            Self::Anything => shape.types(),
            Self::Nothing => shape.intended_types(),
        }
    }
}

/// Compares the shapes of one document.
#[derive(Debug)]
pub struct Comparison<'a> {
    document: &'a Document,
    left: Silence,
    right: Silence,
}

impl<'a> Comparison<'a> {
    /// A comparison in which silence means `left` for the first of two schemas, and `right` for
    /// the second.
    pub fn new(document: &'a Document, left: Silence, right: Silence) -> Self {
        Self {
            document,
            left,
            right,
        }
    }

    /// Whether a value can fit one of the shapes on each side.
    pub fn overlap(&self, left: &[Shape<'_>], right: &[Shape<'_>]) -> bool {
        self.any_pair(left, right, MAX_DEPTH)
    }

    /// Whether a value can fit both shapes.
    pub fn can_share_value(&self, left: &Shape<'_>, right: &Shape<'_>) -> bool {
        self.overlap(slice::from_ref(left), slice::from_ref(right))
    }

    fn any_pair(&self, left: &[Shape<'_>], right: &[Shape<'_>], depth: usize) -> bool {
        let budget = Budget::current();
        for a in left {
            for b in right {
                let is_spent = budget.spend(1 + a.weight() + b.weight()).is_err();
                if is_spent || self.pair(a, b, depth) {
                    return true;
                }
            }
        }
        false
    }

    fn pair(&self, a: &Shape<'_>, b: &Shape<'_>, depth: usize) -> bool {
        let common = self.left.types_of(a) & self.right.types_of(b);
        if let (Some(ours), Some(theirs)) = (a.literals(), b.literals()) {
            let theirs: ValueSet<'_> = theirs.into_iter().collect();
            return ours.iter().any(|value| theirs.contains(value));
        }
        if common != Types::OBJECT {
            return common != Types::NONE;
        }
        let required = || a.required().chain(b.required());
        // This is cheap, and settles most pairs before any field is expanded.
        let is_taken = |name| self.left.takes(a, name) && self.right.takes(b, name);
        required().all(is_taken) && required().all(|name| self.can_share_field(a, b, name, depth))
    }

    /// Whether both objects take one and the same value under a key.
    fn can_share_field(&self, a: &Shape<'_>, b: &Shape<'_>, name: &str, depth: usize) -> bool {
        let declared = a.declarations(name);
        if declared.iter().any(|it| it.is_object()) && declared == b.declarations(name) {
            return true;
        }
        let ours = self.document.field(a, name);
        let theirs = self.document.field(b, name);
        if ours.is_empty() || theirs.is_empty() {
            return false;
        }
        depth == 0 || self.any_pair(&ours, &theirs, depth - 1)
    }
}
