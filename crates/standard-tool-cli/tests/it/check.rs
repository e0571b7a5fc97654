//! How much `check` says.

use serde_json::{Value, json};

use crate::{run, tool};

#[test]
fn only_losses_are_listed_unless_all_are_asked_for() {
    let pet =
        |kind| json!({"type": "object", "properties": {"kind": {"const": kind, "default": kind}}});
    let properties = json!({
        "pet": {"anyOf": [pet("cat"), pet("dog")]},
        "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
    });
    let list = json!([tool(
        "t",
        json!({"type": "object", "properties": properties})
    )]);
    let line = ["check", "--to", "openai-chat", "--strict"];

    let (status, short, _) = run(&list, &line);
    assert_eq!(status, 0);
    assert!(short.contains("t pet: the tag that tells"), "{short}");
    assert!(!short.contains("uniqueItems") && !short.contains("closed"));
    assert!(short.contains("\n1 loosened: ") && short.contains("\n4 rewritten: "));

    let (_, long, _) = run(&list, &[&line[..], &["--all"]].concat());
    let (_, json, _) = run(&list, &[&line[..], &["--json"]].concat());
    let findings: Vec<Value> = serde_json::from_str(&json).unwrap();
    assert_eq!(findings.len(), 6);
    for finding in findings {
        assert!(long.contains(finding["message"].as_str().unwrap()));
    }
    assert!(!long.contains("--all"));
}

#[test]
fn a_reason_that_many_tools_share_is_given_once() {
    let named = |n| tool(&format!("t{n}"), json!({"type": "object"}));
    let list: Value = (10..40).map(named).collect();
    let (_, short, _) = run(&list, &["check", "--to", "anthropic", "--strict"]);
    assert!(
        short.contains("  t30 and 9 more tools: a request may have 20"),
        "{short}"
    );
    let (_, long, _) = run(&list, &["check", "--to", "anthropic", "--strict", "--all"]);
    assert_eq!(long.matches("a request may have 20").count(), 10);
}
