//! `lint`.

mod corpus;
mod fixes;
mod providers;
mod schemas;
#[cfg(unix)]
mod servers;
mod tools;

use serde_json::{Value, json};

use crate::run;

/// A tool with nothing wrong but what may be in its schema.
fn with_schema(schema: Value) -> Value {
    json!({
        "name": "t",
        "description": "Does it.",
        "inputSchema": schema,
        "annotations": {"readOnlyHint": true},
    })
}

/// The same, where the schema is that of its one parameter, `city`.
fn with_city(mut schema: Value) -> Value {
    if let Value::Object(node) = &mut schema {
        node.entry("description").or_insert("Where.".into());
    }
    with_schema(json!({
        "type": "object",
        "properties": {"city": schema},
        "required": ["city"],
        "additionalProperties": false,
    }))
}

fn lint(list: &Value, flags: &str) -> Vec<Value> {
    let mut line = vec!["lint", "--json"];
    line.extend(flags.split_whitespace());
    let (status, output, error) = run(list, &line);
    let findings: Vec<Value> = serde_json::from_str(&output).unwrap();
    let has_error = findings.iter().any(|found| found["severity"] == "error");
    assert_eq!(status, i32::from(has_error), "{error}");
    findings
}

fn text<'a>(finding: &'a Value, key: &str) -> &'a str {
    finding[key].as_str().unwrap()
}

/// Each finding as `rule` or `rule at path`.
fn summary(findings: &[Value]) -> Vec<String> {
    let one = |found: &Value| match text(found, "path") {
        "" => text(found, "rule").to_owned(),
        path => format!("{} at {path}", text(found, "rule")),
    };
    findings.iter().map(one).collect()
}

/// The tool has just these findings.
#[track_caller]
fn finds(tool: &Value, flags: &str, expected: &[&str]) -> Vec<Value> {
    let findings = lint(&json!([tool]), flags);
    assert_eq!(summary(&findings), expected, "{findings:#?}");
    findings
}

/// The tool has just these findings, and none once their fixes are applied. Gives the fixed tool.
#[track_caller]
fn fixes(mut tool: Value, flags: &str, expected: &[&str]) -> Value {
    for finding in finds(&tool, flags, expected) {
        assert!(fixes::apply(&mut tool, text(&finding, "fix")), "{finding}");
    }
    finds(&tool, flags, &[]);
    tool
}

/// The schema of `city` once its one finding is fixed, without the description.
#[track_caller]
fn fixed_city(schema: Value, flags: &str, rule: &str) -> Value {
    let mut tool = fixes(with_city(schema), flags, &[&format!("{rule} at city")]);
    let mut city = tool["inputSchema"]["properties"]["city"].take();
    city.as_object_mut().unwrap().remove("description");
    city
}
