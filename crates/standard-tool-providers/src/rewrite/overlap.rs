//! Whether one value can fit two schemas. In doubt, it can.

use std::cell::Cell;

use serde_json::Value;
use standard_tool::__private::{Document, Shape, Types};

const MAX_DEPTH: usize = 3;
/// Pairs of shapes to compare for one tool and one purpose. After those, everything overlaps.
const MAX_PAIRS: usize = 100_000;

/// What an object that declares properties, and is silent on others, takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    Anything,
    Nothing,
}

pub(super) struct Comparison<'a> {
    document: &'a Document,
    silence: Silence,
    pairs: Cell<usize>,
}

impl<'d> Comparison<'d> {
    pub(super) fn new(document: &'d Document, silence: Silence) -> Self {
        Self {
            document,
            silence,
            pairs: Cell::new(0),
        }
    }

    pub(super) fn overlap(&self, a: &[Shape<'_>], b: &[Shape<'_>]) -> bool {
        self.any(a, b, MAX_DEPTH)
    }

    fn any(&self, a: &[Shape<'_>], b: &[Shape<'_>], depth: usize) -> bool {
        let is_spent = || self.pairs.replace(self.pairs.get() + 1) > MAX_PAIRS;
        a.iter()
            .any(|a| b.iter().any(|b| is_spent() || self.shapes(a, b, depth)))
    }

    fn shapes(&self, a: &Shape<'_>, b: &Shape<'_>, depth: usize) -> bool {
        let common = a.types() & b.types();
        if let (Some(a), Some(b)) = (a.literals(), b.literals()) {
            return a.iter().any(|value| {
                b.contains(value) || (value.is_f64() && common.overlaps(Types::NUMBER))
            });
        }
        if common != Types::OBJECT {
            return common != Types::NONE;
        }
        let is_met = |name: &str| match (self.under(a, name), self.under(b, name)) {
            (Some(a), Some(b)) => {
                depth == 0
                    || self.any(
                        &self.document.shapes(a),
                        &self.document.shapes(b),
                        depth - 1,
                    )
            }
            _ => false,
        };
        a.required().chain(b.required()).all(is_met)
    }

    /// The schema of what may be under a key, or `None` if nothing may.
    fn under<'a>(&self, shape: &Shape<'a>, name: &str) -> Option<&'a Value> {
        static ANYTHING: Value = Value::Bool(true);
        let is_closed = match shape.get("additionalProperties") {
            Some(rest) => *rest == false,
            None => self.silence == Silence::Nothing && !shape.properties().is_empty(),
        };
        shape
            .property(name)
            .or((!is_closed || shape.get("patternProperties").is_some()).then_some(&ANYTHING))
    }
}
