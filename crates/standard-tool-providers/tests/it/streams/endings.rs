//! A stream that did not end well runs nothing, and a call that did not end well doesn't run.

use serde_json::{Value, json};
use standard_tool_providers::Provider;

use super::{
    bound, calls, fed, lines, read, sse,
    turns::{ARGUMENTS, chunk, gemini_part, last_chunk, turn},
};

fn names() -> impl Iterator<Item = &'static str> {
    Provider::all().map(|provider| provider.name())
}

#[test]
fn a_stream_that_stops_early_gives_no_reply() {
    for name in names() {
        let (bound, events) = (bound(name), turn(name, "f", &ARGUMENTS).events);
        for body in [sse(&events), lines(&events)] {
            let end = body.trim_end().len();
            for length in (0..end).step_by(37).chain(end - 40..end) {
                let read = fed(&bound, &body.as_bytes()[..length], || usize::MAX);
                assert!(read.is_err(), "{name}, {length} bytes");
            }
        }
        let error = read(name, &events[..events.len() - 1]).unwrap_err();
        assert!(error.contains("stream broke off before"), "{error}");
        let error = fed(
            &bound,
            format!("{}data: {{\"us", sse(&events)).as_bytes(),
            || 9,
        )
        .unwrap_err();
        assert!(error.contains("broke off within an event"), "{error}");
    }
}

#[test]
fn an_error_anywhere_spoils_the_stream() {
    let own = [
        (
            "anthropic",
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
        ),
        (
            "openai-responses",
            json!({"type": "error", "code": "server_error", "message": "Busy"}),
        ),
        (
            "openai-responses",
            json!({"type": "response.failed", "response": {"error": {"message": "Busy"}}}),
        ),
        ("openai-chat", json!({"object": "error", "message": "Busy"})),
        (
            "openai-chat",
            json!({"choices": [{"finish_reason": "error", "error": {"message": "Busy"}}]}),
        ),
        (
            "openai-chat",
            json!({"choices": [], "x_groq": {"error": "Busy"}}),
        ),
        (
            "gemini-interactions",
            json!({"event_type": "error", "error": {"code": "x", "message": "Busy"}}),
        ),
        (
            "bedrock",
            json!({"throttlingException": {"message": "Busy"}}),
        ),
        ("ollama", json!({"error": "Busy"})),
        ("bedrock", json!({"message": "Busy"})),
        ("openai-chat", json!({"detail": "Busy"})),
    ];
    let common = names().map(|name| (name, json!({"error": {"code": 503, "message": "Busy"}})));
    for (name, error) in common.chain(own) {
        let events = turn(name, "f", &ARGUMENTS).events;
        for position in 0..=events.len() {
            let mut events = events.clone();
            events.insert(position, error.clone());
            let message = read(name, &events).unwrap_err();
            assert!(
                message.starts_with(&format!("{name} reported an error: ")),
                "{message}"
            );
            assert!(message.ends_with("Busy"), "{message}");
        }
    }
}

#[test]
fn a_bare_error_among_server_sent_events_is_reported() {
    let events = sse(&turn("gemini", "f", &ARGUMENTS).events);
    let body = format!("{events}{:#}\n", json!({"error": {"message": "Busy"}}));
    for length in [1, usize::MAX] {
        let error = fed(&bound("gemini"), body.as_bytes(), || length).unwrap_err();
        assert_eq!(error, "gemini reported an error: Busy");
    }
}

#[test]
fn a_body_that_is_no_stream_says_what_it_is() {
    let cases = [
        ("", "stream is empty"),
        (
            "{\n  \"error\": {\n    \"message\": \"Bad key\"\n  }\n}\n",
            "reported an error: Bad key",
        ),
        (
            "[{\"error\": {\"message\": \"Bad key\"}}]",
            "reported an error: Bad key",
        ),
        (
            "event: error\ndata: Timed out\n\n",
            "reported an error: Timed out",
        ),
        ("{\"message\": \"Denied\"}", "Denied"),
        ("<html>\u{1b}502</html>", r#"begins with "<html>\u{1b}502"#),
        (
            "data: {}\n\ndata: hello\n\n",
            "at event 2, it is not a JSON object",
        ),
        (
            "{}\n{\"a\" 1}\n",
            "at event 2, it is not JSON: expected `:`",
        ),
    ];
    for name in names() {
        for (body, expected) in cases {
            let error = fed(&bound(name), body.as_bytes(), || 7).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
        let other = if name == "anthropic" {
            "gemini"
        } else {
            "anthropic"
        };
        let error = read(name, &turn(other, "f", &ARGUMENTS).events).unwrap_err();
        assert!(error.contains("holds nothing of a reply"), "{error}");
    }
}

#[test]
fn arguments_that_are_cut_or_invalid_never_run() {
    for name in names() {
        for text in [
            "{",
            r#"{"s":"a"#,
            r#"{"s":"a""#,
            r#"{"s":"a"}}"#,
            r#"{"s":"b"}{"s":"a"}"#,
            "[",
            "nul",
        ] {
            let events = turn(name, "f", &[text]).events;
            assert_eq!(calls(name, &events), json!([["f", null]]), "{name}: {text}");
        }
    }
}

#[test]
fn no_arguments_are_an_empty_object_only_in_a_call_that_was_closed() {
    for name in [
        "anthropic",
        "bedrock",
        "gemini-interactions",
        "openai-responses",
    ] {
        let mut events = turn(name, "f", &[""]).events;
        assert_eq!(calls(name, &events), json!([["f", {}]]), "{name}");
        let closers = [
            "content_block_stop",
            "contentBlockStop",
            "step.stop",
            "output_item.done",
        ];
        events.retain(|event| !closers.iter().any(|kind| event.to_string().contains(kind)));
        assert_eq!(calls(name, &events), json!([["f", null]]), "{name}");
    }
}

#[test]
fn two_replies_in_one_stream_are_refused() {
    for name in [
        "anthropic",
        "bedrock",
        "gemini-interactions",
        "openai-responses",
        "ollama",
        "openai-chat",
    ] {
        let events = turn(name, "f", &ARGUMENTS).events;
        let error = read(name, &[&events[..], &[json!("[DONE]")], &events].concat()).unwrap_err();
        assert!(error.contains("second reply"), "{error}");
    }
}

fn chat_call(arguments: &str) -> Value {
    chunk(
        json!({"tool_calls": [{"id": arguments, "function": {"name": "f", "arguments": arguments}}]}),
    )
}

#[test]
fn done_without_a_reason_ends_a_chat_only_if_its_calls_are_whole() {
    let ended = |arguments| [chat_call(arguments), last_chunk(""), json!("[DONE]")];
    assert_eq!(calls("openai-chat", &ended("{}")), json!([["f", {}]]));
    for arguments in ["", "{"] {
        assert!(
            read("openai-chat", &ended(arguments))
                .unwrap_err()
                .contains("broke off")
        );
    }
}

#[test]
fn a_call_after_the_reason_needs_another_ending() {
    let events = [chat_call("{}"), last_chunk("tool_calls"), chat_call("{ }")];
    assert!(
        read("openai-chat", &events)
            .unwrap_err()
            .contains("broke off")
    );

    let mut events = turn("gemini", "f", &ARGUMENTS).events;
    events.push(gemini_part(json!({"functionCall": {"name": "g"}})));
    assert!(read("gemini", &events).unwrap_err().contains("broke off"));
}

#[test]
fn an_ordinary_reason_never_hides_a_grave_one() {
    for [first, second] in [["length", "stop"], ["stop", "length"]] {
        let events = [chat_call(""), last_chunk(first), last_chunk(second)];
        assert_eq!(calls("openai-chat", &events), json!([["f", null]]));
    }
    let events = [
        chat_call("{}"),
        chat_call("{ }"),
        last_chunk("length"),
        last_chunk("content_filter"),
    ];
    assert_eq!(
        calls("openai-chat", &events),
        json!([["f", null], ["f", null]])
    );
    for reasons in [["SAFETY", "STOP"], ["STOP", "SAFETY"]] {
        let events = reasons.map(|reason| json!({"candidates": [{"finishReason": reason}]}));
        let reply = read("gemini", &events).unwrap().reply;
        assert_eq!(reply, json!({"candidates": [{"finishReason": "SAFETY"}]}));
    }
}

#[test]
fn an_error_under_a_field_of_its_own_spoils_the_stream() {
    let events = sse(&turn("llama-cpp", "f", &ARGUMENTS).events);
    for tail in [
        "error: {\"code\": 500, \"message\": \"Busy\"}\n\ndata: [DONE]\n\n",
        "error: Busy",
    ] {
        for length in [1, usize::MAX] {
            let body = format!("{events}{tail}");
            let error = fed(&bound("llama-cpp"), body.as_bytes(), || length).unwrap_err();
            assert!(error.ends_with("reported an error: Busy"), "{error}");
        }
    }
}

#[test]
fn a_later_reason_does_not_hide_a_refusal() {
    let anthropic = |reason| json!({"type": "message_delta", "delta": {"stop_reason": reason}});
    let bedrock = |reason| json!({"messageStop": {"stopReason": reason}});
    for (name, reasons) in [
        ("anthropic", ["refusal", "end_turn"].map(anthropic)),
        ("bedrock", ["guardrail_intervened", "end_turn"].map(bedrock)),
    ] {
        let mut events = turn(name, "f", &ARGUMENTS).events;
        events.extend(reasons);
        let calls = calls(name, &events);
        assert!(calls[0][0] == "f" && calls[0][1].is_null(), "{calls}");
    }
}
