//! `defer`, with the provider's search and with ours.

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, ToolSet};
use standard_tool_providers::{BindErrorKind, Bound, Choice, Ending, Provider};

use crate::{echo, object, provider, response};

const ABLE: [&str; 3] = ["anthropic", "openai-responses", "gemini-interactions"];

fn tools() -> ToolSet {
    let votes = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let tools = [
        echo("tally/votes", object(json!({"votes": votes}))),
        echo("ping", object(json!({}))),
        echo("refund", object(json!({}))),
    ];
    ToolSet::from_tools(tools).unwrap()
}

fn deferring(target: &str) -> Provider {
    provider(target).defer(|tool| tool.name() != "ping")
}

fn local(target: &str) -> Bound {
    deferring(target).local_search(true).bind(&tools()).unwrap()
}

fn column(bound: &Bound, key: &str) -> Value {
    let all = bound.declarations().as_array().unwrap();
    all.iter().map(|tool| tool[key].clone()).collect()
}

fn searching(target: &str, arguments: Value) -> Value {
    match target {
        "openai-responses" => json!({"status": "completed", "output": [{
            "type": "tool_search_call", "id": "ts", "call_id": "c0", "execution": "client",
            "status": "completed", "arguments": arguments,
        }]}),
        _ => response(target, &[("search_tools", arguments)]),
    }
}

fn answer(bound: &Bound, reply: &Value) -> Value {
    block_on(bound.answer(reply, Context::new()))
        .unwrap()
        .into()
}

#[test]
fn a_deferred_tool_only_gains_the_flag_and_the_hosted_search_comes_last() {
    let searches = [
        json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
        json!({"type": "tool_search"}),
        json!({"type": "tool_search"}),
    ];
    for (target, search) in ABLE.into_iter().zip(searches) {
        let plain = provider(target).strict(true).bind(&tools()).unwrap();
        let mut expected = plain.declarations().as_array().unwrap().clone();
        expected[0]["defer_loading"] = true.into();
        expected[2]["defer_loading"] = true.into();
        expected.push(search);
        let bound = deferring(target).strict(true).bind(&tools()).unwrap();
        assert_eq!(bound.declarations(), &Value::from(expected));
    }
}

#[test]
fn with_nothing_deferred_there_is_no_search() {
    for target in ABLE {
        let plain = provider(target).bind(&tools()).unwrap();
        for is_local in [false, true] {
            let none = provider(target).defer(|_| false).local_search(is_local);
            assert_eq!(
                none.bind(&tools()).unwrap().declarations(),
                plain.declarations()
            );
        }
    }
}

#[test]
fn another_api_and_fit_point_to_searchable_except() {
    for provider in Provider::all() {
        let provider = provider.defer(|_| true);
        let mut errors = vec![provider.fit(&tools()).unwrap_err()];
        if !ABLE.contains(&provider.name()) {
            errors.push(provider.bind(&tools()).unwrap_err());
        }
        for error in errors {
            assert_eq!(error.kind(), BindErrorKind::Unsupported);
            assert!(error.to_string().contains("`searchable_except`"));
        }
    }
}

#[test]
fn claude_gets_references_alone_or_text_alone() {
    let claude = local("anthropic");
    assert_eq!(
        column(&claude, "defer_loading"),
        json!([true, null, true, null])
    );
    let result =
        |arguments| answer(&claude, &searching("anthropic", arguments))[0]["content"][0].take();
    let declared = &claude.declaration("tally/votes").unwrap()["name"];
    assert_ne!(declared, "tally/votes");
    assert_eq!(
        result(json!({"query": "votes"}))["content"],
        json!([{"type": "tool_reference", "tool_name": declared}])
    );
    // A tool that is loaded already is not found.
    assert_eq!(
        result(json!({"query": "ping"}))["content"],
        "No tool matches. Try other words."
    );
    let refused = result(json!({}));
    assert!(refused["is_error"] == true && refused["content"].is_string());
}

#[test]
fn openai_is_sent_a_tool_only_when_it_is_found_and_it_is_strict_and_decoded() {
    let openai = local("openai-responses:strict");
    assert_eq!(column(&openai, "type"), json!(["function", "tool_search"]));
    assert_eq!(column(&openai, "name"), json!(["ping", null]));
    assert_eq!(openai.declaration("ping").unwrap()["name"], "ping");

    let reply = searching("openai-responses", json!({"query": "votes"}));
    assert!(matches!(openai.ending(&reply), Ok(Ending::Calls { .. })));
    assert_eq!(Value::from(openai.replay(&reply).unwrap()), reply["output"]);
    let tally = openai.declaration("tally/votes").unwrap();
    assert_eq!(tally["strict"], true);
    let output = |tools| json!([{"type": "tool_search_output", "call_id": "c0", "execution": "client", "status": "completed", "tools": tools}]);
    assert_eq!(answer(&openai, &reply), output(json!([tally])));
    let assembled = openai.call(Some("c0"), "search_tools", json!({"query": "votes"}).into());
    let results = openai.results([block_on(assembled.run(Context::new()))]);
    assert_eq!(Value::from(results), output(json!([tally])));
    for nothing in [json!({"query": "weather"}), json!({})] {
        assert_eq!(
            answer(&openai, &searching("openai-responses", nothing)),
            output(json!([]))
        );
    }

    let name = tally["name"].as_str().unwrap();
    let mut reply = response(
        "openai-responses",
        &[(name, json!({"votes": [{"key": "a", "value": 1}]}))],
    );
    reply["output"][1]["namespace"] = name.into();
    assert_eq!(answer(&openai, &reply)[0]["output"], r#"{"votes":{"a":1}}"#);
    assert_eq!(openai.replay(&reply).unwrap()[1]["namespace"], name);
}

#[test]
fn a_streamed_search_is_answered_and_a_streamed_call_keeps_its_namespace() {
    let openai = local("openai-responses");
    let search = searching("openai-responses", json!({"query": "refund"}))["output"][0].take();
    let bare =
        json!({"type": "function_call", "call_id": "c1", "name": "refund", "arguments": "{}"});
    let mut call = bare.clone();
    call["namespace"] = "refund".into();
    for last in [json!([]), json!([search, bare])] {
        let mut stream = openai.stream();
        for (index, item) in [&search, &call].into_iter().enumerate() {
            let done =
                json!({"type": "response.output_item.done", "output_index": index, "item": item});
            stream.push(&done).unwrap();
        }
        stream
            .push(&json!({"type": "response.completed", "response": {"output": last}}))
            .unwrap();
        let reply = stream.finish().unwrap();
        assert_eq!(openai.replay(&reply).unwrap()[1]["namespace"], "refund");
        assert_eq!(answer(&openai, &reply)[1]["tools"][0]["name"], "refund");
    }
}

#[test]
fn a_search_that_is_not_ours_is_left_alone() {
    let mut reply = searching("openai-responses", json!({"query": "refund"}));
    let plain = provider("openai-responses").bind(&tools()).unwrap();
    assert_eq!(answer(&plain, &reply), json!([]));
    reply["output"][0]["execution"] = "server".into();
    assert_eq!(answer(&local("openai-responses"), &reply), json!([]));
}

#[test]
fn gemini_gets_the_functions_that_were_found() {
    let gemini = local("gemini-interactions");
    let search = &gemini.declarations()[3];
    assert_eq!(
        [&search["type"], &search["execution"], &search["name"]],
        ["tool_search", "client", "search_tools"]
    );
    let plain = provider("gemini-interactions").bind(&tools()).unwrap();
    assert_eq!(
        answer(
            &gemini,
            &searching("gemini-interactions", json!({"query": "refund"}))
        ),
        json!([{
            "type": "function_result", "call_id": "c0", "name": "search_tools",
            "result": [plain.declaration("refund")],
        }])
    );
}

#[test]
fn a_ranking_of_ones_own_loads_only_deferred_tools_and_each_once() {
    let claude = local("anthropic");
    let mut calls = claude
        .calls(&searching("anthropic", json!({"query": "money"})))
        .unwrap();
    let names = json!(["gone", "refund", "ping", "refund"]);
    let results = claude.results([calls.remove(0).finish(Ok(names.into()))]);
    assert_eq!(
        results[0]["content"][0]["content"],
        json!([{"type": "tool_reference", "tool_name": "refund"}])
    );
}

#[test]
fn the_search_takes_no_tools_name() {
    let named = |name| ToolSet::from_tools([echo(name, json!({"type": "object"}))]).unwrap();
    let claude = deferring("anthropic");
    let error = claude.bind(&named("tool_search_tool_bm25")).unwrap_err();
    assert_eq!(error.kind(), BindErrorKind::Refused);

    let claude = claude
        .local_search(true)
        .bind(&named("search_tools"))
        .unwrap();
    assert_eq!(
        column(&claude, "name"),
        json!(["search_tools", "search_tools_2"])
    );
    let result = answer(
        &claude,
        &response("anthropic", &[("search_tools", json!({"a": 1}))]),
    );
    assert_eq!(result[0]["content"][0]["content"], r#"{"a":1}"#);
}

#[test]
fn what_a_provider_would_refuse_is_an_error() {
    let many = |count| {
        let tool = echo("t", json!({"type": "object"}));
        ToolSet::from_tools((0..count).map(|n| tool.renamed(format!("t{n}")))).unwrap()
    };
    for (target, most) in [("anthropic", 10_000), ("gemini-interactions", 511)] {
        assert!(deferring(target).bind(&many(most)).is_ok());
        let error = deferring(target).bind(&many(most + 1)).unwrap_err();
        assert_eq!(error.kind(), BindErrorKind::TooManyTools);
    }
    let openai = local("openai-responses");
    assert!(openai.tool_choice(Choice::tool("ping")).is_ok());
    for name in ["refund", "search_tools"] {
        let error = openai.tool_choice(Choice::subset([name])).unwrap_err();
        assert_eq!(error.kind(), BindErrorKind::Unsupported);
    }
}
