//! From 2020-12 to the Schema Object of OpenAPI 3.0, which has no place for definitions and so no
//! references.
//!
//! ```text
//! before   {"type": ["integer", "null"], "exclusiveMinimum": 0}
//! after    {"type": "integer", "nullable": true, "minimum": 0, "exclusiveMinimum": true}
//! ```

use serde_json::{Value, json};

use super::{draft07::simplify_contains, pay_for, unevaluated};
use crate::{
    Budget,
    document::Document,
    keywords::{self, EXCLUSIVE_BOUNDS, Role},
    node::{self, Node},
    types::Types,
    walk,
};

/// All that a Schema Object may have, beside extensions.
const KEYWORDS: &str = "title description default example deprecated readOnly writeOnly nullable \
    discriminator xml externalDocs type format enum multipleOf minimum maximum exclusiveMinimum \
    exclusiveMaximum minLength maxLength pattern items minItems maxItems uniqueItems properties \
    required additionalProperties minProperties maxProperties allOf anyOf oneOf not";

pub(super) fn convert(document: &Document) -> Result<Value, String> {
    let mut converter = Converter {
        document,
        inside: vec!["#".to_owned()],
        budget: Budget::for_schema(document),
    };
    let mut schema = document.root.clone();
    converter.convert(&mut schema, 0)?;
    Ok(schema)
}

struct Converter<'a> {
    document: &'a Document,
    /// The references that are being inlined.
    inside: Vec<String>,
    budget: Budget,
}

impl Converter<'_> {
    fn convert(&mut self, schema: &mut Value, depth: usize) -> Result<(), String> {
        pay_for(schema, depth, &self.budget)?;
        let Value::Object(node) = schema else {
            *schema = if *schema == false {
                json!({"not": {}})
            } else {
                json!({})
            };
            return Ok(());
        };
        unevaluated::replace(node, self.document)?;
        simplify_contains(node)?;
        let reference = node::remove(node, "$ref");
        // In 2020-12 this is an unknown word, and here it would let null in.
        node::remove(node, "nullable");
        refuse_the_inexpressible(node)?;
        conditions_as_unions(node);
        respell_lists(node);
        respell_bounds(node);
        split_types(node);
        node.retain(|keyword, _| is_known(keyword));
        self.convert_children(node, depth)?;
        spell_one_type(node);
        match reference {
            Some(Value::String(reference)) => self.inline(node, reference, depth),
            _ => Ok(()),
        }
    }

    fn convert_children(&mut self, node: &mut Node, depth: usize) -> Result<(), String> {
        for (keyword, value) in node {
            // The one place where a boolean is allowed.
            if keyword == "additionalProperties" && value.is_boolean() {
                continue;
            }
            for child in walk::held_by_mut(keyword, value) {
                self.convert(child, depth + 1)?;
            }
        }
        Ok(())
    }

    fn inline(&mut self, node: &mut Node, reference: String, depth: usize) -> Result<(), String> {
        if self.inside.contains(&reference) {
            return Err(format!(
                "a Schema Object that stands alone can't be recursive, and `{reference}` is"
            ));
        }
        let mut target = self
            .document
            .resolve(&reference)
            .cloned()
            .unwrap_or(Value::Bool(true));
        self.inside.push(reference);
        self.convert(&mut target, depth + 1)?;
        self.inside.pop();
        if node
            .keys()
            .any(|keyword| keywords::lookup(keyword).role != Role::Annotation)
        {
            node::also(node, target);
            return Ok(());
        }
        for (keyword, value) in node::into_node(target) {
            node.entry(keyword).or_insert(value);
        }
        Ok(())
    }
}

fn is_known(keyword: &str) -> bool {
    keyword.starts_with("x-") || KEYWORDS.split(' ').any(|known| known == keyword)
}

fn refuse_the_inexpressible(node: &Node) -> Result<(), String> {
    for keyword in ["prefixItems", "patternProperties", "propertyNames"] {
        match node.get(keyword) {
            Some(names) if keyword == "propertyNames" && node::allows_any_key(names) => {}
            Some(_) => return Err(format!("it has nothing like `{keyword}`")),
            None => {}
        }
    }
    Ok(())
}

fn conditions_as_unions(node: &mut Node) {
    if let Some(condition) = node::remove(node, "if") {
        let then = node::remove(node, "then").unwrap_or(json!({}));
        let otherwise = node::remove(node, "else").unwrap_or(json!({}));
        let holds = json!({"allOf": [condition, then]});
        let fails = json!({"allOf": [{"not": condition}, otherwise]});
        node::also(node, json!({"anyOf": [holds, fails]}));
    }
    if let Some(wanted) = node::remove(node, "contains") {
        node::also(
            node,
            json!({"not": {"type": "array", "items": {"not": wanted}}}),
        );
    }
    for keyword in ["dependentRequired", "dependentSchemas"] {
        let Some(Value::Object(dependencies)) = node::remove(node, keyword) else {
            continue;
        };
        for (name, needs) in dependencies {
            let is_absent = json!({"not": {"type": "object", "required": [name]}});
            let needs = if needs.is_array() {
                json!({"required": needs})
            } else {
                needs
            };
            node::also(node, json!({"anyOf": [is_absent, needs]}));
        }
    }
}

/// There is no `const` and one `example`, and a list may not be empty.
fn respell_lists(node: &mut Node) {
    if let Some(only) = node::remove(node, "const") {
        node::set_or_also(node, "enum", json!([only]));
    }
    if node.get("required") == Some(&json!([])) {
        node::remove(node, "required");
    }
    if node.get("enum") == Some(&json!([])) {
        node::remove(node, "enum");
        node::also(node, false.into());
    }
    if let Some(first) = node::list(node, "examples").first().cloned() {
        node.entry("example").or_insert(first);
    }
}

fn respell_bounds(node: &mut Node) {
    for (exclusive, inclusive) in EXCLUSIVE_BOUNDS {
        let Some(bound) = node::remove(node, exclusive) else {
            continue;
        };
        if node.contains_key(inclusive) {
            node::also(node, json!({exclusive: bound}));
        } else {
            node.insert(inclusive.to_owned(), bound);
            node.insert(exclusive.to_owned(), true.into());
        }
    }
}

/// Leaves at most one type beside null.
fn split_types(node: &mut Node) {
    let names = node::list(node, "type");
    if names.iter().filter(|name| *name != "null").count() > 1 {
        let branches = names.iter().map(|name| json!({"type": name})).collect();
        node::remove(node, "type");
        node::set_or_also(node, "anyOf", branches);
    }
}

fn spell_one_type(node: &mut Node) {
    let Some(types) = node.get("type").map(Types::named) else {
        return;
    };
    let name = types.without(Types::NULL).names().first().copied();
    // `nullable` only counts beside a type, so null alone is a nullable string that allows none.
    node.insert("type".to_owned(), name.unwrap_or("string").into());
    if types.overlaps(Types::NULL) {
        node.insert("nullable".to_owned(), true.into());
    }
    match name {
        Some("array") => _ = node.entry("items").or_insert(json!({})),
        Some(_) => {}
        None => node::set_or_also(node, "enum", json!([null])),
    }
}
