//! Visits each part of a value, outermost first, with what the schema allows there.

use serde_json::Value;
use standard_tool_core::PathSegment;

use crate::{Budget, Document, Node, Shape, Shapes, Types, budget::Limited, value::MAX_DEPTH};

/// Where a value stands.
#[derive(Debug)]
pub struct Place<'a> {
    /// The steps from the root.
    pub path: &'a [PathSegment],
    /// What it may be.
    pub shapes: &'a Shapes<'a>,
}

/// `visit` may change the value, and the walk then goes into the new one. It stops once the budget is spent.
pub fn walk(
    document: &Document,
    value: &mut Value,
    visit: &mut dyn FnMut(&mut Value, &Place<'_>),
) -> Limited<()> {
    let budget = Budget::for_value(value, 0);
    let mut walker = Walker {
        document,
        budget: &budget,
        path: Vec::new(),
        visit,
    };
    budget.run(|| walker.value(&document.shapes(&document.root), value))
}

struct Walker<'d, 'v> {
    document: &'d Document,
    budget: &'d Budget,
    path: Vec<PathSegment>,
    visit: &'v mut dyn FnMut(&mut Value, &Place<'_>),
}

impl<'d> Walker<'d, '_> {
    fn value(&mut self, shapes: &Shapes<'d>, value: &mut Value) {
        if self.budget.spend(1 + shapes.len() / 8).is_err() {
            return;
        }
        let place = Place {
            path: &self.path,
            shapes,
        };
        (self.visit)(value, &place);
        // Validation refuses anything deeper.
        if self.path.len() > MAX_DEPTH || !Types::CONTAINER.allows(value) {
            return;
        }
        let meant = self.document.meant_for(shapes, value);
        match value {
            Value::Object(fields) => self.fields(&meant, fields),
            Value::Array(items) => self.items(&meant, items),
            _ => {}
        }
    }

    fn inside(&mut self, step: PathSegment, shapes: &Shapes<'d>, value: &mut Value) {
        self.path.push(step);
        self.value(shapes, value);
        self.path.pop();
    }

    fn fields(&mut self, objects: &[&Shape<'d>], fields: &mut Node) {
        // All the entries of a map have the same shapes.
        let mut of_entries = None;
        for (name, field) in fields {
            if objects.iter().any(|object| object.declares(name)) {
                let shapes = self.document.field_of_any(objects, name);
                self.inside(name.as_str().into(), &shapes, field);
            } else {
                let shapes =
                    of_entries.get_or_insert_with(|| self.document.field_of_any(objects, name));
                self.inside(name.as_str().into(), shapes, field);
            }
        }
    }

    fn items(&mut self, arrays: &[&Shape<'d>], items: &mut [Value]) {
        let slot_count = arrays
            .iter()
            .map(|array| array.slot_count())
            .max()
            .unwrap_or(0);
        let mut shapes = Shapes::default();
        for (index, item) in items.iter_mut().enumerate() {
            // All the items that follow a tuple have the same shapes.
            if index <= slot_count {
                shapes = self.document.item_of_any(arrays, index);
            }
            self.inside(index.into(), &shapes, item);
        }
    }
}
