//! The recorded turns that have a tool search, with `defer` switched on.

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, ToolSet};
use standard_tool_providers::Provider;

use super::{Record, list, records};
use crate::{echo, provider};

fn deferring(record: &Record) -> (Provider, ToolSet) {
    let name = |tool: &Value| tool["name"].as_str().unwrap().to_owned();
    let declared = list(&record.data["tools"]).iter();
    let deferred: Vec<String> = declared
        .filter(|tool| tool["defer_loading"] == true)
        .map(name)
        .collect();
    let mut tools = ToolSet::new();
    for name in deferred
        .iter()
        .cloned()
        .chain(list(&record.data["expected_calls"]).iter().map(name))
    {
        _ = tools.push(echo(&name, json!({"type": "object"})));
    }
    // Where the request was not kept, every tool is deferred.
    let defers = move |tool: &standard_tool::Definition| {
        deferred.is_empty() || deferred.iter().any(|name| name == tool.name())
    };
    (provider(record.provider).defer(defers), tools)
}

fn of_type<'a>(blocks: &'a Value, kind: &str) -> Vec<&'a Value> {
    let is_wanted = |block: &&Value| {
        block["type"]
            .as_str()
            .is_some_and(|own| own.starts_with(kind))
    };
    list(blocks).iter().filter(is_wanted).collect()
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn a_hosted_search_is_declared_as_recorded_and_replayed_but_not_answered() {
    let (mut declared, mut replayed) = (0, 0);
    for mut record in records("whole.json")
        .into_iter()
        .chain(records("stream.json"))
    {
        if !record.data.to_string().contains("tool_search") {
            continue;
        }
        let (provider, tools) = deferring(&record);
        record.bound = provider.bind(&tools).unwrap();
        for search in of_type(&record.data["tools"], "tool_search_tool_bm25") {
            assert_eq!(list(record.bound.declarations()).last(), Some(search));
            declared += 1;
        }
        let mut reply = record.data["response"].clone();
        if reply.is_null() {
            let mut stream = record.bound.stream();
            for event in list(&record.data["events"]) {
                stream.push(event).unwrap();
            }
            reply = stream.finish().unwrap();
        }
        record.check_calls(&reply).unwrap();
        let replay = record.bound.replay(&reply).unwrap();
        for kind in ["server_tool_use", "tool_search_tool_result"] {
            let blocks = of_type(&reply["content"], kind);
            assert_eq!(of_type(&replay[0]["content"], kind), blocks);
            replayed += blocks.len();
        }
    }
    assert!(declared >= 3 && replayed >= 10, "{declared}, {replayed}");
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn our_search_is_answered_as_in_the_requests_that_claude_accepted() {
    let mut compared = 0;
    for record in records("whole.json") {
        for pair in list(&record.data["accepted_follow_up"]).windows(2) {
            let (call, accepted) = (&pair[0]["content"][0], &pair[1]["content"][0]);
            if accepted["content"][0]["type"] != "tool_reference" {
                continue;
            }
            let (provider, tools) = deferring(&record);
            let bound = provider.local_search(true).bind(&tools).unwrap();
            let input = json!({"query": call["input"]["queries"][0]});
            let search = bound.call(call["id"].as_str(), "search_tools", input.into());
            let ours = bound.results([block_on(search.run(Context::new()))]);
            for key in ["type", "tool_use_id", "content"] {
                assert_eq!(ours[0]["content"][0][key], accepted[key]);
            }
            compared += 1;
        }
    }
    assert!(compared >= 2, "{compared}");
}
