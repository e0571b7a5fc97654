//! Which alternative a value was meant for.

use serde_json::Value;

use super::flat::{Shape, Shapes};
use crate::{Budget, document::Document, ops::equality::is_among, types::Types};

/// What a tag, or a listed value, counts for. It outweighs any number of plain fields.
const TAG: i64 = 1000;
const LISTED_FIELD: i64 = 3;
const DECLARED_FIELD: i64 = 2;

/// How much a value looks like a shape. The greater is the likelier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness(i64);

impl Likeness {
    /// Whether a tag or a listed value rules the shape out.
    pub fn is_ruled_out(self) -> bool {
        self.0 < -TAG / 2
    }

    /// Whether as much speaks for the shape as against it.
    pub fn is_plausible(self) -> bool {
        self.0 >= 0
    }
}

impl Document {
    /// How much a value looks like a shape, on its top level alone. `None` if its type is another.
    pub fn likeness(&self, shape: &Shape<'_>, value: &Value) -> Option<Likeness> {
        if !shape.types().allows(value) {
            return None;
        }
        if shape.has_literals() {
            return Some(Likeness(if shape.admits(value) { TAG } else { -TAG }));
        }
        let Value::Object(fields) = value else {
            return Some(Likeness(0));
        };
        let mut score = 0;
        let looks = shape.required().count() + fields.len() * shape.parts().len();
        Budget::current().spend(1 + looks / 4).ok()?;
        for name in shape.required() {
            if !fields.contains_key(name) {
                score -= 1;
            }
        }
        for (name, field) in fields {
            if shape.declares(name) {
                score += self.field_score(shape, name, field);
            }
        }
        Some(Likeness(score))
    }

    /// The alternatives that have a value's type, without those that a tag rules out, unless that
    /// would be all.
    pub fn meant_for<'s, 'a>(&self, shapes: &'s Shapes<'a>, value: &Value) -> Vec<&'s Shape<'a>> {
        let typed = shapes.of_type(Types::of(value));
        if typed.len() < 2 {
            return typed;
        }
        let is_ruled_out = |shape| {
            self.likeness(shape, value)
                .is_none_or(Likeness::is_ruled_out)
        };
        let mut likely = typed.clone();
        likely.retain(|shape| !is_ruled_out(shape));
        if likely.is_empty() { typed } else { likely }
    }

    fn field_score(&self, shape: &Shape<'_>, name: &str, field: &Value) -> i64 {
        let Some(listed) = self.field(shape, name).literals() else {
            return DECLARED_FIELD;
        };
        let is_tag = listed.len() == 1;
        match (is_tag, is_among(field, listed)) {
            (true, true) => TAG,
            (true, false) => -TAG,
            (false, true) => LISTED_FIELD,
            (false, false) => DECLARED_FIELD,
        }
    }

    /// The values of a property, if it is a tag: each alternative lists its own, and not all list
    /// the same.
    pub fn tag_values<'a: 's, 's>(
        &'a self,
        alternatives: impl IntoIterator<Item = &'s Shape<'a>>,
        name: &str,
    ) -> Option<Vec<&'a Value>> {
        let mut lists = Vec::new();
        for shape in alternatives {
            if !shape.declares(name) {
                return None;
            }
            lists.push(self.field(shape, name).literals()?);
        }
        let tells_apart = lists.iter().any(|list| Some(list) != lists.first());
        tells_apart.then(|| lists.concat())
    }
}
