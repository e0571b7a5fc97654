//! From a schema to its shapes, through references, `allOf`, `anyOf` and `oneOf`.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::flat::{Shape, Shapes};
use crate::{document::Document, node, types::Types};

/// Past either of these, what is still unread is taken to allow anything.
const MAX_DEPTH: usize = 48;
const MAX_STEPS: usize = 4096;
/// The nodes in the alternatives of one field or item. Past this, it is taken to allow anything.
const MAX_NODES: usize = 500_000;

impl Document {
    /// The alternatives of a schema.
    pub fn shapes<'a>(&'a self, schema: &'a Value) -> Shapes<'a> {
        possible(Expansion::new(self).expand(schema))
    }

    /// The types that a schema may allow.
    pub fn types(&self, schema: &Value) -> Types {
        self.shapes(schema).types()
    }

    /// What may be under a key of an object, whether that is declared or not.
    pub fn field<'a>(&'a self, shape: &Shape<'a>, name: &str) -> Shapes<'a> {
        let declarations = shape.declarations(name);
        if declarations.is_empty() {
            return self.other_fields(shape);
        }
        self.shapes_of_all(&declarations)
    }

    /// What may be under the keys that an object doesn't declare.
    pub fn other_fields<'a>(&'a self, shape: &Shape<'a>) -> Shapes<'a> {
        self.shapes_meeting(shape.other_keys())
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
        let fields = objects
            .iter()
            .filter(has_a_say)
            .flat_map(|object| self.field(object, name));
        any_of(fields)
    }

    /// What the item at `index` of any of these arrays may be.
    pub fn item_of_any<'a>(&'a self, arrays: &[&Shape<'a>], index: usize) -> Shapes<'a> {
        any_of(arrays.iter().flat_map(|array| self.item(array, index)))
    }

    pub(super) fn shapes_of_all<'a>(&'a self, schemas: &[&'a Value]) -> Shapes<'a> {
        if let [only] = schemas {
            return self.shapes(only);
        }
        self.shapes_meeting(schemas.iter().map(|schema| vec![*schema]))
    }

    /// What fits one schema of each list. A list counts once, or a node that a recursive schema
    /// reaches along two ways would double at each level.
    fn shapes_meeting<'a>(
        &'a self,
        conditions: impl IntoIterator<Item = Vec<&'a Value>>,
    ) -> Shapes<'a> {
        let mut expansion = Expansion::new(self);
        let mut shapes = vec![Shape::anything()];
        let mut seen: HashSet<Vec<*const Value>> = HashSet::new();
        for choices in conditions {
            if seen.insert(choices.iter().copied().map(ptr::from_ref).collect()) {
                expansion.require_one_of(&mut shapes, choices);
            }
        }
        possible(shapes)
    }
}

/// Recursive unions multiply at each level of a value, so this stops at a limit.
fn any_of<'a>(alternatives: impl Iterator<Item = Shape<'a>>) -> Shapes<'a> {
    let mut shapes = Vec::new();
    let mut nodes = 0;
    for shape in alternatives {
        nodes += shape.parts().len();
        if nodes > MAX_NODES {
            return Shapes::from_iter([Shape::anything()]);
        }
        shapes.push(shape);
    }
    Shapes::from_iter(shapes).distinct()
}

fn possible(shapes: Vec<Shape<'_>>) -> Shapes<'_> {
    let has_values = |shape: &Shape<'_>| shape.types() != Types::NONE;
    shapes.into_iter().filter(has_values).collect()
}

struct Expansion<'a> {
    document: &'a Document,
    /// The schemas that are being expanded, so that a loop ends where it closes.
    open: Vec<&'a Value>,
    steps_left: usize,
}

impl<'a> Expansion<'a> {
    fn new(document: &'a Document) -> Self {
        Self {
            document,
            open: Vec::new(),
            steps_left: MAX_STEPS,
        }
    }

    fn expand(&mut self, schema: &'a Value) -> Vec<Shape<'a>> {
        let own = match schema {
            Value::Object(own) => own,
            Value::Bool(false) => return Vec::new(),
            _ => return vec![Shape::anything()],
        };
        // Zod writes this for `undefined`, as a branch of nearly every optional value.
        if node::get(own, "not").is_some_and(node::is_blank) {
            return Vec::new();
        }
        let mut shapes = vec![Shape::of(own)];
        if !node::has_any(own, &["$ref", "allOf", "anyOf", "oneOf"]) || self.must_stop_at(schema) {
            return shapes;
        }
        self.steps_left -= 1;
        self.open.push(schema);
        if let Some(target) = self.document.target(schema) {
            self.require_one_of(&mut shapes, [target]);
        }
        for member in node::list(own, "allOf") {
            self.require_one_of(&mut shapes, [member]);
        }
        for union in ["anyOf", "oneOf"] {
            if let Some(Value::Array(branches)) = node::get(own, union) {
                self.require_one_of(&mut shapes, branches);
            }
        }
        self.open.pop();
        shapes
    }

    fn must_stop_at(&self, schema: &Value) -> bool {
        let is_loop = self.open.iter().any(|outer| ptr::eq(*outer, schema));
        is_loop || self.open.len() == MAX_DEPTH || self.steps_left == 0
    }

    /// Replaces each shape by its combinations with the choices, unless they are too many.
    fn require_one_of(
        &mut self,
        shapes: &mut Vec<Shape<'a>>,
        choices: impl IntoIterator<Item = &'a Value>,
    ) {
        let mut others = Vec::new();
        for choice in choices {
            others.extend(self.expand(choice));
        }
        if let [only] = others.as_slice() {
            for shape in shapes {
                shape.join(only);
            }
            return;
        }
        let count = shapes.len() * others.len();
        let added = count.saturating_sub(shapes.len().max(others.len()));
        if added > self.steps_left {
            return;
        }
        self.steps_left -= added;
        for shape in std::mem::take(shapes) {
            for other in &others {
                let mut both = shape.clone();
                both.join(other);
                shapes.push(both);
            }
        }
    }
}
