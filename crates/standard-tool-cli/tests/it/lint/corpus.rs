//! Real tools.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{fixes, lint, text};

fn lists() -> impl Iterator<Item = Vec<Value>> {
    let folder = std::env::var("STANDARD_TOOL_CORPUS").unwrap() + "/tools";
    std::fs::read_dir(folder).unwrap().map(|file| {
        let list: Value =
            serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        list["tools"].as_array().unwrap().clone()
    })
}

/// Each fix is applied to a copy of its tool. Those of one rule at like places are tried once.
#[test]
#[ignore = "needs STANDARD_TOOL_CORPUS"]
fn a_fix_settles_its_finding_and_leaves_a_valid_schema() {
    let mut tried = HashSet::new();
    for flags in ["", "--strict", "--to gemini-openapi"] {
        let mut copies = Vec::new();
        let mut settled = HashMap::new();
        for tools in lists() {
            for finding in lint(&tools.clone().into(), flags) {
                let Some(tool) = tools.iter().find(|tool| tool["name"] == finding["tool"]) else {
                    continue;
                };
                let fix = text(&finding, "fix");
                let kind = (fix.matches('/').count(), fix.matches("; ").count());
                let mut copy = tool.clone();
                if finding["rule"] != "forbidden-name"
                    && tried.insert((text(&finding, "message").to_owned(), kind))
                    && fixes::apply(&mut copy, fix)
                {
                    let name = format!("copy{}", copies.len());
                    copy["name"] = name.as_str().into();
                    copies.push(copy);
                    settled.insert(name, finding);
                }
            }
        }
        assert!(copies.len() > 20, "{flags}: {}", copies.len());
        for found in lint(&copies.into(), flags) {
            if let Some(before) = settled.get(text(&found, "tool")) {
                let is_same = ["rule", "path", "message", "fix"]
                    .iter()
                    .all(|key| found[key] == before[key]);
                // Once the draft is 2020-12, the tool's other old tuples are invalid.
                let is_twin = before["rule"] == "old-draft" && found["path"] != before["path"];
                assert!(
                    !is_same && (found["rule"] != "invalid-schema" || is_twin),
                    "{before:#}\n{found:#}"
                );
            }
        }
    }
}

/// The rewriter and `lint` read one table, so what the first makes leaves the second nothing.
#[test]
#[ignore = "needs STANDARD_TOOL_CORPUS"]
fn what_is_exported_has_no_error_that_a_provider_would_refuse() {
    let targets = [
        ("--to openai-responses --strict", "/parameters"),
        ("--to openai-responses", "/parameters"),
        ("--to anthropic", "/input_schema"),
        ("--to ollama", "/function/parameters"),
        ("--to llama-cpp", "/function/parameters"),
    ];
    for tools in lists() {
        for (flags, place) in targets {
            let line: Vec<&str> = ["export"].into_iter().chain(flags.split(' ')).collect();
            let (_, output, _) = crate::run(&tools.clone().into(), &line);
            let declarations: Vec<Value> = serde_json::from_str(&output).unwrap();
            let entry = |(index, declared): (usize, &Value)| serde_json::json!({"name": format!("t{index}"), "inputSchema": declared.pointer(place)});
            for found in lint(&declarations.iter().enumerate().map(entry).collect(), flags) {
                assert_eq!(
                    found["providers"],
                    Value::Array(Vec::new()),
                    "{flags}: {found:#}"
                );
            }
        }
    }
}
