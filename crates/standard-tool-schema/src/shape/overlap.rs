//! Whether one value can fit two schemas. In doubt, it can.

use std::{cell::Cell, slice};

use super::flat::{Shape, Shapes};
use crate::{document::Document, ops::equality::ValueSet, types::Types};

const MAX_DEPTH: usize = 3;
/// Pairs of shapes that one comparison looks at. After those, everything overlaps.
const MAX_PAIRS: usize = 100_000;
/// The same, in the nodes of the fields that it expands.
const MAX_NODES: usize = 2_000_000;

/// What an object that declares properties, and is silent on other keys, takes under those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// As a validator reads it.
    Anything,
    /// As a model reads it.
    Nothing,
}

impl Silence {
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
    pairs: Cell<usize>,
    nodes: Cell<usize>,
}

impl<'a> Comparison<'a> {
    /// A comparison in which silence means `left` for the first of two schemas, and `right` for
    /// the second.
    pub fn new(document: &'a Document, left: Silence, right: Silence) -> Self {
        Self {
            document,
            left,
            right,
            pairs: Cell::new(0),
            nodes: Cell::new(0),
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
        for a in left {
            for b in right {
                self.pairs.set(self.pairs.get() + 1);
                let is_spent = self.pairs.get() > MAX_PAIRS || self.nodes.get() > MAX_NODES;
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
        let mut required = a.required().chain(b.required());
        required.all(|name| self.can_share_field(a, b, name, depth))
    }

    /// Whether both objects take one and the same value under a key.
    fn can_share_field(&self, a: &Shape<'_>, b: &Shape<'_>, name: &str, depth: usize) -> bool {
        let ours = self.under(a, name, self.left);
        let theirs = self.under(b, name, self.right);
        if ours.is_empty() || theirs.is_empty() {
            return false;
        }
        depth == 0 || self.any_pair(&ours, &theirs, depth - 1)
    }

    fn under<'s>(&'s self, shape: &Shape<'s>, name: &str, silence: Silence) -> Shapes<'s> {
        let is_closed = silence == Silence::Nothing
            && shape.has_properties()
            && shape.is_silent_on_other_keys();
        if is_closed && !shape.declares(name) {
            return Shapes::default();
        }
        let shapes = self.document.field(shape, name);
        self.nodes.set(self.nodes.get() + shapes.node_count());
        shapes
    }
}
