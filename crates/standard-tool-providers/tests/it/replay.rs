//! A replay has nothing that the provider would refuse in a history.

use serde_json::{Value, json};
use standard_tool_providers::Provider;

use crate::{case, response, saying, stopped};

fn replay(provider: &str, reply: &Value) -> Value {
    case(provider, json!({})).0.replay(reply).unwrap().into()
}

#[test]
fn an_empty_turn_is_not_replayed() {
    let empty = [
        ("anthropic", json!({"role": "assistant", "content": []})),
        ("anthropic", saying("anthropic", "\n")),
        ("anthropic", response("anthropic", &[])),
        ("openai-responses", response("openai-responses", &[])),
        (
            "openai-responses",
            json!({"output": [{"type": "reasoning"}, {"type": "message", "content": []}]}),
        ),
        ("openai-chat", saying("openai-chat", "")),
        (
            "openai-chat",
            json!({"choices": [{"message": {"content": null, "tool_calls": [], "reasoning": "hm"}}]}),
        ),
        ("gemini", saying("gemini", "")),
        (
            "gemini",
            json!({"candidates": [{"content": {"role": "model"}}]}),
        ),
        (
            "gemini-interactions",
            json!({"steps": [{"type": "model_output", "content": []}]}),
        ),
        ("bedrock", saying("bedrock", " ")),
        ("ollama", saying("ollama", "")),
    ];
    for (provider, reply) in empty {
        assert_eq!(replay(provider, &reply), json!([]), "{reply}");
    }
}

#[test]
fn words_and_signatures_are_kept() {
    for provider in Provider::all().map(|provider| provider.name()) {
        let words = replay(provider, &saying(provider, "hello"));
        assert!(words.to_string().contains("hello"), "{provider}");
        let call = replay(provider, &response(provider, &[("t", json!({}))]));
        assert!(call.to_string().contains("sealed"), "{provider}");
    }
}

#[test]
fn arguments_that_were_cut_or_mended_go_back_as_json() {
    let places = [
        ("openai-responses", "/output/1/arguments", "/1/arguments"),
        (
            "openai-chat",
            "/choices/0/message/tool_calls/0/function/arguments",
            "/0/tool_calls/0/function/arguments",
        ),
        ("anthropic", "/content/1/input", "/0/content/1/input"),
        (
            "gemini",
            "/candidates/0/content/parts/1/functionCall/args",
            "/0/parts/1/functionCall/args",
        ),
        ("gemini-interactions", "/steps/1/arguments", "/1/arguments"),
        (
            "bedrock",
            "/output/message/content/1/toolUse/input",
            "/0/content/1/toolUse/input",
        ),
        (
            "ollama",
            "/message/tool_calls/0/function/arguments",
            "/0/tool_calls/0/function/arguments",
        ),
    ];
    let sent = [("", "{}"), ("{\"a\": [", "{}"), ("{\"a\":1,}", "{\"a\":1}")];
    for (provider, in_reply, in_replay) in places {
        for (sent, replayed) in sent {
            let mut reply = response(provider, &[("t", json!({}))]);
            *reply.pointer_mut(in_reply).unwrap() = sent.into();
            let expected = match provider.starts_with("openai") {
                true => Value::from(replayed),
                false => replayed.parse().unwrap(),
            };
            let replay = replay(provider, &reply);
            assert_eq!(replay.pointer(in_replay), Some(&expected), "{provider}");
        }
    }
}

#[test]
fn a_paused_turn_goes_back_as_it_is_and_a_cut_one_loses_its_loose_ends() {
    let text = json!({"type": "text", "text": "I will search."});
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let reply = json!({"role": "assistant", "content": [text, search]});
    let replayed = |reason| replay("anthropic", &stopped("anthropic", reply.clone(), reason));
    assert_eq!(replayed("pause_turn"), json!([reply]));
    assert_eq!(replayed("max_tokens")[0]["content"], json!([text]));
}

#[test]
fn a_chat_message_gets_what_it_must_have() {
    let reply =
        json!({"choices": [{"message": {"content": null, "refusal": "No.", "tool_calls": []}}]});
    assert_eq!(
        replay("openai-chat", &reply),
        json!([{"role": "assistant", "content": "No.", "refusal": "No."}])
    );
    let reply =
        json!({"choices": [{"message": {"tool_calls": [{"id": "1", "function": {"name": "t"}}]}}]});
    assert_eq!(
        replay("openai-chat", &reply)[0]["tool_calls"],
        json!([{"id": "1", "type": "function", "function": {"name": "t", "arguments": "{}"}}])
    );
}

/// serde_json panics on writing to a key of what is not an object.
#[test]
fn no_value_anywhere_in_a_response_causes_a_panic() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Object(fields) => fields
                .iter()
                .for_each(|(key, field)| pointers(field, format!("{at}/{key}"), all)),
            Value::Array(items) => (0..items.len())
                .for_each(|index| pointers(&items[index], format!("{at}/{index}"), all)),
            _ => {}
        }
        all.push(at);
    }
    for provider in Provider::all() {
        let name = provider.name();
        let bound = case(name, json!({})).0;
        let output = provider.output::<Value>().unwrap();
        for good in [response(name, &[("t", json!({}))]), saying(name, "so")] {
            let mut all = Vec::new();
            pointers(&good, String::new(), &mut all);
            for pointer in all {
                for odd in [json!(null), json!(1), json!("x"), json!([1]), json!({})] {
                    let mut reply = good.clone();
                    *reply.pointer_mut(&pointer).unwrap() = odd;
                    assert_eq!(bound.replay(&reply).is_ok(), bound.calls(&reply).is_ok());
                    assert!(output.parse(&reply).is_err());
                }
            }
        }
    }
}
