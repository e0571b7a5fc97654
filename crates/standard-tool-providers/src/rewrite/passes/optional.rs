//! An optional property as a required one that may be null.

use serde_json::{Value, json};
use standard_tool::{
    __private::{Types, remove},
    Issue,
};

use super::type_lists::allow_null;
use crate::{
    FindingKind,
    rewrite::{
        plan::Inverse,
        rules::Optional,
        step::{Node, Step, absorb, into_list, into_node, is_annotation, quoted},
    },
};

/// Notes what null means for each optional property, while its schema is still as written.
///
/// With `"default": null`, as an `Option` has, null and absence are the same, and either spelling will do.
pub(super) fn read_nulls(step: &mut Step<'_, '_>) {
    let mode = step.rewriter.rules.optional;
    if mode == Optional::Allowed {
        return;
    }
    for name in step.optional() {
        let Some(schema) = step
            .node
            .get_mut("properties")
            .and_then(|properties| properties.get_mut(&name))
        else {
            continue;
        };
        let types = step.rewriter.types(schema);
        // A free-form value is JSON text, which can spell a real null.
        if types == Types::ANY || !types.overlaps(Types::NULL) {
            continue;
        }
        match schema
            .as_object_mut()
            .filter(|node| node.get("default").is_some_and(Value::is_null))
        {
            Some(node) if mode == Optional::Counted && types != Types::NULL => {
                forbid_null(node);
                let path = step.site.inside(&name).path;
                step.rewriter.report(
                    &path,
                    FindingKind::Rewritten,
                    "null is left out, since absence means the same".into(),
                );
            }
            Some(_) => {}
            None => step.meaningful_nulls.push(name),
        }
    }
}

/// It would count as a union, and those are scarce.
fn forbid_null(node: &mut Node) {
    remove(node, "default");
    for (keyword, null) in [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", json!({"type": "null"})),
    ] {
        if let Some(Value::Array(choices)) = node.get_mut(keyword) {
            choices.retain(|choice| *choice != null);
        }
    }
    if node
        .get("anyOf")
        .and_then(Value::as_array)
        .is_some_and(|branches| matches!(branches[..], [Value::Object(_)]))
        && node
            .keys()
            .all(|keyword| keyword == "anyOf" || is_annotation(keyword))
    {
        let only = into_list(remove(node, "anyOf")).pop().unwrap_or_default();
        absorb(node, into_node(only));
    }
}

pub(super) fn encode(step: &mut Step<'_, '_>) {
    let mode = step.rewriter.rules.optional;
    // A union's only branch may have been moved up here, already encoded.
    if mode == Optional::Allowed || !step.has("properties") || !step.plan.branches.is_empty() {
        return;
    }
    let mut names = step.optional();
    if mode == Optional::Counted {
        names.retain(|name| !step.meaningful_nulls.contains(name));
        names.truncate(step.rewriter.as_null);
        step.rewriter.as_null -= names.len();
    }
    for name in std::mem::take(&mut step.meaningful_nulls)
        .iter()
        .filter(|name| names.contains(name))
    {
        let message = "null stands for an absent field here, so a real null can't be sent";
        step.rewriter.report(
            &step.site.inside(name).path,
            FindingKind::Narrowed,
            message.to_owned(),
        );
    }
    let stays_optional: Vec<String> = if mode == Optional::AsNull {
        Vec::new()
    } else {
        step.optional()
    };
    let stays_optional: Vec<&String> = stays_optional
        .iter()
        .filter(|name| !names.contains(name))
        .collect();
    if mode == Optional::AsNull || !names.is_empty() {
        let required = step
            .properties()
            .map(|(name, _)| name)
            .filter(|name| !stays_optional.contains(name));
        step.set("required", required.cloned().collect::<Vec<_>>());
    }
    if names.is_empty() {
        return;
    }
    for name in &names {
        if let Some(Value::Object(field)) = step
            .properties_mut()
            .and_then(|properties| properties.get_mut(name))
        {
            allow_null(field);
        }
    }
    step.rewritten(format!(
        "optional, and sent as null when absent: {}",
        quoted(&names)
    ));
    step.plan
        .after
        .push(Box::new(NullIsAbsent(names.into_iter().collect())));
}

struct NullIsAbsent(std::collections::BTreeSet<String>);

impl Inverse for NullIsAbsent {
    fn name(&self) -> &'static str {
        "null is absent"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        if let Value::Object(fields) = &mut value {
            fields.retain(|name, field| !(field.is_null() && self.0.contains(name)));
        }
        Ok(value)
    }

    fn omits_null(&self, key: &str) -> bool {
        self.0.contains(key)
    }

    #[cfg(test)]
    fn encode(&self, mut value: Value) -> Option<Value> {
        for name in &self.0 {
            value.as_object_mut()?.entry(name).or_insert(Value::Null);
        }
        Some(value)
    }
}
