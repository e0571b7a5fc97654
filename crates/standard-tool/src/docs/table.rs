//! The rows of one type: its fields, and those of the unnamed objects within it.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use serde_json::{Value, json};
use standard_tool_schema::{Shape, Shapes};

use super::{
    field::Field,
    notation::{Notation, map_values},
};

/// Unions multiply the fields that they share, so a table has a limit.
const MAX_FIELDS: usize = 5000;

/// How much of a type is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Only the names and types of the top level.
    Brief,
    Full,
}

pub(super) fn rows(notation: &Notation, shapes: &Shapes<'_>, detail: Detail) -> Vec<Field> {
    let mut table = Table {
        notation,
        detail,
        rows: Vec::new(),
    };
    table.add(shapes, "", None);
    table.rows
}

struct Table<'n> {
    notation: &'n Notation,
    detail: Detail,
    rows: Vec<Field>,
}

/// One alternative that has fields.
struct Object<'s, 'a> {
    shape: &'s Shape<'a>,
    required: HashSet<&'a str>,
}

/// A property, as its row will show it.
struct Property<'a> {
    schema: Cow<'a, Value>,
    required: bool,
}

impl Table<'_> {
    fn is_full(&self) -> bool {
        self.rows.len() >= MAX_FIELDS
    }

    /// Adds the rows of what is within a value. `when` is the alternative that it belongs to.
    fn add(&mut self, shapes: &Shapes<'_>, path: &str, when: Option<&str>) {
        self.add_properties(shapes, path, when);
        if self.detail == Detail::Full {
            for shape in shapes {
                self.add_elements(shape, path, when);
            }
        }
    }

    fn add_properties(&mut self, shapes: &Shapes<'_>, path: &str, when: Option<&str>) {
        let mut objects = Vec::new();
        for shape in shapes.iter().filter(|shape| shape.has("properties")) {
            let required = shape.required().collect();
            objects.push(Object { shape, required });
        }
        let shared = self.shared_properties(&objects);
        for (index, object) in objects.iter().enumerate() {
            let variant = (objects.len() > 1).then(|| self.variant(object.shape, index));
            for name in object.shape.property_names() {
                match shared.get(name) {
                    Some(property) if index == 0 => self.add_property(path, name, property, when),
                    Some(_) => {}
                    None => {
                        let property = Property {
                            schema: object.shape.declaration(name),
                            required: object.required.contains(name),
                        };
                        self.add_property(path, name, &property, variant.as_deref());
                    }
                }
            }
        }
    }

    /// The properties that get one row for all the alternatives.
    fn shared_properties<'a>(&self, objects: &[Object<'_, 'a>]) -> HashMap<&'a str, Property<'a>> {
        let mut shared = HashMap::new();
        let Some(first) = objects.first() else {
            return shared;
        };
        for name in first.shape.property_names() {
            if let Some(schema) = self.shared_schema(objects, name) {
                let required = objects.iter().all(|object| object.required.contains(name));
                shared.insert(name, Property { schema, required });
            }
        }
        shared
    }

    fn shared_schema<'a>(&self, objects: &[Object<'_, 'a>], name: &str) -> Option<Cow<'a, Value>> {
        let mut schemas = Vec::new();
        for Object { shape, .. } in objects {
            if !shape.declares(name) {
                return None;
            }
            schemas.push(shape.declaration(name));
        }
        if schemas.windows(2).all(|pair| pair[0] == pair[1]) {
            return schemas.pop();
        }
        // A union's tag is one field with several values, not a field of each alternative.
        let lists_values =
            |schema: &Cow<'_, Value>| self.notation.whole.shapes(schema).literals().is_some();
        schemas
            .iter()
            .all(lists_values)
            .then(|| Cow::Owned(json!({"anyOf": schemas})))
    }

    /// `when kind is "circle"`, or else `in form 2`.
    fn variant(&self, shape: &Shape<'_>, index: usize) -> String {
        for name in shape.required() {
            if let Some([tag]) = self.notation.whole.field(shape, name).literals().as_deref() {
                return format!("when {name} is {tag}");
            }
        }
        format!("in form {}", index + 1)
    }

    fn add_property(
        &mut self,
        outer: &str,
        name: &str,
        property: &Property<'_>,
        when: Option<&str>,
    ) {
        if self.is_full() {
            return;
        }
        let Property { schema, required } = property;
        let path = join(outer, name);
        let mut row = match self.detail {
            Detail::Brief => Field::brief(self.notation, path.clone(), schema, *required),
            Detail::Full => Field::new(self.notation, path.clone(), schema, *required),
        };
        row.is_nested = !outer.is_empty();
        row.when = when.map(str::to_owned);
        self.rows.push(row);
        if self.detail == Detail::Full {
            self.add(&self.notation.inline.shapes(schema), &path, when);
        }
    }

    /// Adds the members of a tuple, the items of an array, and the values of a map.
    fn add_elements(&mut self, shape: &Shape<'_>, path: &str, when: Option<&str>) {
        let count = shape.slot_count();
        for index in 0..count {
            self.add_element(format!("{path}[{index}]"), &shape.item_schema(index), when);
        }
        if shape.has("items") {
            self.add_element(format!("{path}[]"), &shape.item_schema(count), when);
        }
        if let Some(values) = map_values(shape) {
            self.add_element(join(path, "*"), values, when);
        }
    }

    fn add_element(&mut self, path: String, schema: &Value, when: Option<&str>) {
        if self.is_full() {
            return;
        }
        // The parent's type already says what the elements are, so they get a row only to say more.
        let mut row = Field::new(self.notation, path.clone(), schema, false);
        if !row.limits.is_empty() || !row.description.is_empty() {
            row.is_nested = true;
            row.required = true;
            self.rows.push(row);
        }
        self.add(&self.notation.inline.shapes(schema), &path, when);
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}
