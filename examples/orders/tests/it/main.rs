//! The command line of a user's own binary.
#![allow(clippy::unwrap_used)]

mod reshaping;
mod streams;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

/// The status, standard output and standard error.
fn orders(line: &str, input: &str) -> (i32, String, String) {
    orders_on_bytes(line, input.as_bytes())
}

fn orders_on_bytes(line: &str, input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_orders"));
    command
        .args(line.split(' '))
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn json_of(line: &str, input: &str) -> Value {
    let (status, output, error) = orders(line, input);
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&output).unwrap()
}

fn ids(line: &str, input: &str) -> Vec<u64> {
    json_of(line, input)
        .as_array()
        .unwrap()
        .iter()
        .map(|order| order["id"].as_u64().unwrap())
        .collect()
}

#[test]
fn a_failure_in_full_is_json_too_with_the_same_status() {
    let (status, output, error) = orders("call search_orders limit=5000 --full", "");
    assert_eq!(
        orders("call search_orders limit=5000", ""),
        (status, String::new(), error)
    );
    let failure = &serde_json::from_str::<Value>(&output).unwrap()["error"];
    assert_eq!(
        (&failure["kind"], &failure["data"]),
        (&json!("invalid_input"), &Value::Null)
    );
    assert_eq!(failure["issues"][0]["path"], json!(["limit"]));
}

#[test]
fn a_search_takes_fields_and_input() {
    assert_eq!(
        ids("call search_orders status=shipped limit=2", ""),
        [1007, 1004]
    );
    assert_eq!(
        ids("call search_orders total.min=600 customer=cedar", ""),
        [1008, 1003]
    );
    assert_eq!(
        ids(
            "call search_orders --input - limit=1",
            "\u{feff}{\"limit\": 5, \"status\": \"pending\"}\r\n"
        ),
        [1006]
    );
    assert_eq!(
        ids("call search_orders customer=%'--", ""),
        [0; 0],
        "text stays text in a query"
    );
}

#[test]
fn the_status_tells_whose_fault_it_is() {
    let (status, output, error) = orders("call search_orders limit=5000 status=lost", "");
    assert_eq!((status, output.as_str()), (2, ""));
    assert!(
        error.contains("limit: must be at most 100") && error.contains("status: must be one of"),
        "{error}"
    );
    assert_eq!(
        orders("call get_order id=1", ""),
        (1, String::new(), "error: there is no order 1\n".into())
    );
    assert_eq!(
        orders("call get_ordr id=1", "").2,
        "error: unknown tool `get_ordr`, did you mean `get_order`?\n"
    );
    for usage in [
        "call search_orders total.min=9 total.max=1",
        "export --to nobody",
        "frobnicate",
        "list --only nothing*",
    ] {
        assert_eq!(orders(usage, "").0, 2, "{usage}");
    }
}

#[test]
fn each_example_that_show_prints_works() {
    for tool in ["search_orders", "get_order", "cancel_order"] {
        let page = orders(&format!("show {tool}"), "").1;
        assert!(!page.contains('\u{1b}'), "no colour in a pipe");
        assert_eq!(
            orders(
                page.lines()
                    .last()
                    .unwrap()
                    .trim()
                    .strip_prefix("orders ")
                    .unwrap(),
                ""
            )
            .0,
            0,
            "{page}"
        );
    }
}

#[test]
fn tools_are_selected_before_or_after_the_command() {
    let names = |line| {
        json_of(line, "")["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Value>()
    };
    assert_eq!(
        names("list --json --read-only"),
        json!(["search_orders", "get_order"])
    );
    assert_eq!(
        names("--exclude get_* list --json --exclude cancel_*"),
        json!(["search_orders"])
    );
    assert_eq!(orders("--read-only call cancel_order id=1003", "").0, 2);
}

#[test]
fn a_response_is_answered_or_only_decoded() {
    let call = |id: &str, input: Value| json!({"type": "tool_use", "id": id, "name": "cancel_order", "input": input});
    let reply = json!({"type": "message", "content": [call("a", json!({"id": "1003"})), call("b", json!({"id": 4294967296_u64}))]}).to_string();
    let results = json_of("answer --to anthropic", &reply);
    assert!(
        results[0]["content"][0]["content"]
            .as_str()
            .unwrap()
            .contains("cancelled")
    );
    assert_eq!(results[0]["content"][1]["is_error"], true);
    let decoded = json_of("answer --to anthropic --dry-run", &reply);
    assert_eq!(
        decoded[0],
        json!({"id": "a", "tool": "cancel_order", "arguments": {"id": 1003}})
    );
    assert!(
        decoded[1]["error"]
            .as_str()
            .unwrap()
            .contains("id: must be from 0 to 4294967295")
    );
    assert!(json_of("answer --to anthropic --dry-run --no-repair", &reply)[0]["error"].is_string());
    assert_eq!(orders("answer --to gemini", &reply).0, 2);
}

#[test]
fn check_docs_and_completions_cover_every_tool() {
    let findings = json_of("check --strict --json", "");
    assert!(
        findings
            .as_array()
            .unwrap()
            .iter()
            .all(|finding| finding["kind"] == "rewritten" || finding["kind"] == "loosened")
    );
    assert!(
        findings
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["provider"] == "anthropic" && finding["path"] == "limit")
    );
    for line in ["check", "docs", "docs --format prompt", "list"] {
        assert!(orders(line, "").1.contains("cancel_order"), "{line}");
    }
    assert!(orders("completions bash", "").1.contains("--dry-run"));
}

#[test]
fn a_refused_turn_cancels_nothing_and_is_named() {
    let call =
        json!({"type": "tool_use", "id": "a", "name": "cancel_order", "input": {"id": 1003}});
    for content in [json!([call]), json!([])] {
        let reply = json!({"role": "assistant", "stop_reason": "refusal", "content": content});
        let (status, output, error) = orders("answer --to anthropic", &reply.to_string());
        assert_eq!(status, 0);
        assert!(!output.contains("cancelled"), "{output}");
        assert!(error.contains("the turn was refused (refusal)"), "{error}");
    }
}
