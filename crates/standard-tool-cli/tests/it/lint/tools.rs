//! A tool's own fields, the list, and the command line.

use serde_json::{Value, json};

use super::{finds, fixes, lint, summary, text, with_city};
use crate::run;

fn sound() -> Value {
    with_city(json!({"type": "string"}))
}

fn with(key: &str, value: impl Into<Value>) -> Value {
    let mut tool = sound();
    tool[key] = value.into();
    tool
}

fn tools_of(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|found| text(found, "tool")).collect()
}

#[test]
fn a_name_is_allowed_and_its_own() {
    let dotted = with("name", "files.read");
    finds(&dotted, "--to gemini", &[]);
    assert_eq!(fixes(dotted, "", &["forbidden-name"])["name"], "files_read");
    fixes(with("name", "n".repeat(200)), "", &["forbidden-name"]);

    let findings = lint(&json!([sound(), with("name", "t_2"), sound()]), "");
    assert_eq!(summary(&findings), ["duplicate-name"]);
    assert_eq!(findings[0]["fix"], "set `/name` to \"t_3\"");
}

#[test]
fn each_entry_that_loading_skips_is_reported_once() {
    let list = json!([7, with("name", ""), with("inputSchema", "none")]);
    let findings = lint(&list, "");
    assert_eq!(
        summary(&findings),
        ["invalid-tool", "invalid-tool", "invalid-schema"]
    );
    assert_eq!(tools_of(&findings), ["tools[0]", "tools[1]", "t"]);

    let mut claudes = sound();
    claudes["input_schema"] = claudes
        .as_object_mut()
        .unwrap()
        .remove("inputSchema")
        .unwrap();
    assert_eq!(fixes(claudes, "", &["invalid-tool"]), sound());
}

#[test]
fn descriptions_and_hints() {
    finds(&with("description", " "), "", &["missing-description"]);
    finds(&with("description", 5), "", &["invalid-tool"]);
    finds(
        &with("description", "word ".repeat(2000)),
        "",
        &["large-declaration"],
    );
    finds(&with("outputSchema", Value::Null), "", &[]);

    let hints = |hints| with("annotations", hints);
    fixes(hints(Value::Null), "", &["missing-hints"]);
    finds(&hints(json!({"destructiveHint": false})), "", &[]);
    fixes(
        hints(json!({"readOnlyHint": "true"})),
        "",
        &["invalid-tool"],
    );
    let both = json!({"readOnlyHint": true, "destructiveHint": true});
    fixes(hints(both), "", &["conflicting-hints"]);
}

#[test]
fn selection_and_prefixes_reach_the_raw_list() {
    let slipped = |name: &str, kind: &str| {
        let mut tool = with_city(json!({"type": kind}));
        tool["name"] = name.into();
        tool
    };
    let list = json!([slipped("mended", "String"), slipped("skipped", "str")]);
    let tools = |flags| tools_of(&lint(&list, flags)).join(" ");
    assert_eq!(tools(""), "mended skipped");
    assert_eq!(tools("--only mended --prefix a_"), "a_mended");
    assert_eq!(tools("--exclude mended --prefix a_"), "a_skipped");

    let findings = finds(&sound(), "--prefix a.", &["forbidden-name"]);
    assert_eq!(findings[0]["fix"], "choose another prefix than \"a.\"");
    let findings = finds(&with("name", "b.c"), "--prefix a_", &["forbidden-name"]);
    assert_eq!(findings[0]["fix"], "set `/name` to \"b_c\"");
}

#[test]
fn reshaped_tools_are_judged_as_they_would_be_served() {
    let mut tool = with_city(json!({"type": "array"}));
    tool["inputSchema"]["required"] = json!([]);
    tool["inputSchema"]
        .as_object_mut()
        .unwrap()
        .remove("additionalProperties");
    finds(&tool, "", &["array-items at city", "open-object"]);
    finds(&tool, "--closed", &["array-items at city"]);
    finds(&tool, "--closed --pin city:=[]", &[]);
}

#[test]
fn a_rule_can_be_allowed_by_its_right_name() {
    let tool = with_city(json!({"type": "array"}));
    finds(&tool, "--allow array-items --allow recursion", &[]);
    let (status, _, error) = run(&json!([tool]), &["lint", "--allow", "array-item"]);
    assert!(status == 2 && error.contains("array-items"), "{error}");
}

const MANUAL: &str = include_str!("../../../../../docs/lint.md");

#[test]
fn the_manual_lists_every_rule_and_shows_the_real_output() {
    let (_, _, error) = run(&json!([]), &["lint", "--allow", "?"]);
    let (_, listed) = error.split_once("[possible values: ").unwrap();
    let mut rules: Vec<&str> = listed.split_once(']').unwrap().0.split(", ").collect();
    let (_, reference) = MANUAL.split_once("## Errors").unwrap();
    let (reference, _) = reference.split_once("## Findings").unwrap();
    let rows = reference
        .lines()
        .filter_map(|line| line.strip_prefix("| `"));
    let mut documented: Vec<&str> = rows.map(|row| row.split_once('`').unwrap().0).collect();
    rules.sort_unstable();
    documented.sort_unstable();
    assert_eq!(documented, rules);

    let block = |fence| {
        MANUAL
            .split_once(fence)
            .unwrap()
            .1
            .split_once("```")
            .unwrap()
            .0
    };
    let list = serde_json::from_str(block("```json\n")).unwrap();
    let (status, output, _) = run(&list, &["lint", "--to", "openai-chat", "--to", "anthropic"]);
    assert_eq!((status, output.as_str()), (1, block("```text\n")));
}

#[test]
fn a_tools_text_stays_text_on_a_terminal() {
    let properties = json!({"\u{1b}[2J\nb": {"type": "array"}});
    let mut tool = with(
        "inputSchema",
        json!({"type": "object", "properties": properties}),
    );
    tool["name"] = "a\u{1b}]0;x\u{7}".into();
    let (_, output, _) = run(&json!([tool]), &["lint"]);
    assert!(
        output.contains("\\u001b[2J\\nb") && !output.contains(['\u{1b}', '\u{7}']),
        "{output}"
    );
}
