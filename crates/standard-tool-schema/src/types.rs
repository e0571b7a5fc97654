//! Sets of JSON types, and the types that one node names.

use std::ops::{BitAnd, BitOr};

use serde_json::Value;

use crate::{
    digits,
    node::{self, Node},
};

/// A set of JSON types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

#[allow(missing_docs, reason = "each is the type that it is named for")]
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
    /// The types that hold other values.
    pub const CONTAINER: Self = Self(1 | 2);
    pub const ANY: Self = Self(127);
}

const NAMES: [(&str, Types); 7] = [
    ("object", Types::OBJECT),
    ("array", Types::ARRAY),
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types::INTEGER),
    ("boolean", Types::BOOLEAN),
    ("null", Types::NULL),
];

impl Types {
    /// The type of a value. `1.0` is an integer.
    pub fn of(value: &Value) -> Self {
        match &*digits::plain(value) {
            Value::Object(_) => Self::OBJECT,
            Value::Array(_) => Self::ARRAY,
            Value::String(_) => Self::STRING,
            Value::Number(number) => match number.as_f64() {
                Some(float) if float.fract() != 0.0 => Self::FRACTION,
                _ => Self::INTEGER,
            },
            Value::Bool(_) => Self::BOOLEAN,
            Value::Null => Self::NULL,
        }
    }

    /// The type of this name, if JSON Schema has one.
    pub fn from_name(name: &str) -> Option<Self> {
        let (_, types) = NAMES.iter().find(|(known, _)| *known == name)?;
        Some(*types)
    }

    /// What the value of a `type` keyword allows. An unknown name allows anything.
    pub fn named(names: &Value) -> Self {
        let one = |name: &Value| name.as_str().and_then(Self::from_name).unwrap_or(Self::ANY);
        match names {
            Value::Array(names) => names.iter().map(one).collect(),
            name => one(name),
        }
    }

    /// What one node's own `type`, `enum` and `const` allow.
    pub fn declared(node: &Node) -> Self {
        let mut types = Self::ANY;
        for (keyword, value) in node {
            let allowed = match (keyword.as_str(), value) {
                ("type", names) => Self::named(names),
                ("enum", Value::Array(values)) => values.iter().map(Self::of).collect(),
                ("const", only) => Self::of(only),
                _ => continue,
            };
            types = types & allowed;
        }
        types
    }

    /// People leave out `type` beside `properties` or `items`, and mean an object or an array.
    pub fn implied(node: &Node) -> Option<Self> {
        let of_objects = ["properties", "additionalProperties", "patternProperties"];
        if node::has_any(node, &of_objects) {
            Some(Self::OBJECT)
        } else if node::has_any(node, &["items", "prefixItems"]) {
            Some(Self::ARRAY)
        } else {
            None
        }
    }

    /// Whether the two sets share a type.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a value's type is in the set.
    pub fn allows(self, value: &Value) -> bool {
        self.overlaps(Self::of(value))
    }

    /// Whether null is allowed by name, and not only because anything is.
    pub fn names_null(self) -> bool {
        self != Self::ANY && self.overlaps(Self::NULL)
    }

    /// The set without these types.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The names that `type` would list, each with its own types.
    pub fn each(self) -> impl Iterator<Item = (&'static str, Self)> {
        let has_fractions = self.overlaps(Self::FRACTION);
        NAMES.into_iter().filter(move |(_, types)| match *types {
            Self::NUMBER => has_fractions,
            Self::INTEGER if has_fractions => false,
            types => self.overlaps(types),
        })
    }

    /// The names that `type` would list.
    pub fn names(self) -> Vec<&'static str> {
        self.each().map(|(name, _)| name).collect()
    }

    /// The value of a `type` keyword: one name where that will do, and else a list.
    pub fn spell(self) -> Value {
        match self.names().as_slice() {
            [name] => (*name).into(),
            names => names.into(),
        }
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
