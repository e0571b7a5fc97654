//! From the older drafts to 2020-12.

use serde_json::{Map, Value};

use crate::{
    input::whole_number,
    schema::walk::{ANNOTATIONS, keyword, remove, rename, subschemas},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Draft {
    Four,
    Six,
    Seven,
    Of2019,
    Of2020,
}

impl Draft {
    /// By name alone, since people write these addresses with either scheme, and with or without `#`.
    pub(crate) fn of(schema: &Value) -> Self {
        let declared = schema
            .get("$schema")
            .and_then(Value::as_str)
            .unwrap_or_default();
        [
            ("draft-04", Self::Four),
            ("draft-06", Self::Six),
            ("draft-07", Self::Seven),
            ("2019-09", Self::Of2019),
        ]
        .into_iter()
        .find_map(|(name, draft)| declared.contains(name).then_some(draft))
        .unwrap_or(Self::Of2020)
    }

    pub(crate) fn id(self) -> &'static str {
        if self == Self::Four { "id" } else { "$id" }
    }

    pub(crate) fn ignores_reference_siblings(self) -> bool {
        self <= Self::Seven
    }

    /// Whether a keyword has no effect in this draft, though it would have one in 2020-12.
    pub(crate) fn ignores(self, keyword: &str, node: &Map<String, Value>) -> bool {
        let since = match keyword {
            "const" | "contains" | "propertyNames" => Self::Six,
            "if" | "then" | "else" => Self::Seven,
            "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties"
            | "$recursiveRef" => Self::Of2019,
            "prefixItems" | "$dynamicRef" => Self::Of2020,
            _ => Self::Four,
        };
        let beside_reference =
            || keyword != "$ref" && node.contains_key("$ref") && !ANNOTATIONS.contains(&keyword);
        self < since || (self.ignores_reference_siblings() && beside_reference())
    }
}

pub(super) fn is_needed(schema: &Value) -> bool {
    schema
        .get("$schema")
        .is_some_and(|dialect| dialect != super::DRAFT_2020_12)
        || has_old_spelling(schema)
}

fn has_old_spelling(node: &Value) -> bool {
    node.as_object()
        .is_some_and(|node| node.iter().any(|(keyword, value)| is_old(keyword, value)))
        || subschemas(node).any(has_old_spelling)
}

fn is_old(keyword: &str, value: &Value) -> bool {
    match (keyword, value) {
        ("items", Value::Array(_))
        | ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_))
        | ("dependencies", _) => true,
        _ => super::slips::is_slip(keyword, value),
    }
}

/// Whether mending or upgrading may change a node on account of this keyword.
pub(crate) fn is_respelled(keyword: &str, value: &Value) -> bool {
    is_old(keyword, value) || keyword == "additionalItems" || (value.is_f64() && is_count(keyword))
}

/// Respells one node.
pub(crate) fn upgrade(node: &mut Map<String, Value>) {
    if keyword(node, "items").is_some_and(Value::is_array) {
        rename(node, "items", "prefixItems");
        rename(node, "additionalItems", "items");
        if node
            .get("prefixItems")
            .and_then(Value::as_array)
            .is_some_and(Vec::is_empty)
        {
            remove(node, "prefixItems");
        }
    }
    remove(node, "additionalItems");
    // A count may be written `2.0`, which older dialects refuse.
    for (keyword, value) in node.iter_mut() {
        if let (true, Some(whole)) = (is_count(keyword), value.as_number().and_then(whole_number)) {
            *value = whole.into();
        }
    }
    for (exclusive, inclusive) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if keyword(node, exclusive).is_some_and(Value::is_boolean)
            && remove(node, exclusive) == Some(true.into())
        {
            rename(node, inclusive, exclusive);
        }
    }
    if let Some(Value::Object(dependencies)) = remove(node, "dependencies") {
        for (name, needs) in dependencies {
            let keyword = if needs.is_array() {
                "dependentRequired"
            } else {
                "dependentSchemas"
            };
            if let Value::Object(named) = node.entry(keyword).or_insert(Map::new().into()) {
                named.insert(name, needs);
            }
        }
    }
}

fn is_count(keyword: &str) -> bool {
    let counted = keyword.strip_prefix("min").or(keyword.strip_prefix("max"));
    matches!(
        counted,
        Some("Length" | "Items" | "Properties" | "Contains")
    )
}
