//! From 2020-12 to draft-07.

use serde_json::{Map, Value, json};

use super::{Growth, unevaluated};
use crate::schema::{
    document::Document,
    walk::{also, remove, rename, subschemas_mut},
};

pub(super) fn convert(document: Document) -> Result<Value, String> {
    let (mut converted, mut growth) = (document.clone(), Growth::default());
    // The root gains `$schema` and `definitions`, so it can't be a lone reference either.
    if let Some(root) = converted
        .root
        .as_object_mut()
        .filter(|root| root.len() == 1)
    {
        isolate_reference(root);
    }
    for schema in std::iter::once(&mut converted.root).chain(converted.definitions.values_mut()) {
        respell(schema, &document, &mut growth, 0)?;
        Document::repoint(schema, &|reference| {
            Some(reference.replacen("$defs", "definitions", 1))
        });
    }
    Ok(converted.into_schema("http://json-schema.org/draft-07/schema#", "definitions"))
}

fn respell(
    schema: &mut Value,
    document: &Document,
    growth: &mut Growth,
    depth: usize,
) -> Result<(), String> {
    growth.count(depth)?;
    let Value::Object(node) = schema else {
        return Ok(());
    };
    unevaluated::replace(node, document)?;
    simplify_contains(node)?;
    if node.contains_key("prefixItems") {
        rename(node, "items", "additionalItems");
        rename(node, "prefixItems", "items");
    }
    rename(node, "dependentRequired", "dependencies");
    match remove(node, "dependentSchemas") {
        Some(schemas) if node.contains_key("dependencies") => {
            also(node, json!({"dependencies": schemas}))
        }
        Some(schemas) => drop(node.insert("dependencies".to_owned(), schemas)),
        None => {}
    }
    // These only annotate in 2020-12, and a draft-07 validator may enforce them.
    node.retain(|keyword, _| {
        !matches!(
            keyword.as_str(),
            "contentEncoding" | "contentMediaType" | "contentSchema"
        )
    });
    if node.len() > 1 {
        isolate_reference(node);
    }
    subschemas_mut(schema).try_for_each(|child| respell(child, document, growth, depth + 1))
}

/// Draft-07 ignores whatever stands beside a reference.
fn isolate_reference(node: &mut Map<String, Value>) {
    if let Some(reference) = remove(node, "$ref") {
        also(node, json!({"$ref": reference}));
    }
}

/// Leaves `contains` meaning "at least one".
pub(super) fn simplify_contains(node: &mut Map<String, Value>) -> Result<(), String> {
    let (least, most) = (remove(node, "minContains"), remove(node, "maxContains"));
    match (least.and_then(|least| least.as_f64()).unwrap_or(1.0), most) {
        _ if !node.contains_key("contains") => {}
        (1.0, None) => {}
        (0.0, None) => drop(remove(node, "contains")),
        _ => return Err("it has no `minContains` or `maxContains`".to_owned()),
    }
    Ok(())
}
