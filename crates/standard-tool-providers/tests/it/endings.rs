//! Which calls run after each stop reason, and what the ending is.

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::Context;
use standard_tool_providers::{Ending, Provider};

use crate::{case, response, saying, stopped};

fn two_calls(provider: &str) -> Value {
    response(provider, &[("t", json!({})), ("t", json!({}))])
}

/// Which calls run, even with arguments that a person has approved, and the ending.
fn verdict(provider: &str, reply: &Value) -> (Vec<bool>, Ending) {
    let bound = case(provider, json!({})).0;
    let mut ran = Vec::new();
    for call in bound.calls(reply).unwrap() {
        let is_good = call.arguments().is_ok();
        let outcome = block_on(call.with_arguments(json!({})).run(Context::new()));
        assert_eq!(outcome.result().is_ok(), is_good, "{reply}");
        ran.push(is_good);
    }
    (ran, bound.ending(reply).unwrap())
}

/// Each provider with each of its reasons.
fn each<'a>(table: &'a [(&str, &str)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    table
        .iter()
        .flat_map(|(provider, reasons)| reasons.split(' ').map(|reason| (*provider, reason)))
}

const REFUSED: [(&str, &str); 4] = [
    ("openai-chat", "content_filter sensitive refusal SAFETY"),
    ("anthropic", "refusal"),
    (
        "gemini",
        "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII MODEL_ARMOR safety",
    ),
    ("bedrock", "guardrail_intervened content_filtered"),
];

const FAILED: [(&str, &str); 6] = [
    ("openai-responses", "failed cancelled"),
    ("openai-chat", "error abort malformed_function_call"),
    ("anthropic", "schema_enforcement_failed"),
    (
        "gemini-openapi",
        "MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS \
         MISSING_THOUGHT_SIGNATURE OTHER",
    ),
    ("gemini-interactions", "failed cancelled"),
    ("bedrock", "malformed_model_output malformed_tool_use"),
];

#[test]
fn no_call_of_a_disowned_turn_runs_and_each_is_told_why() {
    for (provider, reason) in each(&REFUSED).chain(each(&FAILED)) {
        let reply = stopped(provider, two_calls(provider), reason);
        let (ran, ending) = verdict(provider, &reply);
        assert_eq!(ran, [false, false], "{reply}");
        assert!(matches!(ending, Ending::Refused { .. }), "{reply}");
        assert_eq!(ending.reason(), reason);
        let results = block_on(case(provider, json!({})).0.answer(&reply, Context::new()));
        let results = json!(results.unwrap()).to_string();
        assert_eq!(results.matches(&format!("({reason})")).count(), 2);
    }
}

#[test]
fn a_failure_without_a_call_is_an_error_and_a_refusal_is_an_ending() {
    for (provider, reason) in each(&FAILED) {
        let bound = case(provider, json!({})).0;
        let reply = stopped(provider, saying(provider, "so"), reason);
        let error = bound.calls(&reply).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert!(bound.ending(&reply).is_err() && bound.replay(&reply).is_err());
    }
    for (provider, reason) in each(&REFUSED) {
        let reply = stopped(provider, saying(provider, "so"), reason);
        assert!(matches!(
            verdict(provider, &reply).1,
            Ending::Refused { .. }
        ));
    }
}

#[test]
fn only_the_call_that_was_cut_is_held_back() {
    let cut = [
        ("openai-responses", "incomplete"),
        ("openai-chat", "length model_length max_tokens"),
        ("anthropic", "max_tokens server_timeout"),
        ("gemini", "MAX_TOKENS CONTINUATION"),
        (
            "gemini-interactions",
            "incomplete budget_exceeded requires_continuation",
        ),
        ("bedrock", "max_tokens"),
        ("ollama", "length"),
    ];
    for (provider, reason) in each(&cut) {
        let (ran, ending) = verdict(provider, &stopped(provider, two_calls(provider), reason));
        assert_eq!(ran, [true, false], "{provider} {reason}");
        assert!(matches!(ending, Ending::Cut { .. }));
        let words = stopped(provider, saying(provider, "so"), reason);
        assert!(matches!(verdict(provider, &words).1, Ending::Cut { .. }));
    }

    let mut cut_later = stopped("anthropic", two_calls("anthropic"), "max_tokens");
    let blocks = cut_later["content"].as_array_mut().unwrap();
    blocks.push(json!({"type": "text", "text": "And"}));
    assert_eq!(verdict("anthropic", &cut_later).0, [true, true]);
    let mut moved = stopped("anthropic", two_calls("anthropic"), "max_tokens");
    moved["incomplete_content"] = json!([{"type": "tool_use", "name": "t"}]);
    assert_eq!(verdict("anthropic", &moved).0, [true, true]);
}

#[test]
fn nothing_runs_when_the_context_window_is_full_or_the_turn_is_still_being_written() {
    for provider in ["anthropic", "bedrock"] {
        let reason = "model_context_window_exceeded";
        let (ran, ending) = verdict(provider, &stopped(provider, two_calls(provider), reason));
        assert!(ran == [false, false] && matches!(ending, Ending::Cut { .. }));
    }
    for provider in ["openai-responses", "gemini-interactions"] {
        let reply = stopped(provider, two_calls(provider), "in_progress");
        let (ran, ending) = verdict(provider, &reply);
        assert!(ran == [false, false] && matches!(ending, Ending::Continue { .. }));
    }
}

#[test]
fn an_unknown_reason_or_none_lets_whole_calls_run() {
    for provider in Provider::all().map(|provider| provider.name()) {
        for reason in [
            json!(null),
            json!(""),
            json!("stop"),
            json!("eos"),
            json!(1),
        ] {
            let reply = stopped(provider, two_calls(provider), reason.clone());
            let (ran, ending) = verdict(provider, &reply);
            assert!(ran == [true, true] && matches!(ending, Ending::Calls { .. }));
            let words = stopped(provider, saying(provider, "so"), reason);
            assert!(matches!(
                verdict(provider, &words).1,
                Ending::Finished { .. }
            ));
        }
    }
    let mut line = saying("ollama", "so");
    (line["done"], line["error"]) = (false.into(), "".into());
    assert!(matches!(
        verdict("ollama", &line).1,
        Ending::Continue { .. }
    ));
    let paused = stopped("anthropic", saying("anthropic", "so"), "pause_turn");
    assert_eq!(
        verdict("anthropic", &paused).1.to_string(),
        "the turn is not over (pause_turn)"
    );
}

#[test]
fn a_chat_server_may_say_it_in_another_field() {
    let with = |pointer: &str, key: &str, value: Value| {
        let mut reply = stopped("openai-chat", two_calls("openai-chat"), "tool_calls");
        reply.pointer_mut(pointer).unwrap()[key] = value;
        let (ran, ending) = verdict("openai-chat", &reply);
        assert_eq!((&ran, &ending), (&verdict("ollama", &reply).0, &ending));
        (ran.iter().filter(|ran| **ran).count(), ending.to_string())
    };
    let native = |reason: &str| with("/choices/0", "native_finish_reason", reason.into());
    assert_eq!(
        native("max_output_tokens"),
        (1, "the turn was cut short (max_output_tokens)".to_owned())
    );
    assert_eq!(native("length").0, 1);
    assert_eq!(native("MALFORMED_FUNCTION_CALL").0, 0);
    assert_eq!(native("STOP").0, 2);
    let detailed = json!("content_filter: RECITATION");
    assert_eq!(with("/choices/0", "finish_reason", detailed).0, 0);
    assert_eq!(with("/choices/0", "error", json!({"message": "down"})).0, 0);
    assert_eq!(
        with("/choices/0/message", "refusal", json!("I won't.")),
        (0, "the turn was refused (refusal): I won't.".to_owned())
    );
    assert_eq!(with("/choices/0/message", "refusal", json!("")).0, 2);
}

#[test]
fn responses_tells_it_by_item_and_in_the_details() {
    let verdict = |reason: &str, status: &str, arguments: &str| {
        let mut reply = stopped(
            "openai-responses",
            two_calls("openai-responses"),
            "incomplete",
        );
        reply["incomplete_details"] = json!({"reason": reason});
        reply["output"][2]["status"] = status.into();
        reply["output"][2]["arguments"] = arguments.into();
        let (ran, ending) = verdict("openai-responses", &reply);
        assert_eq!(ending.reason(), reason);
        ran
    };
    assert_eq!(verdict("steered", "completed", "{}"), [true, true]);
    assert_eq!(verdict("max_output_tokens", "completed", ""), [true, false]);
    assert_eq!(verdict("new_reason", "in_progress", "{}"), [true, false]);
    assert_eq!(verdict("content_filter", "completed", "{}"), [false, false]);

    let mut reply = two_calls("openai-responses");
    reply["output"][0] =
        json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    assert_eq!(self::verdict("openai-responses", &reply).0, [false, false]);
}

#[test]
fn googles_python_dumps_read_the_same() {
    let part = json!({"text": null, "function_call": {"id": null, "name": "t", "args": {}}});
    let mut dump = json!({
        "prompt_feedback": {"block_reason": null},
        "candidates": [{"content": {"parts": [part]}, "finish_reason": "STOP"}],
    });
    assert_eq!(verdict("gemini", &dump).0, [true]);
    for reason in [
        json!("SAFETY"),
        json!("FinishReason.SAFETY"),
        json!(3),
        json!(10),
    ] {
        dump["candidates"][0]["finish_reason"] = reason;
        assert_eq!(verdict("gemini", &dump).0, [false]);
    }

    let bound = case("gemini", json!({})).0;
    for blocked in [
        json!({"candidates": null, "prompt_feedback": {"block_reason": "JAILBREAK"}}),
        json!({"promptFeedback": {"blockReason": "JAILBREAK"}}),
    ] {
        let error = bound.calls(&blocked).unwrap_err().to_string();
        assert!(error.contains("the prompt was blocked (JAILBREAK)"));
        assert!(matches!(bound.ending(&blocked), Ok(Ending::Refused { .. })));
    }
}
