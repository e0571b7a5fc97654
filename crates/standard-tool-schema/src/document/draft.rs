//! The drafts, and which keywords count in each.

use serde_json::Value;

use crate::{
    keywords::{self, Role, marks_secret},
    node::Node,
};

/// The value of `$schema` in draft 2020-12.
pub const DRAFT_2020_12: &str = "https://json-schema.org/draft/2020-12/schema";

/// A draft of JSON Schema, the oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is the draft that it is named for")]
pub enum Draft {
    Four,
    Six,
    Seven,
    Of2019,
    Of2020,
}

/// People write the drafts' addresses with either scheme, and with or without `#`.
const NAMES: [(&str, Draft); 4] = [
    ("draft-04", Draft::Four),
    ("draft-06", Draft::Six),
    ("draft-07", Draft::Seven),
    ("2019-09", Draft::Of2019),
];

impl Draft {
    /// The draft that `$schema` names, or else 2020-12.
    pub fn of(schema: &Value) -> Self {
        let declared = schema["$schema"].as_str().unwrap_or_default();
        let named = NAMES.into_iter().find(|(name, _)| declared.contains(name));
        named.map_or(Self::Of2020, |(_, draft)| draft)
    }

    /// The keyword that holds an identifier.
    pub(super) fn id(self) -> &'static str {
        if self == Self::Four { "id" } else { "$id" }
    }

    /// Whether a keyword of `node` has no effect in this draft, though it has one in 2020-12.
    pub(super) fn ignores(self, keyword: &str, value: &Value, node: &Node) -> bool {
        if self < Self::first_with(keyword) {
            return true;
        }
        let is_beside_reference =
            keyword != "$ref" && self <= Self::Seven && node.contains_key("$ref");
        let only_describes =
            keywords::lookup(keyword).role == Role::Annotation || marks_secret(keyword, value);
        is_beside_reference && !only_describes
    }

    fn first_with(keyword: &str) -> Self {
        match keyword {
            "const" | "contains" | "propertyNames" => Self::Six,
            "if" | "then" | "else" => Self::Seven,
            "dependentRequired" | "dependentSchemas" | "$recursiveRef" => Self::Of2019,
            "minContains" | "maxContains" => Self::Of2019,
            "unevaluatedItems" | "unevaluatedProperties" => Self::Of2019,
            "prefixItems" | "$dynamicRef" => Self::Of2020,
            _ => Self::Four,
        }
    }
}
