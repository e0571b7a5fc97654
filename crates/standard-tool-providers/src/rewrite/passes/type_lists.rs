//! Gives each node one kind of structure, so that the passes for objects and arrays need not think of other types.

use serde_json::{Value, json};
use standard_tool::__private::{Types, remove};

use crate::rewrite::{
    implied,
    step::{Node, Step, push, spell},
};

pub(super) fn split(step: &mut Step<'_, '_>) {
    if step.rewriter.rules.composition || step.has("$ref") || step.has("anyOf") {
        return;
    }
    let types = match Types::declared(&step.node) {
        Types::NONE => return step.is_impossible = true,
        Types::ANY if !step.has("type") => match implied(&step.node) {
            Some(types) => types,
            None => return,
        },
        types => types,
    };
    let names = types.names();
    if names.len() == 1 || step.has("enum") || !types.overlaps(Types::OBJECT | Types::ARRAY) {
        step.node
            .retain(|keyword, _| names.iter().any(|name| applies_to(keyword, name)));
        // A list is left in the order that it was written in.
        if step.get("type").is_none_or(|written| {
            written.as_array().map_or(1, Vec::len) != names.len() || names.len() == 1
        }) {
            let is_number = step.get("type").is_some_and(|written| written == "number");
            step.set(
                "type",
                if is_number {
                    "number".into()
                } else {
                    spell(types)
                },
            );
        }
        return;
    }
    let constraints = step.take_constraints();
    let branch = |name: &&str| {
        let own = constraints.iter().filter(|(keyword, _)| {
            *name != "null" && *keyword != "type" && applies_to(keyword, name)
        });
        [("type", json!(name))]
            .into_iter()
            .chain(own.map(|(keyword, value)| (keyword.as_str(), value.clone())))
            .collect::<Value>()
    };
    step.set("anyOf", names.iter().map(branch).collect::<Value>());
    step.was_type_list = true;
}

/// Whether a keyword can matter to a value of this type.
pub(in crate::rewrite) fn applies_to(keyword: &str, name: &str) -> bool {
    match keyword {
        "properties"
        | "required"
        | "additionalProperties"
        | "patternProperties"
        | "propertyNames"
        | "minProperties"
        | "maxProperties"
        | "dependentRequired"
        | "dependentSchemas"
        | "unevaluatedProperties" => name == "object",
        "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" | "contains"
        | "minContains" | "maxContains" | "unevaluatedItems" => name == "array",
        "minLength" | "maxLength" | "pattern" | "format" | "contentEncoding"
        | "contentMediaType" => name == "string",
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            name == "number" || name == "integer"
        }
        _ => true,
    }
}

/// Lets a rewritten node take null too.
pub(super) fn allow_null(node: &mut Node) {
    let null = json!({"type": "null"});
    if let Some(reference) = remove(node, "$ref") {
        node.insert("anyOf".to_owned(), json!([{"$ref": reference}]));
    }
    if let Some(Value::Array(branches)) = node.get_mut("anyOf") {
        if !branches
            .iter()
            .filter_map(Value::as_object)
            .any(|b| b.contains_key("type") && Types::declared(b).overlaps(Types::NULL))
        {
            branches.push(null);
        }
        return;
    }
    if Types::declared(node).overlaps(Types::NULL) {
        return;
    }
    if let Some(only) = remove(node, "const") {
        node.insert("enum".to_owned(), json!([only]));
    }
    if node.contains_key("enum") {
        push(node, "enum", Value::Null);
    }
    match node.get_mut("type") {
        Some(Value::Array(names)) if names.contains(&null["type"]) => {}
        Some(Value::Array(names)) => names.push("null".into()),
        Some(name) => *name = json!([name.take(), "null"]),
        None => {}
    }
}
