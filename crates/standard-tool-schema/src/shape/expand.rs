//! The shapes of a schema, and of the fields and items within it.

use serde_json::Value;

use super::{
    flat::{Shape, Shapes},
    flatten::Condition,
};
use crate::{Budget, document::Document, node, types::Types};

impl Document {
    /// The alternatives of a schema.
    pub fn shapes<'a>(&'a self, schema: &'a Value) -> Shapes<'a> {
        // Most schemas are a leaf, and need no walk.
        if let Value::Object(own) = schema
            && !node::has_any(own, &["$ref", "allOf", "anyOf", "oneOf", "not"])
        {
            let shape = Shape::of([own]);
            _ = Budget::current().spend(1 + shape.weight());
            return (shape.types() != Types::NONE)
                .then_some(shape)
                .into_iter()
                .collect();
        }
        self.shapes_meeting(&[Condition::Schema(schema)])
    }

    /// The types that a schema may allow.
    pub fn types(&self, schema: &Value) -> Types {
        self.shapes(schema).types()
    }

    /// What may be under a key of an object, whether that is declared or not.
    pub fn field<'a>(&'a self, shape: &Shape<'a>, name: &str) -> Shapes<'a> {
        _ = Budget::current().spend(shape.parts().len() / 2);
        let declarations = shape.declarations(name);
        if declarations.is_empty() {
            return self.other_fields(shape);
        }
        self.shapes_of_all(&declarations)
    }

    /// What may be under the keys that an object doesn't declare.
    pub fn other_fields<'a>(&'a self, shape: &Shape<'a>) -> Shapes<'a> {
        let choices = shape.other_keys();
        self.shapes_meeting(&Vec::from_iter(
            choices.iter().map(|it| Condition::Either(it)),
        ))
    }

    /// What the item of an array at `index` may be.
    pub fn item<'a>(&'a self, shape: &Shape<'a>, index: usize) -> Shapes<'a> {
        self.shapes_of_all(&shape.item_schemas(index))
    }

    /// What may be under a key of any of these objects. One that has fields and is silent on other
    /// keys yields to those that declare this one.
    pub fn field_of_any<'a>(&'a self, objects: &[&Shape<'a>], name: &str) -> Shapes<'a> {
        let is_declared = objects.iter().any(|object| object.declares(name));
        let has_a_say = |object: &&&Shape<'a>| {
            let yields =
                is_declared && object.has("properties") && object.is_silent_on_other_keys();
            object.declares(name) || !yields
        };
        let fields = objects.iter().filter(has_a_say);
        any_of(fields.map(|object| self.field(object, name)))
    }

    /// What the item at `index` of any of these arrays may be.
    pub fn item_of_any<'a>(&'a self, arrays: &[&Shape<'a>], index: usize) -> Shapes<'a> {
        any_of(arrays.iter().map(|array| self.item(array, index)))
    }

    pub(super) fn shapes_of_all<'a>(&'a self, schemas: &[&'a Value]) -> Shapes<'a> {
        if let [only] = schemas {
            return self.shapes(only);
        }
        self.shapes_meeting(&Vec::from_iter(
            schemas.iter().map(|it| Condition::Schema(it)),
        ))
    }

    /// Where the unions are too tangled, it is the one shape of what holds in any case.
    fn shapes_meeting<'a>(&'a self, conditions: &[Condition<'a, '_>]) -> Shapes<'a> {
        let budget = Budget::current();
        match self.flatten(conditions.iter().copied(), &budget) {
            Ok(flattened) => flattened.shapes.into_iter().collect(),
            Err(_) if budget.is_spent() => Shapes::from_iter([Shape::anything()]),
            Err(_) => {
                let certain = conditions.iter().filter_map(|condition| match condition {
                    Condition::Schema(schema) => Some(*schema),
                    _ => None,
                });
                Shapes::from_iter([self.in_any_case(certain.collect())])
            }
        }
    }

    /// The schemas with what `$ref` and `allOf` add to them. No union is entered.
    pub(super) fn in_any_case<'a>(&'a self, schemas: Vec<&'a Value>) -> Shape<'a> {
        Shape::of(self.reach(schemas, |keyword| keyword == "allOf"))
    }
}

/// Recursive unions multiply at each level of a value, so this stops with the budget.
fn any_of<'a>(alternatives: impl Iterator<Item = Shapes<'a>>) -> Shapes<'a> {
    let budget = Budget::current();
    let mut all = Vec::new();
    for shapes in alternatives {
        if budget.spend(shapes.len()).is_err() {
            return Shapes::from_iter([Shape::anything()]);
        }
        all.extend(shapes);
    }
    Shapes::from_iter(all).distinct()
}
