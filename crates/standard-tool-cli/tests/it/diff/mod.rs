//! `diff`. Each example that it prints is checked here again, by a validator of the test's own.

mod limits;
mod mutations;
mod properties;
mod schemas;
mod tools;
mod values;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::{run, saved};

const INPUT: &str = "inputSchema";
const OUTPUT: &str = "outputSchema";

/// The findings between two lists of tools.
fn diff(old: &Value, new: &Value) -> Vec<Value> {
    let file = saved(old.to_string());
    let (status, output, error) = run(new, &["diff", file.path().to_str().unwrap(), "--json"]);
    let findings: Vec<Value> = serde_json::from_str(&output).expect(&error);
    let breaks = findings.iter().any(|it| it["kind"] == "breaking");
    assert_eq!(status, i32::from(breaks), "{error}");
    findings
}

/// The findings for each pair of an old and a new schema, from one run.
fn diff_each(side: &str, pairs: &[(Value, Value)]) -> Vec<Vec<Value>> {
    let tool = |index: usize, schema: &Value| {
        let mut tool = json!({"name": index.to_string(), INPUT: {"type": "object"}});
        tool[side] = schema.clone();
        tool
    };
    let numbered = || pairs.iter().enumerate();
    let old = numbered().map(|(index, it)| tool(index, &it.0)).collect();
    let new = numbered().map(|(index, it)| tool(index, &it.1)).collect();
    let mut findings = vec![Vec::new(); pairs.len()];
    for finding in diff(&old, &new) {
        let index: usize = finding["tool"].as_str().unwrap().parse().unwrap();
        findings[index].push(finding);
    }
    for ((old, new), findings) in pairs.iter().zip(&findings) {
        check_examples(side, old, new, findings);
    }
    findings
}

fn validator(schema: &Value) -> Option<Validator> {
    let options = jsonschema::options().offline();
    options.should_validate_formats(true).build(schema).ok()
}

fn check_examples(side: &str, old: &Value, new: &Value, findings: &[Value]) {
    let is_shown = |finding: &&Value| !finding["example"].is_null();
    let shown: Vec<&Value> = findings.iter().filter(is_shown).collect();
    if shown.is_empty() {
        return;
    }
    let (by_old, by_new) = (validator(old).unwrap(), validator(new).unwrap());
    for finding in shown {
        let example = &finding["example"];
        let verdicts = (by_old.is_valid(example), by_new.is_valid(example));
        let is_right = match side {
            INPUT => verdicts == (true, false),
            _ if finding["message"] == "was removed" => verdicts.0 != verdicts.1,
            _ => verdicts == (false, true),
        };
        assert!(is_right, "{finding}\nold {old}\nnew {new}");
        assert_eq!(finding["kind"], "breaking");
    }
}

/// `breaking input.a, compatible input.b`.
fn summary(findings: &[Value]) -> String {
    let text = |finding: &Value, key: &str| finding[key].as_str().unwrap().to_owned();
    let brief = |it: &Value| format!("{} {}", text(it, "kind"), text(it, "path"));
    let all: Vec<String> = findings.iter().map(brief).collect();
    all.join(", ")
}

/// An object whose one field, `a`, is required.
fn with_a(schema: Value) -> Value {
    json!({"type": "object", "properties": {"a": schema}, "required": ["a"]})
}

#[test]
fn a_removed_argument_is_compatible_only_if_the_schema_takes_others() {
    let old = json!({"type": "object", "properties": {"a": {}, "b": {"type": "string"}}});
    let silent = json!({"type": "object", "properties": {"a": {}}});
    let open = json!({"type": "object", "properties": {"a": {}}, "additionalProperties": true});
    let found = diff_each(INPUT, &[(old.clone(), silent), (old, open)]);
    assert_eq!(summary(&found[0]), "unproven input.b");
    assert_eq!(summary(&found[1]), "compatible input.b");
}
