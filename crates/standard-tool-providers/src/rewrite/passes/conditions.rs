//! Puts into words what the provider has no way to say: `if`, `not`, dependencies, and which fields go together.

use serde_json::{Value, json};
use standard_tool::__private::{Document, Types, limit};

use super::json_text::excerpt;
use crate::rewrite::step::{CONDITIONS, Step, into_list};

const GROUPS: [&[&str]; 4] = [
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
    &["not"],
    &["dependentSchemas"],
];

pub(super) fn restate(step: &mut Step<'_, '_>) {
    let mut conditions = into_list(step.take(CONDITIONS));
    if !step.rewriter.rules.composition {
        step.take("contentSchema");
        for group in GROUPS {
            if !group.iter().any(|keyword| step.has(keyword)) {
                continue;
            }
            let condition: Value = group
                .iter()
                .filter_map(|keyword| Some((*keyword, step.take(keyword)?)))
                .collect();
            // The first keyword gives the others their effect.
            conditions.extend(condition.get(group[0]).is_some().then_some(condition));
        }
    }
    for condition in conditions {
        if condition
            .get("not")
            .is_some_and(|forbidden| *forbidden == true || *forbidden == json!({}))
        {
            step.is_impossible = true;
            continue;
        }
        if step.is(Types::OBJECT) && step.properties().next().is_some() {
            declare_properties(step, &condition);
        }
        let keyword = condition
            .as_object()
            .and_then(|node| node.keys().next().cloned())
            .unwrap_or_default();
        let keyword = GROUPS
            .iter()
            .find(|group| group.contains(&keyword.as_str()))
            .map_or(keyword.as_str(), |group| group[0]);
        step.restate(
            &format!("`{keyword}`"),
            sentence(step.rewriter.document, &condition),
        );
    }
}

/// A property that only a condition declares must still be possible to send.
fn declare_properties(step: &mut Step<'_, '_>, condition: &Value) {
    let document = step.rewriter.document;
    let dependents = condition
        .get("dependentSchemas")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(|all| all.values());
    let arms = ["then", "else"]
        .into_iter()
        .filter_map(|keyword| condition.get(keyword))
        .chain(dependents);
    let mut found = serde_json::Map::new();
    for (name, schema) in arms
        .flat_map(|arm| document.shapes(arm))
        .flat_map(|shape| shape.properties())
    {
        crate::rewrite::step::push(&mut found, name, schema.clone());
    }
    let is_closed = step
        .get("additionalProperties")
        .is_some_and(|rest| *rest == false);
    let Some(properties) = step.properties_mut().filter(|_| !is_closed) else {
        return;
    };
    for (name, forms) in found {
        properties.entry(name).or_insert(json!({"anyOf": forms}));
    }
}

fn sentence(document: &Document, condition: &Value) -> String {
    let part = |keyword: &str| {
        condition
            .get(keyword)
            .map(|schema| excerpt(document, schema))
    };
    for (keyword, how_many) in [("anyOf", "at least"), ("oneOf", "exactly")] {
        let Some(branches) = condition.get(keyword).and_then(Value::as_array) else {
            continue;
        };
        let forms: Option<Vec<String>> = branches.iter().map(fields).collect();
        return match forms {
            Some(forms) => format!("Give {how_many} one of: {}.", forms.join("; ")),
            None => format!(
                "Must match {how_many} one of {}.",
                part(keyword).unwrap_or_default()
            ),
        };
    }
    if let Some(test) = part("if") {
        let then = part("then")
            .map(|then| format!(" If it does, it must match {then}."))
            .unwrap_or_default();
        let otherwise = part("else")
            .map(|other| format!(" If it doesn't, it must match {other}."))
            .unwrap_or_default();
        return format!("Test whether the value matches {test}.{then}{otherwise}");
    }
    let plain = condition
        .as_object()
        .filter(|node| node.len() == 1)
        .and_then(|node| node.iter().find_map(|(k, v)| limit(k, v)));
    match (part("not"), plain) {
        (Some(forbidden), _) => format!("Must not match {forbidden}."),
        (_, Some(plain)) => super::constraints::sentence(&plain),
        _ => format!("Must match {}.", excerpt(document, condition)),
    }
}

/// `` `a` and `b` ``, for a branch that only requires those.
fn fields(branch: &Value) -> Option<String> {
    let only_requires = branch
        .as_object()?
        .keys()
        .all(|keyword| keyword == "required" || keyword == "type");
    let names = branch
        .get("required")?
        .as_array()?
        .iter()
        .filter_map(Value::as_str)
        .map(|name| format!("`{name}`"));
    only_requires.then(|| names.collect::<Vec<_>>().join(" and "))
}
