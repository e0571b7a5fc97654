//! The one table of keywords: what each holds, and which types it applies to.

use serde_json::Value;

/// The keywords that offer alternatives.
pub const UNIONS: [&str; 2] = ["anyOf", "oneOf"];

use crate::types::Types;

/// What a keyword's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Schemas by name, as `properties` does.
    NamedSchemas,
    /// A list of schemas, as `anyOf` does.
    Schemas,
    /// One schema. In the older drafts `items` may hold a list too.
    Schema,
    /// A whole number that is not negative.
    Count,
    /// Any number.
    Number,
    /// True or false.
    Flag,
    /// A string.
    Text,
    /// A list of data.
    List,
    /// Anything else, or the keyword is unknown.
    Data,
}

impl Holds {
    /// Whether there are subschemas in it.
    pub fn has_schemas(self) -> bool {
        matches!(self, Self::NamedSchemas | Self::Schemas | Self::Schema)
    }
}

/// What a keyword is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It describes a value without constraining it.
    Annotation,
    /// It names the document or a part of it, or keeps definitions.
    Bookkeeping,
    /// It leads to another schema.
    Reference,
    /// Its schemas apply to the node's own value, and not to a part of it.
    InPlace,
    /// Of two, the greater holds.
    LowerBound,
    /// Of two, the lesser holds.
    UpperBound,
    /// Any other keyword.
    Other,
}

impl Role {
    /// Whether a bound of this role allows less with the first value than with the second.
    pub fn is_tighter(self, one: &Value, other: &Value) -> bool {
        match self {
            Self::LowerBound => one.as_f64() > other.as_f64(),
            Self::UpperBound => one.as_f64() < other.as_f64(),
            _ => false,
        }
    }
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Keyword {
    /// What its value is.
    pub holds: Holds,
    /// A value of any other type ignores it.
    pub applies_to: Types,
    /// What it is for.
    pub role: Role,
}

/// Looks a keyword up, in any draft.
#[inline]
pub fn lookup(name: &str) -> Keyword {
    use Holds::{Count, Data, Flag, List, NamedSchemas, Number, Schema, Schemas, Text};
    use Role::{Annotation, Bookkeeping, InPlace, LowerBound, Other, Reference, UpperBound};

    let (holds, applies_to, role) = match name {
        "title" | "description" | "$comment" => (Text, Types::ANY, Annotation),
        "deprecated" | "readOnly" | "writeOnly" => (Flag, Types::ANY, Annotation),
        "examples" => (List, Types::ANY, Annotation),
        "default" => (Data, Types::ANY, Annotation),

        "$defs" | "definitions" => (NamedSchemas, Types::ANY, Bookkeeping),
        "$schema" | "$id" | "$vocabulary" => (Data, Types::ANY, Bookkeeping),
        "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" => (Data, Types::ANY, Bookkeeping),
        "$ref" | "$dynamicRef" | "$recursiveRef" => (Data, Types::ANY, Reference),

        "allOf" | "anyOf" | "oneOf" => (Schemas, Types::ANY, InPlace),
        "not" | "if" | "then" | "else" => (Schema, Types::ANY, InPlace),
        "enum" => (List, Types::ANY, Other),

        "properties" | "patternProperties" => (NamedSchemas, Types::OBJECT, Other),
        "additionalProperties" | "unevaluatedProperties" => (Schema, Types::OBJECT, Other),
        "propertyNames" => (Schema, Types::OBJECT, Other),
        "dependentSchemas" | "dependencies" => (NamedSchemas, Types::OBJECT, InPlace),
        "dependentRequired" => (Data, Types::OBJECT, Other),
        "required" => (List, Types::OBJECT, Other),
        "minProperties" => (Count, Types::OBJECT, LowerBound),
        "maxProperties" => (Count, Types::OBJECT, UpperBound),

        "prefixItems" => (Schemas, Types::ARRAY, Other),
        "items" | "additionalItems" | "unevaluatedItems" => (Schema, Types::ARRAY, Other),
        "contains" => (Schema, Types::ARRAY, Other),
        "uniqueItems" => (Flag, Types::ARRAY, Other),
        "minItems" | "minContains" => (Count, Types::ARRAY, LowerBound),
        "maxItems" | "maxContains" => (Count, Types::ARRAY, UpperBound),

        "pattern" | "format" => (Text, Types::STRING, Other),
        "contentEncoding" | "contentMediaType" => (Text, Types::STRING, Other),
        "contentSchema" => (Schema, Types::STRING, Other),
        "minLength" => (Count, Types::STRING, LowerBound),
        "maxLength" => (Count, Types::STRING, UpperBound),

        "minimum" | "exclusiveMinimum" => (Number, Types::NUMBER, LowerBound),
        "maximum" | "exclusiveMaximum" => (Number, Types::NUMBER, UpperBound),
        "multipleOf" => (Number, Types::NUMBER, Other),

        _ => (Data, Types::ANY, Other),
    };
    Keyword {
        holds,
        applies_to,
        role,
    }
}

/// Whether a keyword only describes: an annotation of the standard, OpenAPI's `example`, or an
/// `x-` extension.
pub fn is_annotation(name: &str) -> bool {
    lookup(name).role == Role::Annotation || name == "example" || name.starts_with("x-")
}

/// Whether no draft has this keyword.
pub fn is_unknown(name: &str) -> bool {
    let known = lookup(name);
    let is_default_row = known.holds == Holds::Data && known.role == Role::Other;
    is_default_row && !matches!(name, "type" | "const" | "dependentRequired")
}

/// Whether a keyword's schemas apply to the node's own value.
pub fn is_in_place(name: &str) -> bool {
    lookup(name).role == Role::InPlace
}

/// Whether a keyword lists alternatives.
pub fn is_union(name: &str) -> bool {
    matches!(name, "anyOf" | "oneOf")
}

/// Whether a keyword marks its value as secret.
pub fn marks_secret(keyword: &str, value: &Value) -> bool {
    (keyword == "writeOnly" && *value == true) || (keyword == "format" && value == "password")
}

/// Whether a keyword can matter to a value of one of these types.
pub fn applies_to(name: &str, types: Types) -> bool {
    lookup(name).applies_to.overlaps(types)
}

/// Keywords that only mean something together. The first of each gives the others their effect.
pub const GROUPS: [&[&str]; 2] = [
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
];

/// Each exclusive bound, with its inclusive twin.
pub const EXCLUSIVE_BOUNDS: [(&str, &str); 2] = [
    ("exclusiveMinimum", "minimum"),
    ("exclusiveMaximum", "maximum"),
];
