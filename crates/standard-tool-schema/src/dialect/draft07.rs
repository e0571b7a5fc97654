//! From 2020-12 to draft-07.
//!
//! ```text
//! before   {"prefixItems": [A], "items": B, "$ref": "#/$defs/C"}
//! after    {"items": [A], "additionalItems": B, "allOf": [{"$ref": "#/definitions/C"}]}
//! ```

use serde_json::{Value, json};

use super::{pay_for, unevaluated};
use crate::{
    Budget,
    document::Document,
    node::{self, Node},
    walk,
};

const DRAFT_07: &str = "http://json-schema.org/draft-07/schema#";

pub(super) fn convert(document: &Document) -> Result<Value, String> {
    let mut converted = document.clone();
    // The root gains `$schema` and `definitions`, so it can't be a lone reference either.
    if let Value::Object(root) = &mut converted.root
        && root.len() == 1
    {
        isolate_reference(root);
    }
    let budget = Budget::for_schema(document);
    for schema in converted.schemas_mut() {
        respell(schema, document, &budget, 0)?;
        walk::repoint(schema, &|reference| {
            Some(reference.replacen("$defs", "definitions", 1))
        });
    }
    Ok(converted.into_dialect(DRAFT_07, "definitions"))
}

fn respell(
    schema: &mut Value,
    document: &Document,
    budget: &Budget,
    depth: usize,
) -> Result<(), String> {
    pay_for(schema, depth, budget)?;
    let Value::Object(node) = schema else {
        return Ok(());
    };
    unevaluated::replace(node, document)?;
    simplify_contains(node)?;
    if node.contains_key("prefixItems") {
        node::rename(node, "items", "additionalItems");
        node::rename(node, "prefixItems", "items");
    }
    node::rename(node, "dependentRequired", "dependencies");
    if let Some(schemas) = node::remove(node, "dependentSchemas") {
        node::set_or_also(node, "dependencies", schemas);
    }
    // These only annotate in 2020-12, and a draft-07 validator may enforce them.
    node::take_each(
        node,
        &["contentEncoding", "contentMediaType", "contentSchema"],
    );
    if node.len() > 1 {
        isolate_reference(node);
    }
    for child in walk::subschemas_mut(schema) {
        respell(child, document, budget, depth + 1)?;
    }
    Ok(())
}

/// Draft-07 ignores whatever stands beside a reference.
fn isolate_reference(node: &mut Node) {
    if let Some(reference) = node::remove(node, "$ref") {
        node::also(node, json!({"$ref": reference}));
    }
}

/// Leaves `contains` meaning "at least one".
pub(super) fn simplify_contains(node: &mut Node) -> Result<(), String> {
    let least = node::remove(node, "minContains").and_then(|least| least.as_f64());
    let most = node::remove(node, "maxContains");
    if !node.contains_key("contains") {
        return Ok(());
    }
    match (least.unwrap_or(1.0), most) {
        (1.0, None) => {}
        (0.0, None) => _ = node::remove(node, "contains"),
        _ => return Err("it has no `minContains` or `maxContains`".to_owned()),
    }
    Ok(())
}
