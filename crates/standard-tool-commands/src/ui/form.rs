//! An input schema as the page reads it, with nothing left to resolve or merge.
//!
//! It is two lists whose members name one another by index, so that a schema may contain itself and
//! a definition is written once. `page/shape.js` has their types. The first value is the input.
//!
//! ```text
//! schema     {"type": "array", "items": {"$ref": "#"}, "allOf": [{"maxItems": 2}]}
//! values     0: {"branches": [{"types": ["array"], "keywords": {"maxItems": 2}, "contents": 0}]}
//!            1: the same, for an item
//! contents   0: {"slots": [], "item": 1}
//! ```

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::{Value, json};
use standard_tool_schema::{
    Budget, Document, Node, Shape, Types, node,
    shape::Branch,
    value::{self, MAX_DEPTH},
};

/// Unions within unions multiply. Past this many branches a value is edited as JSON, unless they
/// only list values.
const MOST_BRANCHES: usize = 300;

/// The keywords that the page shows, beside a title and a description.
const SHOWN: [&str; 14] = [
    "default",
    "examples",
    "deprecated",
    "format",
    "pattern",
    "contentEncoding",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];
/// The keywords that decide what is inside a value.
const CONTENTS: [&str; 8] = [
    "const",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "prefixItems",
    "items",
];

pub(super) fn describe(mut document: Document) -> Value {
    document.drop_unions_of_rules();

    let mut table = Table {
        document: &document,
        budget: Budget::for_schema(&document),
        places: Vec::new(),
        known_places: HashMap::new(),
        contents: Vec::new(),
        known_contents: HashMap::new(),
    };
    table.place(vec![&document.root]);
    let mut values = Vec::new();
    while let Some(schemas) = table.places.get(values.len()).cloned()
        && let Some(value) = table.value(&schemas)
    {
        values.push(value);
    }
    json!({"values": values, "contents": table.contents})
}

struct Table<'a> {
    document: &'a Document,
    /// `allOf` can combine definitions in more ways than can be written out. The values nearest the
    /// root come first, and those that the budget leaves are edited as JSON.
    budget: Budget,
    /// The schemas of each value that has been given an index.
    places: Vec<Vec<&'a Value>>,
    known_places: HashMap<Vec<Source<'a>>, usize>,
    contents: Vec<Value>,
    known_contents: HashMap<(Vec<*const Node>, Vec<&'static str>), usize>,
}

/// What tells two schemas apart. Bare references to one definition are all the same.
#[derive(PartialEq, Eq, Hash)]
enum Source<'a> {
    Reference(&'a str),
    Written(*const Value),
}

impl<'a> Source<'a> {
    fn of(schema: &'a Value) -> Self {
        let is_bare = schema.as_object().is_some_and(|own| own.len() == 1);
        match schema["$ref"].as_str() {
            Some(reference) if is_bare => Self::Reference(reference),
            _ => Self::Written(ptr::from_ref(schema)),
        }
    }
}

impl<'a> Table<'a> {
    /// `None` once the limit is reached, here and in each method that calls this.
    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.budget.spend(bytes / 4).ok()
    }

    /// The index of the value of which all these schemas hold. It is described in its turn.
    fn place(&mut self, schemas: Vec<&'a Value>) -> usize {
        let sources = schemas.iter().copied().map(Source::of).collect();
        *self.known_places.entry(sources).or_insert_with(|| {
            self.places.push(schemas);
            self.places.len() - 1
        })
    }

    fn value(&mut self, schemas: &[&'a Value]) -> Option<Value> {
        let menu = self.budget.run(|| self.document.menu(schemas)).ok()?;
        let is_listed = |Branch { shape, .. }: &Branch<'_>| {
            shape.has_literals() || shape.types() == Types::NULL
        };
        let mut branches = Vec::new();
        if menu.branches.len() <= MOST_BRANCHES || menu.branches.iter().all(is_listed) {
            for branch in &menu.branches {
                branches.push(self.branch(branch)?);
            }
        }
        let keywords = keywords(&menu.common, &menu.common);
        self.spend(size(&keywords))?;
        Some(json!({"keywords": keywords, "branches": branches}))
    }

    fn branch(&mut self, Branch { shape, own }: &Branch<'a>) -> Option<Value> {
        let branch = json!({
            "types": shape.type_names(),
            "keywords": keywords(shape, own),
            "contents": self.contents(shape)?,
        });
        self.spend(size(&branch))?;
        Some(branch)
    }

    /// The index of what is inside a shape. Uses of a definition share it, though each has its own
    /// description.
    fn contents(&mut self, shape: &Shape<'a>) -> Option<usize> {
        let inside = shape.keeping(|part| node::has_any(part, &CONTENTS));
        let key = (inside.identity(), shape.types().names());
        if let Some(index) = self.known_contents.get(&key) {
            return Some(*index);
        }
        let mut contents = json!({});
        if let Some(literals) = shape.literals() {
            contents["literals"] = literals.into_iter().cloned().collect();
        } else {
            if shape.intended_types().overlaps(Types::OBJECT) {
                self.write_fields(&inside, &mut contents)?;
            }
            if shape.intended_types().overlaps(Types::ARRAY) {
                self.write_items(&inside, &mut contents)?;
            }
        }
        self.spend(size(&contents))?;
        self.contents.push(contents);
        self.known_contents.insert(key, self.contents.len() - 1);
        Some(self.contents.len() - 1)
    }

    fn write_fields(&mut self, shape: &Shape<'a>, contents: &mut Value) -> Option<()> {
        let mut fields = Node::new();
        let mut forbidden = HashSet::new();
        for name in shape.property_names() {
            self.spend(shape.parts().len())?;
            let schemas = shape.declarations(name);
            if is_forbidden(&schemas) {
                forbidden.insert(name);
            } else {
                fields.insert(name.to_owned(), self.place(schemas).into());
            }
        }
        contents["fields"] = fields.into();
        let required = shape.required().filter(|name| !forbidden.contains(name));
        contents["required"] = required.collect();
        // An object that has fields, and is silent on other keys, is not meant as a map.
        if let Some(schemas) = shape.entry_schemas()
            && !(schemas.is_empty() && shape.has_properties())
        {
            contents["entry"] = self.place(schemas).into();
        }
        Some(())
    }

    fn write_items(&mut self, shape: &Shape<'a>, contents: &mut Value) -> Option<()> {
        let mut slots = Vec::new();
        for index in 0..shape.slot_count() {
            self.spend(shape.parts().len())?;
            slots.push(self.place(shape.item_schemas(index)));
        }
        let rest = shape.item_schemas(slots.len());
        contents["slots"] = slots.into();
        if !is_forbidden(&rest) {
            contents["item"] = self.place(rest).into();
        }
        Some(())
    }
}

/// What the page shows of a shape. Its words come from `own`, since a union's would make all its
/// branches read the same.
fn keywords(shape: &Shape<'_>, own: &Shape<'_>) -> Value {
    let mut keywords = json!({});
    for (from, names) in [(shape, SHOWN.as_slice()), (own, &["title", "description"])] {
        for name in names {
            if let Some(value) = from.get(name) {
                keywords[name] = value.clone();
            }
        }
    }
    if let Some(name) = own.definition_name() {
        keywords["name"] = name.into();
    }
    if shape
        .parts()
        .iter()
        .any(|part| node::get(part, "writeOnly") == Some(&true.into()))
    {
        keywords["writeOnly"] = true.into();
    }
    if shape.is_password() {
        keywords["format"] = "password".into();
    }
    keywords
}

fn is_forbidden(schemas: &[&Value]) -> bool {
    schemas.iter().any(|schema| **schema == false)
}

/// A schema has passed the limit on nesting, and what is made of it is only a little deeper.
fn size(value: &Value) -> usize {
    value::size(value, 2 * MAX_DEPTH).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(schema: &Value) -> Value {
        describe(Document::new(schema))
    }

    fn count(list: &Value) -> usize {
        list.as_array().map_or(0, Vec::len)
    }

    fn reference(name: impl std::fmt::Display) -> Value {
        json!({"$ref": format!("#/$defs/{name}")})
    }

    /// Definitions `0` to `levels`, of which each is made from the next, and the last is an integer.
    fn chain(levels: usize, link: impl Fn(Value) -> Value) -> Value {
        let mut schema = reference(0);
        for level in 0..levels {
            schema["$defs"][level.to_string()] = link(reference(level + 1));
        }
        schema["$defs"][levels.to_string()] = json!({"type": "integer"});
        schema
    }

    #[test]
    fn a_recursive_all_of_comes_round() {
        let form = form(&json!({"$ref": "#/$defs/A", "$defs": {
            "A": {"properties": {"next": {"allOf": [reference("A"), reference("B")]}}},
            "B": {"properties": {"next": reference("B"), "name": {"type": "string"}}},
        }}));
        assert_eq!(count(&form["values"]), 4);
        assert_eq!(form["contents"][1]["fields"], json!({"next": 2, "name": 3}));
        assert_eq!(form["values"][2]["branches"][0]["contents"], 1);
    }

    #[test]
    fn references_that_double_are_written_once() {
        let fields = form(&chain(
            60,
            |next| json!({"properties": {"a": next, "b": next}}),
        ));
        assert_eq!(count(&fields["values"]), 61);
        let members = form(&chain(20, |next| json!({"allOf": [next, next]})));
        assert_eq!(members["values"][0]["branches"][0]["types"][0], "integer");
        let branches = form(&chain(20, |next| json!({"anyOf": [next, next]})));
        assert_eq!(branches["values"][0]["branches"], json!([]));
    }

    #[test]
    fn uses_of_a_definition_share_its_fields() {
        let mut schema = json!({});
        for index in 0..500 {
            let name = format!("field{index}");
            schema["properties"][&name] = json!({"$ref": "#/$defs/Big", "description": name});
            schema["$defs"]["Big"]["properties"][&name] = json!({"type": "string"});
        }
        let form = form(&schema);
        assert_eq!(
            (count(&form["values"]), count(&form["contents"])),
            (1001, 3)
        );
    }

    #[test]
    fn unions_that_are_too_many_to_multiply_are_edited_as_json() {
        let union = |key: &str| -> Value {
            let branch = |tag| json!({"properties": {key: {"const": tag}}});
            (0..100).map(branch).collect()
        };
        let one = form(&json!({"anyOf": union("a")}));
        assert_eq!(count(&one["values"][0]["branches"]), 100);
        let both = form(&json!({"anyOf": union("a"), "oneOf": union("b")}));
        assert_eq!(both["values"][0]["branches"], json!([]));
    }

    #[test]
    fn definitions_that_combine_in_every_way_stop_at_the_limit() {
        // A value remembers which of the last 40 steps to it were `a`, so there are 2^40 of them.
        let mut schema = chain(40, |next| json!({"properties": {"a": next, "b": next}}));
        schema["$defs"]["40"] = json!({"type": "object"});
        let first = json!({"allOf": [reference(0), reference(1)]});
        schema["$defs"]["0"]["properties"] = json!({"a": first, "b": reference(0)});
        let form = form(&schema);
        assert!(count(&form["values"]) > 1000);
        assert!(form.to_string().len() < 8 << 20);
    }
}
