//! What only one API has.

use serde_json::{Value, json};

use super::{
    Shown, calls, read,
    turns::{ARGUMENTS, bedrock_delta, chunk, last_chunk, turn},
};

fn called() -> Value {
    json!([["f", {"s": "é}\"🦀"}]])
}

fn without(mut events: Vec<Value>, kind: &str) -> Vec<Value> {
    events.retain(|event| !event["type"].as_str().unwrap().ends_with(kind));
    events
}

#[test]
fn responses_are_read_from_whichever_events_a_server_sends() {
    let turn = turn("openai-responses", "f", &ARGUMENTS);
    let no_deltas = without(turn.events.clone(), ".delta");
    let only_done = without(no_deltas.clone(), ".added");
    let only_last = vec![json!({"type": "response.completed", "response": turn.unstreamed})];
    let no_done = without(turn.events.clone(), ".done");
    for events in [no_deltas, only_done, only_last, no_done] {
        assert_eq!(calls("openai-responses", &events), called());
        let read = read("openai-responses", &events).unwrap();
        assert_eq!(read.reply["output"][1], turn.unstreamed["output"][1]);
        assert_ne!(read.reply["output"][0]["encrypted_content"], "sea");
        let shown = Shown::from(&read.deltas);
        assert_eq!(
            (&*shown.text, &shown.calls[0].1),
            ("Voilà 🦀", &ARGUMENTS.concat())
        );
    }
}

#[test]
fn a_call_that_is_done_under_another_index_is_one_call() {
    let mut events = turn("openai-responses", "f", &ARGUMENTS).events;
    events[12]["output_index"] = 3.into();
    assert_eq!(calls("openai-responses", &events), called());
}

#[test]
fn the_first_event_may_come_twice() {
    for name in [
        "anthropic",
        "bedrock",
        "gemini-interactions",
        "openai-responses",
    ] {
        let mut events = turn(name, "f", &ARGUMENTS).events;
        events.insert(0, events[0].clone());
        assert_eq!(calls(name, &events), called(), "{name}");
    }
}

#[test]
fn responses_last_event_gets_back_what_it_left_out() {
    let mut turn = turn("openai-responses", "f", &ARGUMENTS);
    let mut last = turn.unstreamed.clone();
    last["output"][0]["encrypted_content"] = Value::Null;
    last["output"][2]["arguments"] = "".into();
    turn.events.last_mut().unwrap()["response"] = last;
    assert_eq!(
        read("openai-responses", &turn.events).unwrap().reply,
        turn.unstreamed
    );
}

#[test]
fn a_tool_that_the_provider_runs_is_put_together_but_not_announced() {
    for (name, position, pointer) in [
        ("anthropic", 11, "/content_block"),
        ("bedrock", 7, "/contentBlockStart/start/toolUse"),
    ] {
        let mut events = turn(name, "f", &ARGUMENTS).events;
        events[position].pointer_mut(pointer).unwrap()["type"] = "server_tool_use".into();
        let read = read(name, &events).unwrap();
        assert!(Shown::from(&read.deltas).calls.is_empty());
        assert!(
            read.reply
                .to_string()
                .contains(&format!("\"input\":{}", ARGUMENTS.concat()))
        );
        assert_eq!(calls(name, &events), json!([]));
    }
}

#[test]
fn anthropic_may_send_a_call_whole() {
    let call = json!({"type": "tool_use", "id": "c", "name": "f", "input": {"s": "a"}});
    let mut in_block = turn("anthropic", "f", &[""]).events;
    in_block[11]["content_block"] = call.clone();
    let in_message = vec![
        json!({"type": "message_start", "message": {"content": [call], "stop_reason": "tool_use"}}),
        json!({"type": "message_stop"}),
    ];
    for events in [in_block, in_message] {
        assert_eq!(calls("anthropic", &events), json!([["f", {"s": "a"}]]));
        let shown = Shown::from(&read("anthropic", &events).unwrap().deltas);
        assert_eq!(shown.calls[0].1, r#"{"s":"a"}"#);
    }
}

#[test]
fn a_block_that_anthropic_takes_back_is_left_out() {
    let mut events = turn("anthropic", "f", &["{}"]).events;
    events[13]["incomplete"] = true.into();
    events[14]["delta"]["stop_reason"] = "max_tokens".into();
    let left_out = json!({"type": "incomplete_tool_use", "tool_use_id": "c", "name": "f", "partial_json": "{}"});
    assert_eq!(
        read("anthropic", &events).unwrap().reply["incomplete_content"],
        json!([left_out])
    );
    assert_eq!(calls("anthropic", &events), json!([]));

    let fallback = json!({"type": "fallback", "to": {"model": "other"}});
    events.insert(
        14,
        json!({"type": "content_block_start", "index": 2, "content_block": fallback}),
    );
    let reply = read("anthropic", &events).unwrap().reply;
    assert_eq!(
        (&reply["content"][2], &reply["model"]),
        (&fallback, &json!("other"))
    );
    assert_eq!(reply.get("incomplete_content"), None);
}

#[test]
fn a_piece_of_a_call_that_never_started_is_an_error() {
    for (name, start) in [
        ("anthropic", 11),
        ("bedrock", 7),
        ("gemini-interactions", 9),
    ] {
        let mut events = turn(name, "f", &ARGUMENTS).events;
        events.remove(start);
        assert!(
            read(name, &events).unwrap_err().contains("never started"),
            "{name}"
        );
    }
}

#[test]
fn bedrock_has_other_shapes_in_a_whole_reply() {
    let events = [
        bedrock_delta(0, json!({"reasoningContent": {"redactedContent": "YQ=="}})),
        bedrock_delta(0, json!({"reasoningContent": {"redactedContent": "YmM="}})),
        bedrock_delta(1, json!({"citation": {"title": "t"}})),
        bedrock_delta(1, json!({"text": "a"})),
        json!({"contentBlockStart": {"contentBlockIndex": 2, "start": {"toolResult": {"toolUseId": "s"}}}}),
        bedrock_delta(2, json!({"toolResult": [{"text": "b"}]})),
        json!({"messageStop": {"stopReason": "end_turn"}}),
        json!({"metadata": {"usage": {"totalTokens": 9}}}),
    ];
    let content = json!([
        {"reasoningContent": {"redactedContent": "YWJj"}},
        {"citationsContent": {"content": [{"text": "a"}], "citations": [{"title": "t"}]}},
        {"toolResult": {"toolUseId": "s", "content": [{"text": "b"}]}},
    ]);
    let message = json!({"role": "assistant", "content": content});
    let reply = json!({"output": {"message": message}, "stopReason": "end_turn", "usage": {"totalTokens": 9}});
    assert_eq!(read("bedrock", &events).unwrap().reply, reply);
}

#[test]
fn gemini_is_read_in_the_snake_case_of_its_python_sdk() {
    let event = |part: Value, reason: Value| json!({"candidates": [{"content": {"parts": [part]}, "finish_reason": reason}]});
    let text = |text: &str| event(json!({"text": text, "function_call": null}), json!(null));
    let call =
        json!({"text": null, "function_call": {"name": "f", "args": {}, "will_continue": null}});
    let events = [text("a"), text("b"), event(call, json!("STOP"))];
    assert_eq!(calls("gemini", &events), json!([["f", {}]]));
    let reply = read("gemini", &events).unwrap().reply;
    assert_eq!(reply["candidates"][0]["content"]["parts"][0]["text"], "ab");
    assert!(read("gemini", &events[..2]).is_err());
}

#[test]
fn a_blocked_prompt_is_geminis_whole_reply() {
    let events = [json!({"promptFeedback": {"blockReason": "SAFETY"}})];
    assert_eq!(read("gemini", &events).unwrap().reply, events[0]);
}

#[test]
fn choices_are_kept_apart_and_only_the_first_is_shown() {
    let piece = |index: u32, text: &str, reason: Value| json!({"choices": [{"index": index, "delta": {"content": text}, "finish_reason": reason}]});
    let events = [
        piece(1, "x", json!(null)),
        piece(0, "a", json!("stop")),
        piece(1, "y", json!("stop")),
    ];
    assert!(read("openai-chat", &events[..2]).is_err());
    let read = read("openai-chat", &events).unwrap();
    assert_eq!(Shown::from(&read.deltas).text, "a");
    assert_eq!(read.reply["choices"][1]["message"]["content"], "xy");
}

#[test]
fn chat_keeps_a_refusal_and_a_call_of_a_custom_tool() {
    let events = [
        chunk(
            json!({"refusal": "N", "tool_calls": [{"index": 0, "id": "c", "type": "custom", "custom": {"name": "sql", "input": "SEL"}}]}),
        ),
        chunk(json!({"refusal": "o", "tool_calls": [{"index": 0, "custom": {"input": "ECT"}}]})),
        last_chunk("stop"),
    ];
    let call = json!({"id": "c", "type": "custom", "custom": {"name": "sql", "input": "SELECT"}});
    let message =
        json!({"role": "assistant", "content": null, "refusal": "No", "tool_calls": [call]});
    assert_eq!(
        read("openai-chat", &events).unwrap().reply["choices"][0]["message"],
        message
    );
}
