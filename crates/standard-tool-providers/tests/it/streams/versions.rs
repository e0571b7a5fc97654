//! Calls that a server sends more than once, in pieces that are no deltas, or over several requests.

use serde_json::{Value, json};
use standard_tool::ToolSet;
use standard_tool_providers::{Bound, Delta};

use super::{quirks::events, turns::last_chunk};
use crate::{echo, provider};

const A: &str = r#"{"s":"a"}"#;
const MORE: &str = r#"{"s":"a","n":1}"#;

fn bound(name: &str) -> Bound {
    let tools =
        ["f", "list", "list_parts", "parts"].map(|name| echo(name, json!({"type": "object"})));
    provider(name)
        .bind(&ToolSet::from_tools(tools).unwrap())
        .unwrap()
}

fn read(name: &str, events: &[Value]) -> Result<(Value, Vec<Delta>), String> {
    let mut stream = bound(name).stream();
    let mut deltas = Vec::new();
    for event in events {
        deltas.extend(stream.push(event).map_err(|error| error.to_string())?);
    }
    Ok((stream.finish().map_err(|error| error.to_string())?, deltas))
}

/// The calls that would run, as `[name, arguments]`.
fn runnable(name: &str, reply: &Value) -> Value {
    let calls = bound(name).calls(reply).unwrap();
    calls
        .iter()
        .filter_map(|call| Some(json!([call.tool(), call.arguments().ok()?])))
        .collect()
}

fn runs(name: &str, events: &[Value]) -> Value {
    runnable(name, &read(name, events).unwrap().0)
}

#[track_caller]
fn is_one_call(pieces: Value, name: &str, arguments: &str) {
    let (reply, deltas) = read("openai-chat", &events(&pieces)).unwrap();
    let parsed: Value = serde_json::from_str(arguments).unwrap();
    assert_eq!(
        runnable("openai-chat", &reply),
        json!([[name, parsed]]),
        "{pieces}"
    );
    assert_eq!(
        reply["choices"][0]["message"]["tool_calls"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let shown = super::Shown::from(&deltas).calls;
    assert_eq!(
        shown
            .iter()
            .map(|(tool, _)| tool.as_str())
            .collect::<Vec<_>>(),
        [name],
        "{pieces}"
    );
}

#[test]
fn a_placeholder_before_or_after_the_arguments_is_no_call() {
    for (id, name) in [
        (json!("1"), json!("f")),
        (json!(null), json!("f")),
        (json!("1"), json!(null)),
        (json!(null), json!(null)),
    ] {
        for placeholder in [json!("{}"), json!({}), json!("{ }")] {
            is_one_call(
                json!([[0, "1", "f", placeholder], [0, id, name, A]]),
                "f",
                A,
            );
            is_one_call(
                json!([
                    [0, "1", "f", placeholder],
                    [0, id, name, placeholder],
                    [0, id, name, "{\"s\":"],
                    [0, id, name, "\"a\"}"]
                ]),
                "f",
                A,
            );
            is_one_call(
                json!([[0, "1", "f", A], [0, id, name, placeholder]]),
                "f",
                A,
            );
        }
    }
    is_one_call(json!([[0, "1", "f", format!("{{}}{A}")]]), "f", A);
    is_one_call(json!([[0, "1", "f", "null"], [0, null, null, A]]), "f", A);
    is_one_call(json!([[0, "1", "f", "{}"]]), "f", "{}");
}

#[test]
fn snapshots_are_one_call_wherever_they_are_cut() {
    let text = r#"{"s":"a}\"{","o":{"s":[1]}}"#;
    for step in 1..text.len() {
        for name in [json!("f"), json!(null)] {
            let ends = (step..text.len()).step_by(step).chain([text.len(); 2]);
            let snapshots = ends.map(|end| json!([0, "1", name, &text[..end]]));
            is_one_call(
                [json!([0, "1", "f", ""])]
                    .into_iter()
                    .chain(snapshots)
                    .collect(),
                "f",
                text,
            );
        }
    }
    is_one_call(json!([[0, "1", "f", A], [0, null, null, MORE]]), "f", MORE);
}

#[test]
fn a_delta_that_only_looks_like_a_snapshot_is_a_delta() {
    let nested = r#"{"s":{"s":"a"}}"#;
    is_one_call(
        json!([
            [0, "1", "f", "{\"s\":"],
            [0, null, null, A],
            [0, null, null, "}"]
        ]),
        "f",
        nested,
    );
    is_one_call(
        json!([
            [0, "1", "f", "{\"s\":"],
            [0, null, null, "{\"s\":"],
            [0, null, null, "\"a\"}}"]
        ]),
        "f",
        nested,
    );
}

#[test]
fn a_name_in_pieces_is_joined() {
    for id in [json!(null), json!("1")] {
        for pieces in [
            &["list", "_parts"][..],
            &["li", "st", "_", "parts"],
            &["list", "list_parts"],
        ] {
            let named = pieces.iter().enumerate().map(|(n, piece)| {
                json!([0, if n == 0 { json!("1") } else { id.clone() }, piece, ""])
            });
            is_one_call(
                named.chain([json!([0, id, null, A])]).collect(),
                "list_parts",
                A,
            );
        }
    }
    is_one_call(
        json!([[0, "1", "list", ""], [0, "2", "_parts", A]]),
        "list_parts",
        A,
    );
    is_one_call(json!([[0, "1", "list", "{}"]]), "list", "{}");
    let misspelt = json!([[0, "1", "list", ""], [0, null, "_prats", A]]);
    assert_eq!(runs("openai-chat", &events(&misspelt)), json!([]));
    let two = json!([[0, "1", "list", ""], [0, "2", "list_parts", A]]);
    assert_eq!(
        runs("openai-chat", &events(&two)),
        json!([["list", {}], ["list_parts", {"s": "a"}]])
    );
}

#[test]
fn where_two_readings_remain_nothing_runs() {
    for pieces in [
        json!([[0, null, "f", "{}"], [0, null, "f", A]]),
        json!([[0, null, "f", A], [0, null, "f", "{}"]]),
        json!([[0, "1", "f", "{}"], [1, "1", "f", A]]),
        json!([[0, "1", "f", A], [0, "1", "f", MORE]]),
        json!([[0, null, "list", ""], [0, null, "list_parts", A]]),
    ] {
        let error = read("openai-chat", &events(&pieces)).unwrap_err();
        assert!(error.contains("two ways"), "{pieces}: {error}");
    }
}

#[test]
fn an_unknown_reason_runs_only_the_calls_that_have_arguments() {
    for reasons in [&["timeout"][..], &["timeout", "stop"], &["stop", "timeout"]] {
        let mut events = events(&json!([[0, "1", "f", A], [1, "2", "f", ""]]));
        events.pop();
        events.extend(reasons.iter().map(|reason| last_chunk(reason)));
        assert_eq!(runs("openai-chat", &events), json!([["f", {"s": "a"}]]));
    }
    let reply = json!({"role": "assistant", "stop_reason": "timeout", "content": [
        {"type": "tool_use", "id": "1", "name": "f", "input": {}},
    ]});
    assert_eq!(runnable("anthropic", &reply), json!([]));
}

#[test]
fn a_finished_call_outlives_a_last_event_that_lacks_it() {
    let call = |id: &str, arguments: &str| json!({"type": "function_call", "call_id": id, "id": id, "name": "f", "arguments": arguments});
    let both = json!([["f", {"s": "a"}], ["f", {"s": "a", "n": 1}]]);
    let responses = |listed: &Value| {
        vec![
            json!({"type": "response.output_item.done", "output_index": 0, "item": call("1", A)}),
            json!({"type": "response.output_item.done", "output_index": 1, "item": call("2", MORE)}),
            json!({"type": "response.completed", "response": {"output": listed}}),
        ]
    };
    let interactions = |listed: &Value| {
        vec![
            json!({"event_type": "step.start", "index": 0, "step": {"type": "function_call", "id": "1", "name": "f", "arguments": {"s": "a"}}}),
            json!({"event_type": "step.start", "index": 1, "step": {"type": "function_call", "id": "2", "name": "f", "arguments": {"s": "a", "n": 1}}}),
            json!({"event_type": "interaction.completed", "interaction": {"status": "completed", "steps": listed}}),
        ]
    };
    for listed in [
        json!([{"type": "message", "content": []}]),
        json!([call("2", MORE)]),
        json!([call("1", "{}")]),
        json!([call("other", A), call("another", MORE)]),
    ] {
        assert_eq!(
            runs("openai-responses", &responses(&listed)),
            both,
            "{listed}"
        );
        assert_eq!(
            runs("gemini-interactions", &interactions(&listed)),
            both,
            "{listed}"
        );
    }
    let error = read(
        "openai-responses",
        &responses(&json!([call("1", r#"{"s":"b"}"#)])),
    );
    assert!(error.unwrap_err().contains("two ways"));
}

#[test]
fn the_hops_of_a_continued_interaction_are_one_reply() {
    let created = json!({"event_type": "interaction.created", "interaction": {"id": "i", "status": "in_progress"}});
    let start = |id| json!({"event_type": "step.start", "index": 0, "step": {"type": "function_call", "id": id, "name": "f"}});
    let delta = |text| json!({"event_type": "step.delta", "index": 0, "delta": {"type": "arguments_delta", "arguments": text}});
    let end = |status| json!({"event_type": "interaction.completed", "interaction": {"status": status, "usage": {"total_tokens": 5}}});
    let first = [
        created.clone(),
        start("1"),
        delta("{\"s\":"),
        end("requires_continuation"),
        created.clone(),
    ];
    for rest in [
        vec![delta("\"a\"}")],
        vec![start("1"), delta("\"a\"}")],
        vec![start("1"), delta(A)],
    ] {
        let events = [
            &first[..],
            &rest,
            &[start("2"), delta(MORE), end("completed")],
        ]
        .concat();
        let (reply, _) = read("gemini-interactions", &events).unwrap();
        assert_eq!(
            runnable("gemini-interactions", &reply),
            json!([["f", {"s": "a"}], ["f", {"s": "a", "n": 1}]])
        );
        assert_eq!(reply["usage"]["total_tokens"], 10);
    }
    assert!(
        read("gemini-interactions", &first)
            .unwrap_err()
            .contains("broke off")
    );
    let retried = [
        created.clone(),
        start("1"),
        delta(A),
        end("completed"),
        created,
    ];
    assert!(
        read("gemini-interactions", &retried)
            .unwrap_err()
            .contains("second reply")
    );
}

#[test]
fn what_a_model_wrote_before_it_declined_neither_runs_nor_goes_back() {
    let call = |id: &str| json!({"type": "tool_use", "id": id, "name": "f", "input": {"s": id}});
    let (text, fallback) = (
        json!({"type": "text", "text": "Sure"}),
        json!({"type": "fallback"}),
    );
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "s"});
    let search = |id: &str| json!({"type": "server_tool_use", "id": id});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "a"});
    let reply = json!({"role": "assistant", "stop_reason": "tool_use", "content": [
        thinking, text, search("a"), found, call("1"), fallback, search("b"), call("2"), fallback, thinking, call("3"),
    ]});
    assert_eq!(runnable("anthropic", &reply), json!([["f", {"s": "3"}]]));
    assert_eq!(
        bound("anthropic").replay(&reply).unwrap()[0]["content"],
        json!([
            text,
            search("a"),
            found,
            fallback,
            fallback,
            thinking,
            call("3")
        ])
    );
}
