//! Puts into words what the provider has no way to say: `if`, `not`, dependencies, and which
//! fields go together.
//!
//! ```text
//! before   {"type": "string", "not": {"const": "root"}}
//! after    {"type": "string", "description": "Must not match {\"const\":\"root\"}."}
//! ```
//!
//! Needs `references`, `root` and `unions` to have run, which set aside what they can't merge, and
//! `type_lists`, which gives an object its type.

use serde_json::{Value, json};
use standard_tool_schema::{
    Document, Node, Types, keywords::GROUPS, node, ops::merge::CONDITIONS, words::limit,
};

use super::keys;
use crate::rewrite::{
    step::Step,
    words::{excerpt, quoted, sentence},
};

/// The keywords that are a condition by themselves.
const LONE: [&[&str]; 2] = [&["not"], &["dependentSchemas"]];

pub(super) fn restate(step: &mut Step<'_, '_>) {
    let mut conditions = step.take_list(CONDITIONS);
    if !step.rules.composition {
        step.take("contentSchema");
        for group in GROUPS.into_iter().chain(LONE) {
            let condition = node::take_each(&mut step.node, group);
            // The first keyword gives the others their effect.
            if condition.contains_key(group[0]) {
                conditions.push(condition.into());
            }
        }
    }
    for mut condition in conditions {
        if condition.get("not").is_some_and(node::is_blank) {
            step.is_impossible = true;
            continue;
        }
        if step.types() == Types::OBJECT && step.has_properties() {
            declare_properties(step, &condition);
        }
        keys::rename_in_condition(step, &mut condition);
        let what = format!("`{}`", leading_keyword(&condition));
        step.restate(&what, in_words(step.document, &condition));
    }
}

fn leading_keyword(condition: &Value) -> &str {
    let first = condition.as_object().and_then(|node| node.keys().next());
    let first = first.map_or("", String::as_str);
    let group = GROUPS.into_iter().find(|group| group.contains(&first));
    group.map_or(first, |group| group[0])
}

/// A property that only a condition declares must still be possible to send.
fn declare_properties(step: &mut Step<'_, '_>, condition: &Value) {
    let is_closed = step.get("additionalProperties") == Some(&Value::Bool(false));
    let (Value::Object(condition), false) = (condition, is_closed) else {
        return;
    };
    let mut arms: Vec<&Value> = ["then", "else"]
        .iter()
        .filter_map(|arm| condition.get(*arm))
        .collect();
    arms.extend(node::entries(condition, "dependentSchemas").map(|(_, schema)| schema));

    let mut forms_by_name = Node::new();
    for shape in arms.into_iter().flat_map(|arm| step.document.shapes(arm)) {
        for name in shape.property_names() {
            node::push(
                &mut forms_by_name,
                name,
                shape.declaration(name).into_owned(),
            );
        }
    }
    for (name, forms) in forms_by_name {
        step.declare(name, json!({"anyOf": forms}));
    }
}

fn in_words(document: &Document, condition: &Value) -> String {
    for (keyword, how_many) in [("anyOf", "at least"), ("oneOf", "exactly")] {
        if let Some(branches) = condition.get(keyword) {
            return union_in_words(document, branches, how_many);
        }
    }
    if let Some(test) = condition.get("if") {
        let mut text = format!(
            "Test whether the value matches {}.",
            excerpt(document, test)
        );
        for (arm, case) in [("then", "does"), ("else", "doesn't")] {
            if let Some(schema) = condition.get(arm) {
                text += &format!(
                    " If it {case}, it must match {}.",
                    excerpt(document, schema)
                );
            }
        }
        return text;
    }
    if let Some(forbidden) = condition.get("not") {
        return format!("Must not match {}.", excerpt(document, forbidden));
    }
    match lone_limit(condition) {
        Some(phrase) => sentence(&phrase),
        None => format!("Must match {}.", excerpt(document, condition)),
    }
}

fn union_in_words(document: &Document, branches: &Value, how_many: &str) -> String {
    let listed = branches.as_array().into_iter().flatten();
    match listed.map(required_fields).collect::<Option<Vec<_>>>() {
        Some(forms) => format!("Give {how_many} one of: {}.", forms.join("; ")),
        None => format!(
            "Must match {how_many} one of {}.",
            excerpt(document, branches)
        ),
    }
}

/// `` `a` and `b` ``, for a branch that only requires those.
fn required_fields(branch: &Value) -> Option<String> {
    let branch = branch.as_object()?;
    let only_requires = branch
        .keys()
        .all(|keyword| keyword == "required" || keyword == "type");
    (only_requires && branch.contains_key("required"))
        .then(|| quoted(node::required(branch), " and "))
}

/// `at most 5`, for a condition of one such keyword.
fn lone_limit(condition: &Value) -> Option<String> {
    let mut keywords = condition.as_object()?.iter();
    match (keywords.next(), keywords.next()) {
        (Some((keyword, value)), None) => limit(keyword, value),
        _ => None,
    }
}
