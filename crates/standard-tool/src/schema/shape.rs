//! A flat view of what a schema allows, for describing it and for guessing what a value was meant to be.
//!
//! It gives no verdicts. Where it is unsure, or the schema is too tangled, it errs toward allowing more.

use std::ops::{BitAnd, BitOr};

use serde_json::{Map, Value};

use super::{document::Document, walk::keyword};

const MAX_DEPTH: usize = 48;
const MAX_STEPS: usize = 4096;

/// A set of JSON types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

#[allow(missing_docs)]
impl Types {
    pub const NONE: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    pub const ARRAY: Self = Self(2);
    pub const STRING: Self = Self(4);
    pub const INTEGER: Self = Self(8);
    /// A number that is not whole.
    pub const FRACTION: Self = Self(16);
    pub const NUMBER: Self = Self(8 | 16);
    pub const BOOLEAN: Self = Self(32);
    pub const NULL: Self = Self(64);
    pub const ANY: Self = Self(127);

    const NAMES: [(&str, Self); 7] = [
        ("object", Self::OBJECT),
        ("array", Self::ARRAY),
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("null", Self::NULL),
    ];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Object(_) => Self::OBJECT,
            Value::Array(_) => Self::ARRAY,
            Value::String(_) => Self::STRING,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() != 0.0) => {
                Self::FRACTION
            }
            Value::Number(_) => Self::INTEGER,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Null => Self::NULL,
        }
    }

    /// What one node's own `type`, `enum` and `const` allow.
    pub fn declared(node: &Map<String, Value>) -> Self {
        let named = |name: &Value| {
            Self::NAMES
                .iter()
                .find(|(known, _)| name == known)
                .map_or(Self::ANY, |pair| pair.1)
        };
        let types = match keyword(node, "type") {
            Some(Value::Array(names)) => names.iter().map(named).collect(),
            Some(name) => named(name),
            None => Self::ANY,
        };
        let listed = keyword(node, "enum").and_then(Value::as_array);
        types
            & listed.map_or(Self::ANY, |values| values.iter().map(Self::of).collect())
            & keyword(node, "const").map_or(Self::ANY, Self::of)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The names that `type` would list.
    pub fn names(self) -> Vec<&'static str> {
        let fraction = self.overlaps(Self::FRACTION);
        let named = |(name, types): &(&'static str, Self)| match *name {
            "number" => fraction.then_some(*name),
            "integer" if fraction => None,
            _ => self.overlaps(*types).then_some(*name),
        };
        Self::NAMES.iter().filter_map(named).collect()
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Types> for Types {
    fn from_iter<I: IntoIterator<Item = Types>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

/// One alternative that a schema allows: the nodes that all hold at once, outermost first.
#[derive(Clone, Debug, Default)]
pub struct Shape<'a> {
    parts: Vec<&'a Map<String, Value>>,
}

impl Document {
    /// The alternatives of a node, through references, `allOf`, `anyOf` and `oneOf`.
    pub fn shapes<'a>(&'a self, node: &'a Value) -> Vec<Shape<'a>> {
        let mut shapes = self.expand(node, &mut Vec::new(), &mut { MAX_STEPS });
        shapes.retain(|shape| shape.types() != Types::NONE);
        shapes
    }

    /// The types that a node may allow.
    pub fn types(&self, node: &Value) -> Types {
        self.shapes(node).iter().map(Shape::types).collect()
    }

    /// `open` holds the nodes that are being expanded, so that a loop ends where it closes.
    fn expand<'a>(
        &'a self,
        node: &'a Value,
        open: &mut Vec<&'a Value>,
        steps: &mut usize,
    ) -> Vec<Shape<'a>> {
        let Value::Object(own) = node else {
            return if *node == false {
                Vec::new()
            } else {
                vec![Shape::default()]
            };
        };
        // Zod writes this for `undefined`, as a branch of nearly every optional value.
        if keyword(own, "not")
            .is_some_and(|not| *not == true || not.as_object().is_some_and(Map::is_empty))
        {
            return Vec::new();
        }
        let mut shapes = vec![Shape { parts: vec![own] }];
        let is_plain = !own
            .keys()
            .any(|keyword| matches!(keyword.as_str(), "$ref" | "allOf" | "anyOf" | "oneOf"));
        if is_plain
            || open.len() == MAX_DEPTH
            || *steps == 0
            || open.iter().any(|outer| std::ptr::eq(*outer, node))
        {
            return shapes;
        }
        *steps -= 1;
        open.push(node);
        let list = |keyword: &str| {
            own.get(keyword)
                .and_then(Value::as_array)
                .map(Vec::as_slice)
        };
        let target = own
            .get("$ref")
            .and_then(Value::as_str)
            .and_then(|reference| self.resolve(reference));
        let conditions = target
            .into_iter()
            .chain(list("allOf").unwrap_or_default())
            .map(std::slice::from_ref);
        for choices in conditions.chain(list("anyOf")).chain(list("oneOf")) {
            let choices: Vec<_> = choices
                .iter()
                .flat_map(|choice| self.expand(choice, open, steps))
                .collect();
            let added =
                (shapes.len() * choices.len()).saturating_sub(shapes.len().max(choices.len()));
            let Some(left) = steps.checked_sub(added) else {
                continue;
            };
            *steps = left;
            let join = |a: &Shape<'a>, b: &Shape<'a>| Shape {
                parts: [&a.parts[..], &b.parts[..]].concat(),
            };
            shapes = shapes
                .iter()
                .flat_map(|a| choices.iter().map(move |b| join(a, b)))
                .collect();
        }
        open.pop();
        shapes
    }
}

impl<'a> Shape<'a> {
    /// A [likeness](Self::likeness) below this means that a tag or a listed value rules the shape out.
    pub const MISMATCH: i64 = -500;

    /// The nodes that all hold at once, outermost first.
    pub fn parts(&self) -> &[&'a Map<String, Value>] {
        &self.parts
    }

    /// The outermost value of a keyword.
    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.parts.iter().find_map(|part| keyword(part, name))
    }

    /// The types that it allows.
    pub fn types(&self) -> Types {
        self.parts
            .iter()
            .fold(Types::ANY, |types, part| types & Types::declared(part))
    }

    /// The only values that it allows, if it lists them.
    pub fn literals(&self) -> Option<&'a [Value]> {
        let listed = || Some(self.get("enum")?.as_array()?.as_slice());
        self.get("const").map(std::slice::from_ref).or_else(listed)
    }

    /// The declared properties, each once.
    pub fn properties(&self) -> Vec<(&'a str, &'a Value)> {
        let mut seen = std::collections::HashSet::new();
        let all = self
            .parts
            .iter()
            .filter_map(|part| keyword(part, "properties")?.as_object())
            .flatten();
        all.map(|(name, schema)| (name.as_str(), schema))
            .filter(|(name, _)| seen.insert(*name))
            .collect()
    }

    /// The schema of a declared property. An inner one, such as a union's tag, says the most.
    pub fn property(&self, name: &str) -> Option<&'a Value> {
        self.parts
            .iter()
            .rev()
            .find_map(|part| keyword(part, "properties")?.get(name))
    }

    /// The schema of an array's element.
    pub fn item(&self, index: usize) -> Option<&'a Value> {
        self.get("prefixItems")
            .and_then(|slots| slots.get(index))
            .or(self.get("items"))
    }

    /// The names of the required properties.
    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.parts
            .iter()
            .filter_map(|part| keyword(part, "required")?.as_array())
            .flatten()
            .filter_map(Value::as_str)
    }

    /// How much a value looks like this shape, on its top level alone. `None` if its type is another.
    pub fn likeness(&self, value: &Value, document: &Document) -> Option<i64> {
        const TAG: i64 = 1000;
        if !self.types().overlaps(Types::of(value)) {
            return None;
        }
        if let Some(literals) = self.literals() {
            return Some(if literals.contains(value) { TAG } else { -TAG });
        }
        let Value::Object(fields) = value else {
            return Some(0);
        };
        let missing = self
            .required()
            .filter(|name| !fields.contains_key(*name))
            .count();
        let known = fields
            .iter()
            .filter_map(|(name, field)| Some((self.property(name)?, field)));
        let scores = known.map(|(schema, field)| match document.literals(schema) {
            Some(tags) if tags.contains(&field) => {
                if tags.len() == 1 {
                    TAG
                } else {
                    3
                }
            }
            Some(tags) if tags.len() == 1 => -TAG,
            _ => 2,
        });
        Some(scores.sum::<i64>() - i64::try_from(missing).unwrap_or(TAG))
    }
}

impl Document {
    /// The only values that a node allows, if every alternative lists them.
    pub fn literals<'a>(&'a self, node: &'a Value) -> Option<Vec<&'a Value>> {
        static NULL: [Value; 1] = [Value::Null];
        let listed = |shape: &Shape<'a>| {
            shape
                .literals()
                .or((shape.types() == Types::NULL).then_some(&NULL[..]))
        };
        let lists: Option<Vec<_>> = self.shapes(node).iter().map(listed).collect();
        Some(lists?.into_iter().flatten().collect())
    }
}
