//! Tools, their hints and words, and the command itself.

use serde_json::{Value, json};

use super::{INPUT, OUTPUT, diff, summary, with_a};
use crate::{run, saved, tool};

fn plain(name: &str) -> Value {
    tool(name, json!({"type": "object"}))
}

fn with(key: &str, value: Value) -> Value {
    let mut tool = plain("a");
    tool[key] = value;
    json!([tool])
}

#[test]
fn a_removed_tool_breaks_and_order_is_nothing() {
    let old = json!([plain("a"), plain("b"), plain("c")]);
    let findings = diff(&old, &json!([plain("d"), plain("c"), plain("a")]));
    let expected = json!([
        {"tool": "b", "path": "", "kind": "breaking", "message": "the tool was removed", "example": null},
        {"tool": "d", "path": "", "kind": "compatible", "message": "the tool is new", "example": null},
    ]);
    assert_eq!(json!(findings), expected);
}

#[test]
fn a_hint_may_only_become_safer() {
    let rows = json!([
        [{"readOnlyHint": true}, {"readOnlyHint": false}, "breaking "],
        [{"readOnlyHint": true}, {}, "breaking "],
        [{"destructiveHint": false}, {}, "breaking "],
        [{"idempotentHint": true}, {"idempotentHint": false}, "breaking "],
        [{"openWorldHint": false}, {"openWorldHint": true}, "breaking "],
        [{"destructiveHint": true}, {"destructiveHint": false}, "compatible "],
        [{"destructiveHint": false}, {"readOnlyHint": true}, "compatible "],
        [{}, {"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true}, ""],
    ]);
    for row in rows.as_array().unwrap() {
        let [old, new] = [0, 1].map(|index| with("annotations", row[index].clone()));
        assert_eq!(row[2], summary(&diff(&old, &new)), "{row}");
    }
}

#[test]
fn a_long_description_is_quoted_from_where_it_changed() {
    let text = |end: &str| with("description", json!("Words. ".repeat(500) + end));
    let findings = diff(&text("Keeps files."), &text("Deletes files."));
    assert_eq!(summary(&findings), "compatible ");
    let message = findings[0]["message"].as_str().unwrap();
    assert!(message.contains("Keeps files") && message.contains("Deletes files"));
    assert!(message.len() < 200, "{message}");
}

#[test]
fn an_output_schema_may_come_but_not_go() {
    let (without, with) = (json!([plain("a")]), with(OUTPUT, with_a(json!({}))));
    assert_eq!(summary(&diff(&without, &with)), "compatible output");
    let findings = diff(&with, &without);
    assert_eq!(summary(&findings), "breaking output");
    assert!(!findings[0]["example"].is_null());
}

#[test]
fn a_tool_that_does_not_load_is_never_compatible() {
    let (sound, broken) = (json!([plain("a")]), with(INPUT, json!({"type": 7})));
    assert_eq!(summary(&diff(&sound, &broken)), "breaking ");
    assert_eq!(summary(&diff(&broken, &sound)), "unproven ");
}

#[test]
fn the_text_has_the_example_and_no_command_to_the_terminal() {
    let list = |schema: Value| with(INPUT, json!({"properties": {"a\u{1b}[2J\n": schema}}));
    let old = list(json!({"enum": [1, 2]}));
    let windows = format!("\u{feff}{old:#}").replace('\n', "\r\n");
    let file = saved(Vec::from_iter(
        windows.encode_utf16().flat_map(u16::to_le_bytes),
    ));
    let args = ["diff", file.path().to_str().unwrap()];
    assert_eq!(run(&old, &args), (0, "no changes\n".into(), String::new()));
    let (status, text, _) = run(&list(json!({"const": 1})), &args);
    let expected = r#"breaking: a at input.a\u001b[2J\n: can no longer be 2
    example: {"a\u001b[2J\n":2}

1 breaking, 0 unproven, 0 compatible
"#;
    assert_eq!((status, text.as_str()), (1, expected));
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = include_str!("../../../../../docs/diff.md");
    let blocks = |opening: &str| -> Vec<&str> {
        let rests = page.split(opening).skip(1);
        rests
            .map(|rest| rest.split_once("```").unwrap().0)
            .collect()
    };
    let lists = blocks("```json\n");
    let old = saved(lists[0]);
    let new = serde_json::from_str(lists[1]).unwrap();
    let (status, text, _) = run(&new, &["diff", old.path().to_str().unwrap()]);
    assert_eq!((status, text.as_str()), (1, blocks("```text\n")[0]));
}

#[test]
fn an_old_file_that_is_no_list_is_bad_usage() {
    for text in ["", "{\"openapi\": \"3.1.0\"}", "[{"] {
        let file = saved(text);
        let path = file.path().to_str().unwrap();
        let (status, output, error) = run(&json!([plain("a")]), &["diff", path]);
        assert_eq!((status, output.as_str()), (2, ""));
        assert!(
            error.contains(path) && error.contains("list --json"),
            "{error}"
        );
    }
}
