use std::{
    sync::{Arc, Mutex},
    task::Poll,
};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, RawSchema, StandardTool, tool,
    tool_set,
};
use standard_tool_providers::{Anthropic, Provider};

use crate::{case, object, provider, response};

type Log = Arc<Mutex<Vec<u8>>>;

/// Finishes after this many polls.
#[tool]
async fn wait(polls: u8, #[context] log: &Log) -> u8 {
    let mut left = polls;
    std::future::poll_fn(|task| {
        task.waker().wake_by_ref();
        left.checked_sub(1).map_or(Poll::Ready(()), |less| {
            left = less;
            Poll::Pending
        })
    })
    .await;
    log.lock().unwrap().push(polls);
    polls
}

#[test]
fn calls_run_concurrently_and_a_bad_one_spoils_only_itself() {
    for provider in Provider::all() {
        let log = Log::default();
        let bound = provider.bind(&tool_set![wait_tool()].unwrap()).unwrap();
        let calls = [
            ("wait", json!({"polls": 9})),
            ("wiat", json!({})),
            ("wait", json!({"polls": -1})),
            ("wait", json!({"polls": 2})),
        ];
        let items = block_on(bound.answer(
            &response(provider.name(), &calls),
            Context::new().with(log.clone()),
        ));
        let text = json!(items.unwrap()).to_string();
        assert_eq!(*log.lock().unwrap(), [2, 9]);
        assert!(
            ["c0", "c1", "c2", "c3"]
                .map(|id| text.find(id).unwrap())
                .is_sorted(),
            "{text}"
        );
        assert!(
            text.contains("did you mean `wait`?") && text.contains("polls: must be at least 0"),
            "{text}"
        );
    }
}

#[test]
fn a_caller_can_deny_and_can_run_one_at_a_time() {
    let log = Log::default();
    let bound = Anthropic::new()
        .bind(&tool_set![wait_tool()].unwrap())
        .unwrap();
    let reply = response(
        "anthropic",
        &[1, 2, 9].map(|polls| ("wait", json!({"polls": polls}))),
    );
    let outcomes = bound.calls(&reply).unwrap().into_iter().rev().map(|call| {
        match call.arguments().unwrap()["polls"].as_u64() {
            Some(2) => call.deny("too slow"),
            _ => block_on(call.run(Context::new().with(log.clone()))),
        }
    });
    let results = bound.results(outcomes).remove(0);
    assert_eq!(*log.lock().unwrap(), [9, 1]);
    let denied = json!({"type": "tool_result", "tool_use_id": "c1", "content": "the call was denied: too slow", "is_error": true});
    assert_eq!(
        (&results["content"][0]["content"], &results["content"][1]),
        (&json!("1"), &denied)
    );
}

#[test]
fn blank_arguments_are_empty_and_malformed_ones_are_an_error() {
    let bound = case("openai-chat", json!({"type": "object"})).0;
    for text in ["", " ", "null"] {
        assert_eq!(
            bound
                .call(Some("1"), "t", Json::from_text(text))
                .arguments()
                .unwrap(),
            &json!({})
        );
    }
    assert_eq!(
        bound
            .call(Some("1"), "t", Json::from_text("{\"a\":"))
            .arguments()
            .unwrap_err()
            .kind(),
        ErrorKind::InvalidInput
    );
    let bare = json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": "t"}}]}}]});
    let items = block_on(case("gemini", json!({})).0.answer(&bare, Context::new())).unwrap();
    assert_eq!(
        items[0]["parts"],
        json!([{"functionResponse": {"name": "t", "response": {"output": {}}}}])
    );
}

#[test]
fn another_providers_response_is_an_error_and_no_call_is_none() {
    let family = |name| match name {
        "gemini-openapi" => "gemini",
        name => crate::wire(name),
    };
    for reader in Provider::all().map(|provider| provider.name()) {
        let bound = case(reader, json!({})).0;
        for writer in Provider::all().map(|provider| provider.name()) {
            let is_own = family(reader) == family(writer)
                || (reader, family(writer)) == ("ollama", "openai-chat");
            assert_eq!(
                bound
                    .calls(&response(writer, &[("t", json!({}))]))
                    .map(|calls| calls.len())
                    .ok(),
                is_own.then_some(1),
                "{reader} {writer}"
            );
        }
        assert_eq!(
            block_on(bound.answer(&response(reader, &[]), Context::new())),
            Ok(vec![])
        );
        for other in [
            json!({}),
            json!([]),
            json!(null),
            json!("text"),
            json!({"choices": [{"delta": {}}]}),
        ] {
            assert!(bound.calls(&other).is_err(), "{reader} {other}");
        }
        assert!(
            bound
                .calls(&json!({"error": {"message": "over quota"}}))
                .unwrap_err()
                .to_string()
                .ends_with("over quota")
        );
    }
}

#[test]
fn no_more_calls_run_at_once_than_the_limit() {
    /// How many calls are running, and the most that ever were.
    #[derive(Clone, Default)]
    struct Gauge(Arc<Mutex<(usize, usize)>>);

    /// Runs for a few polls.
    #[tool]
    async fn busy(#[context] gauge: &Gauge) {
        let now = gauge.0.lock().unwrap().0 + 1;
        let most = gauge.0.lock().unwrap().1.max(now);
        *gauge.0.lock().unwrap() = (now, most);
        wait(3, &Log::default()).await;
        gauge.0.lock().unwrap().0 -= 1;
    }

    let reply = response("anthropic", &vec![("busy", json!({})); 100]);
    let claude = Anthropic::new();
    let limits = [
        (claude.clone(), 32),
        (claude.clone().concurrency(0), 1),
        (claude.concurrency(usize::MAX), 100),
    ];
    for (claude, most) in limits {
        let gauge = Gauge::default();
        let bound = claude.bind(&tool_set![busy_tool()].unwrap()).unwrap();
        let answer = bound.answer(&reply, Context::new().with(gauge.clone()));
        let items = block_on(is_send(answer)).unwrap();
        assert_eq!(items[0]["content"][99]["tool_use_id"], "c99");
        assert_eq!(*gauge.0.lock().unwrap(), (0, most));
    }
}

fn is_send<T: Send>(value: T) -> T {
    value
}

#[test]
fn edited_arguments_are_validated_and_never_decoded() {
    let tags = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let bound = case("openai-chat:strict", object(json!({"tags": tags}))).0;
    let edited = |arguments: Value| {
        let call = bound.call(Some("1"), "t", json!({"tags": 1}).into());
        let outcome = block_on(call.with_arguments(arguments).run(Context::new()));
        let result = outcome.result().map(Output::to_value);
        result.map_err(ToString::to_string)
    };
    assert_eq!(
        edited(json!({"tags": {"a": 1}})),
        Ok(json!({"tags": {"a": 1}}))
    );
    let as_the_model_sends = edited(json!({"tags": [{"key": "a", "value": 1}]}));
    assert!(as_the_model_sends.unwrap_err().contains("tags: "));
    let to_be_repaired = edited(json!({"tags": {"a": "1"}}));
    assert!(to_be_repaired.unwrap_err().contains("tags.a: "));
}

#[test]
fn a_result_repeats_the_caller_and_the_toolset() {
    let answer = |name: &str, reply: &Value| {
        block_on(case(name, json!({})).0.answer(reply, Context::new())).unwrap()
    };
    let mut reply = response("openai-responses", &[("t", json!({})), ("t", json!({}))]);
    let caller = json!({"type": "program", "caller_id": "p"});
    reply["output"][1]["caller"] = caller.clone();
    reply["output"][1]["namespace"] = "tools".into();
    reply["output"][2]["caller"] = Value::Null;
    assert_eq!(
        answer("openai-responses", &reply),
        [
            json!({"type": "function_call_output", "call_id": "c0", "output": "{}", "caller": caller}),
            json!({"type": "function_call_output", "call_id": "c1", "output": "{}"}),
        ]
    );
    let replay = case("openai-responses", json!({})).0.replay(&reply);
    assert_eq!(replay.unwrap()[1]["namespace"], "tools");

    // Anthropic's results have no `caller`.
    let mut reply = response("anthropic", &[("t", json!({}))]);
    reply["content"][1]["toolset_name"] = "browser".into();
    reply["content"][1]["caller"] = json!({"type": "direct"});
    assert_eq!(
        answer("anthropic", &reply)[0]["content"][0],
        json!({"type": "tool_result", "tool_use_id": "c0", "content": "{}", "toolset_name": "browser"})
    );
}

#[test]
fn a_hand_written_tool_that_checks_nothing_gets_valid_arguments_only() {
    struct Trusting(Definition);
    impl StandardTool for Trusting {
        fn definition(&self) -> &Definition {
            &self.0
        }
        fn execute(&self, input: Json, _: Context) -> BoxFuture<'_, Result<Output, Error>> {
            Box::pin(async { Ok(Output::new(input)) })
        }
    }
    let schema = RawSchema::new(object(json!({"n": {"maximum": 1}}))).unwrap();
    let bound = provider("gemini")
        .bind(&tool_set![Trusting(Definition::new("t", "").with_input_schema(schema))].unwrap())
        .unwrap();
    let run = |sent: Value| {
        block_on(bound.call(None, "t", sent.into()).run(Context::new()))
            .result()
            .is_ok()
    };
    assert!(run(json!({"n": 1})) && !run(json!({"n": 2})));
}
