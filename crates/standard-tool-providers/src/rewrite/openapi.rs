//! The last step for Gemini's `parameters`: the same meaning, in the spelling of its `Schema` message.

use serde_json::{Value, json};
use standard_tool::__private::{Types, remove, subschemas_mut};

use super::{
    passes::type_lists::applies_to,
    step::{Node, absorb, into_list, into_node, is_annotation},
};

pub(super) fn respell(schema: &mut Value) {
    let Value::Object(node) = schema else { return };
    null_branches(node);
    remove(node, "additionalProperties");
    if node.contains_key("type") {
        one_type(node);
    }
    for (keyword, value) in node.iter_mut() {
        // The counts are 64-bit integers, which its JSON form writes as strings.
        if ["Items", "Length", "Properties"]
            .iter()
            .any(|counted| keyword.ends_with(counted))
            && value.is_number()
        {
            *value = value.to_string().into();
        }
    }
    subschemas_mut(schema).for_each(respell);
}

fn null_branches(node: &mut Node) {
    while let Some(Value::Array(branches)) = node.get_mut("anyOf") {
        let count = branches.len();
        branches.retain(|branch| {
            branch
                .as_object()
                .is_none_or(|branch| Types::declared(branch) != Types::NULL)
        });
        let (has_null, left) = (branches.len() < count, branches.len());
        if has_null {
            node.insert("nullable".to_owned(), true.into());
        }
        if left > 1 {
            return;
        }
        let only = into_list(remove(node, "anyOf"))
            .pop()
            .unwrap_or(json!({"type": "null"}));
        absorb(node, into_node(only));
    }
}

fn one_type(node: &mut Node) {
    let types = Types::declared(node);
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if node.get("enum").is_some_and(|values| *values == json!([])) {
        remove(node, "enum");
    }
    if types.overlaps(Types::NULL) && types != Types::NULL {
        node.insert("nullable".to_owned(), true.into());
    }
    match types.without(Types::NULL).names()[..] {
        [] => _ = node.insert("type".to_owned(), "NULL".into()),
        [name] => _ = node.insert("type".to_owned(), name.to_uppercase().into()),
        ref names => {
            let is_shared = |keyword: &str| is_annotation(keyword) || keyword == "nullable";
            let (shared, constraints): (Node, Node) = std::mem::take(node)
                .into_iter()
                .partition(|(k, _)| is_shared(k));
            let branch = |name: &&str| {
                let own = constraints
                    .iter()
                    .filter(|(keyword, _)| applies_to(keyword, name));
                Value::from_iter(
                    own.map(|(k, v)| (k.as_str(), v.clone()))
                        .chain([("type", json!(name))]),
                )
            };
            *node = shared;
            node.insert("anyOf".to_owned(), names.iter().map(branch).collect());
        }
    }
}
