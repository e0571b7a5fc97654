//! A field that takes only some values.
//!
//! ```text
//! before   {"properties": {"queue": {"$ref": "#/$defs/Queue", "default": "all"}}}
//! after    {"properties": {"queue": {"type": "string", "enum": ["a", "b"]}},
//!           "required": ["queue"]}
//! ```
//!
//! The field becomes required unless its default is one of the values, since leaving it out would
//! be a way to get another.

use serde_json::Value;

use super::{
    edit::require,
    field::{Field, Unfit, first_issue},
};
use crate::{
    keywords::{is_annotation, marks_secret},
    node::{self, Node},
    ops::equality::{ValueSet, is_among},
    shape::Shape,
    types::Types,
};

/// A schema with one field narrowed.
#[derive(Debug)]
pub struct Narrowed {
    /// The whole schema.
    pub schema: Value,
    /// Whether a call must now have the field, where it could leave it out.
    pub becomes_required: bool,
}

impl Field<'_> {
    /// The schema in which this field has one of these values.
    pub fn narrow(&self, values: &[Value]) -> Result<Narrowed, Unfit> {
        let mut seen = ValueSet::default();
        let distinct: Vec<&Value> = values.iter().filter(|value| seen.insert(value)).collect();
        if distinct.is_empty() {
            return Err(Unfit::unsound("no value is given"));
        }
        let shapes = self.document.shapes(&self.document.root);
        let objects = shapes.of_type(Types::OBJECT);
        self.check_values(&objects, values)?;
        let becomes_required = self.must_be_required(&objects, values)?;

        let schema = self.edited(&mut |_, node| Ok(self.narrow_in(node, &distinct)))?;
        let Some(Value::Object(mut schema)) = schema else {
            return Err(Unfit::unsound("the tool takes no call with these values"));
        };
        if becomes_required {
            require(&mut schema, vec![self.name.into()]);
        }
        Ok(Narrowed {
            schema: schema.into(),
            becomes_required,
        })
    }

    /// Each value must fit the field in some form of the arguments.
    fn check_values(&self, objects: &[&Shape<'_>], values: &[Value]) -> Result<(), Unfit> {
        let declaring = objects.iter().filter(|object| object.declares(self.name));
        let forms: Vec<Value> = declaring
            .map(|object| object.declaration(self.name).into_owned())
            .collect();
        if forms.is_empty() {
            return Err(Unfit::unsound(
                "the tool declares it only under a condition, or not at all",
            ));
        }
        let checker = self.checker(&Value::from_iter([("anyOf", forms)]));
        for (index, value) in values.iter().enumerate() {
            if let Err(refusal) = checker.check(value) {
                return Err(Unfit::Unsound(format!(
                    "the tool refuses the value at index {index}: {}",
                    first_issue(&refusal)
                )));
            }
        }
        Ok(())
    }

    fn must_be_required(&self, objects: &[&Shape<'_>], values: &[Value]) -> Result<bool, Unfit> {
        let is_safe = |object: &&Shape<'_>| {
            let declared = self.document.field(object, self.name);
            let default = declared.iter().find_map(|shape| shape.get("default"));
            !object.declares(self.name)
                || object.requires(self.name)
                || default.is_some_and(|default| is_among(default, values))
        };
        if objects.iter().all(is_safe) {
            return Ok(false);
        }
        if objects.iter().all(|object| object.declares(self.name)) {
            return Ok(true);
        }
        Err(Unfit::unsound(
            "only some forms of the arguments have it, and one of those may leave it out",
        ))
    }

    /// False if the node requires the field, and takes none of the values.
    fn narrow_in(&self, node: &mut Node, values: &[&Value]) -> bool {
        self.drop_samples(node, values);
        let is_required = node::required(node).any(|name| name == self.name);
        let properties = node.get_mut("properties");
        let Some(declared) = properties.and_then(|properties| properties.get_mut(self.name)) else {
            return true;
        };
        let checker = self.checker(declared);
        let mut taken = values.to_vec();
        taken.retain(|value| checker.is_valid(value));
        if taken.is_empty() {
            *declared = false.into();
            return !is_required;
        }
        let mut narrowed = self.annotations(declared, &taken);
        let types: Types = taken.iter().copied().map(Types::of).collect();
        narrowed.insert("type".to_owned(), types.spell());
        narrowed.insert("enum".to_owned(), taken.into_iter().cloned().collect());
        *declared = narrowed.into();
        true
    }

    /// What describes a field, and offers no other value.
    fn annotations(&self, declared: &Value, values: &[&Value]) -> Node {
        let mut kept = Node::new();
        for node in self.document.reach(vec![declared], |held| held == "allOf") {
            for (keyword, value) in node {
                let is_kept = match keyword.as_str() {
                    "default" => is_among(value, values.iter().copied()),
                    "example" | "examples" => false,
                    // An extension such as `x-enum-varnames` lists the old values.
                    _ if value.is_array() || value.is_object() => false,
                    _ => is_annotation(keyword) || marks_secret(keyword, value),
                };
                if is_kept {
                    kept.entry(keyword).or_insert_with(|| value.clone());
                }
            }
        }
        kept
    }

    /// Drops the default and the examples of the whole object that have another value.
    fn drop_samples(&self, node: &mut Node, values: &[&Value]) {
        let fits = |sample: &Value| {
            let field = sample.get(self.name);
            field.is_none_or(|value| is_among(value, values.iter().copied()))
        };
        node.retain(|keyword, value| match (keyword.as_str(), value) {
            ("default" | "example", sample) => fits(sample),
            ("examples", Value::Array(samples)) => {
                samples.retain(fits);
                !samples.is_empty()
            }
            _ => true,
        });
    }
}
