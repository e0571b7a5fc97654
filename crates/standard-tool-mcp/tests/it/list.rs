use std::path::Path;

use serde_json::{Value, json};
use standard_tool::{ErrorKind, StandardTool};
use standard_tool_mcp::{Client, Server, list};

use crate::support::{self, OLD, run, start};

fn entry(name: &str) -> Value {
    json!({"name": name, "description": "", "inputSchema": {"type": "object", "required": ["q"]}})
}

#[test]
fn a_list_is_read_bare_or_in_its_reply() {
    let result = json!({"tools": [entry("a")]});
    for saved in [
        json!([entry("a")]),
        json!({"jsonrpc": "2.0", "id": 1, "result": result}),
        result,
    ] {
        assert_eq!(list::from_json(saved).unwrap().tools().len(), 1);
    }
    assert!(
        list::from_json(json!({"tools": {}}))
            .unwrap_err()
            .to_string()
            .contains("`tools` array")
    );
    assert!(
        list::from_json(json!({"error": {"message": "no way"}}))
            .unwrap_err()
            .to_string()
            .contains("no way")
    );
}

#[test]
fn a_broken_entry_is_named_and_hides_no_other() {
    let saved = list::from_json(json!([
        entry("a"),
        7,
        {"inputSchema": {}},
        entry("a"),
        {"name": "bad", "inputSchema": {"type": "text"}},
        {"name": "other_format", "input_schema": {"type": "object"}},
        {"name": "bad_output", "inputSchema": {}, "outputSchema": {"$ref": "#/nowhere"}, "description": null},
    ]))
    .unwrap();
    let skipped: Vec<_> = saved
        .skipped()
        .iter()
        .map(standard_tool::Skipped::name)
        .collect();
    assert_eq!(
        skipped,
        ["tools[1]", "tools[2]", "a", "bad", "other_format"]
    );
    assert!(saved.skipped()[3].reason().contains("input schema"));
    assert_eq!(saved.tools().len(), 2);
    assert!(
        saved
            .tools()
            .get("bad_output")
            .unwrap()
            .definition()
            .output_schema()
            .is_none()
    );
}

#[test]
fn every_field_of_an_entry_comes_back() {
    let dialect = "https://json-schema.org/draft/2020-12/schema";
    let tools = json!({"tools": [{
        "name": "a",
        "title": "A",
        "description": "Does a.",
        "inputSchema": {"$schema": dialect, "type": "string"},
        "outputSchema": {"$schema": dialect, "type": "array"},
        "annotations": {"title": "Old A", "destructiveHint": false, "openWorldHint": true, "cost": 3},
        "_meta": {"ui": {"uri": "ui://a"}, "readOnly": true, "mcp": 1},
        "icons": [{"src": "data:,"}],
        "execution": {"taskSupport": "optional"},
    }]});
    let saved = list::from_json(tools.clone()).unwrap();
    assert_eq!(list::to_json(saved.tools()).unwrap(), tools);
    let meta = saved.tools().get("a").unwrap().definition().meta();
    assert_eq!(
        (meta.destructive(), meta.open_world(), meta.read_only()),
        (Some(false), Some(true), None)
    );
}

#[tokio::test]
async fn a_saved_tool_validates_and_then_says_why_it_cannot_run() {
    let saved = list::from_json(json!([entry("a")])).unwrap();
    assert_eq!(
        run(saved.tools(), "a", json!({})).await.unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
    let error = run(saved.tools(), "a", json!({"q": 1})).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().contains("--mcp-command"));
}

#[tokio::test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
async fn real_lists_load_and_can_be_served() {
    let corpus = std::env::var("STANDARD_TOOL_CORPUS").expect("STANDARD_TOOL_CORPUS is not set");
    for file in Path::new(&corpus).join("tools").read_dir().unwrap() {
        let path = file.unwrap().path();
        let json: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let entries = json["tools"].as_array().unwrap();
        let saved = list::from_json(json.clone()).unwrap();
        assert_eq!(saved.skipped(), [], "{path:?}");

        let url = start(Server::new(saved.tools().clone())).await;
        assert_eq!(
            Client::url(&url).connect().await.unwrap().tools().len(),
            entries.len(),
            "{path:?}"
        );
        for (served, entry) in support::list(&url, OLD)
            .await
            .as_array()
            .unwrap()
            .iter()
            .zip(entries)
        {
            assert_eq!(served["inputSchema"]["type"], "object", "{}", entry["name"]);
            assert_eq!(
                served["outputSchema"]["type"] == "object",
                entry["outputSchema"].is_object(),
                "{}",
                entry["name"]
            );
        }
    }
}
