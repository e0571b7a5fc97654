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
    let family = |name: &str| {
        if name == "gemini-openapi" {
            "gemini".to_owned()
        } else {
            name.to_owned()
        }
    };
    for reader in Provider::all().map(|provider| provider.name()) {
        let bound = case(reader, json!({})).0;
        for writer in Provider::all().map(|provider| provider.name()) {
            let is_own =
                family(reader) == family(writer) || (reader, writer) == ("ollama", "openai-chat");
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
fn a_call_that_the_model_did_not_finish_is_not_run() {
    let mut reply = response("anthropic", &[("t", json!({})), ("t", json!({}))]);
    reply["stop_reason"] = "max_tokens".into();
    let calls = case("anthropic", json!({})).0.calls(&reply).unwrap();
    assert_eq!(
        calls
            .iter()
            .map(|call| call.arguments().is_ok())
            .collect::<Vec<_>>(),
        [true, false]
    );
    let malformed = json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]});
    assert!(case("gemini", json!({})).0.calls(&malformed).is_err());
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
