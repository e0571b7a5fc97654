//! The places in a value that a schema describes, for a pass that looks at the schema as a whole.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{
    Document,
    keywords::{self, Role},
    node, walk,
};

/// The root, each property, and the items and values within. A definition's are listed at its
/// first use.
pub(super) struct Positions<'d>(Vec<Position<'d>>);

struct Position<'d> {
    schema: &'d Value,
    /// The index of the position around this one, and the step from there.
    within: Option<(usize, &'d str)>,
}

impl<'d> Positions<'d> {
    pub(super) fn of(document: &'d Document) -> Self {
        let mut positions = Self(vec![Position {
            schema: &document.root,
            within: None,
        }]);
        let mut followed = HashSet::from(["#"]);
        let mut index = 0;
        while let Some(position) = positions.0.get(index) {
            let mut same_value = vec![position.schema];
            while let Some(schema) = same_value.pop() {
                if walk::reference(schema).is_some_and(|reference| followed.insert(reference)) {
                    same_value.extend(document.target(schema));
                }
                positions.add_parts(schema, index, &mut same_value);
            }
            index += 1;
        }
        positions
    }

    fn add_parts(&mut self, schema: &'d Value, index: usize, same_value: &mut Vec<&'d Value>) {
        let Value::Object(own) = schema else {
            return;
        };
        for (name, schema) in node::entries(own, "properties") {
            let within = Some((index, name.as_str()));
            self.0.push(Position { schema, within });
        }
        for (keyword, value) in own {
            if keywords::lookup(keyword).role == Role::InPlace {
                same_value.extend(walk::held_by(keyword, value));
            } else if keyword != "properties" {
                let within = Some((index, "*"));
                self.0.extend(
                    walk::held_by(keyword, value).map(|schema| Position { schema, within }),
                );
            }
        }
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = &'d Value> {
        self.0.iter().map(|position| position.schema)
    }

    /// Such as `items.*.qty`, for the report.
    pub(super) fn path(&self, mut index: usize) -> String {
        let mut steps = Vec::new();
        while let Some((outer, step)) = self.0.get(index).and_then(|position| position.within) {
            steps.push(step);
            index = outer;
        }
        steps.reverse();
        steps.join(".")
    }
}
