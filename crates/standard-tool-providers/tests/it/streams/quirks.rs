//! The ways in which servers that are compatible with Chat stray from it.

use serde_json::{Value, json};

use super::{
    Shown, calls, read,
    turns::{chunk, last_chunk},
};

const A: &str = r#"{"s":"a"}"#;
const B: &str = r#"{"s":"b"}"#;
const HEAD: &str = r#"{"s":"#;
const A_END: &str = r#""a"}"#;
const B_END: &str = r#""b"}"#;

/// Each piece is `[index, id, name, arguments]`, where null leaves the field out.
pub(super) fn events(pieces: &Value) -> Vec<Value> {
    let mut events = Vec::new();
    for piece in pieces.as_array().unwrap() {
        let present = |keys: [&str; 2], from: usize| -> Value {
            let fields = keys.into_iter().zip([&piece[from], &piece[from + 1]]);
            fields
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key, value.clone()))
                .collect()
        };
        let mut call = present(["index", "id"], 0);
        call["function"] = present(["name", "arguments"], 2);
        events.push(chunk(json!({"tool_calls": [call]})));
    }
    events.push(last_chunk("tool_calls"));
    events
}

fn message(events: &[Value]) -> Value {
    read("openai-chat", events).unwrap().reply["choices"][0]["message"].take()
}

/// The pieces give these calls, each `(id, name, arguments)`, and the deltas show the same. An
/// empty id stands for one that was made up.
#[track_caller]
fn gives(pieces: Value, expected: &[(&str, &str, &str)]) {
    let events = events(&pieces);
    let message = message(&events);
    let mut got = Vec::new();
    for call in message["tool_calls"].as_array().unwrap() {
        assert_eq!(call["type"], "function");
        let text = |pointer| call.pointer(pointer).unwrap().as_str().unwrap();
        assert!(!text("/id").is_empty());
        let id = if text("/id").starts_with("call_") {
            ""
        } else {
            text("/id")
        };
        got.push((id, text("/function/name"), text("/function/arguments")));
    }
    assert_eq!(got, expected);
    let shown = Shown::from(&read("openai-chat", &events).unwrap().deltas).calls;
    let wanted = expected
        .iter()
        .map(|(_, name, text)| (name.to_string(), text.to_string()));
    assert_eq!(shown, wanted.collect::<Vec<_>>());
}

const ONE: &[(&str, &str, &str)] = &[("1", "f", A)];
const TWO: &[(&str, &str, &str)] = &[("1", "f", A), ("2", "f", B)];

#[test]
fn calls_that_take_turns() {
    gives(
        json!([
            [0, "1", "f", HEAD],
            [1, "2", "f", HEAD],
            [1, null, null, B_END],
            [0, null, null, A_END]
        ]),
        TWO,
    );
}

#[test]
fn a_call_that_was_waiting_for_its_turn_is_cut_too() {
    let cut = |pieces: Value| {
        let mut events = events(&pieces);
        *events.last_mut().unwrap() = last_chunk("length");
        calls("openai-chat", &events)
    };
    let in_turns = json!([
        [0, "1", "f", ""],
        [1, "2", "f", ""],
        [2, "3", "f", ""],
        [0, null, null, A]
    ]);
    assert_eq!(
        cut(in_turns),
        json!([["f", {"s": "a"}], ["f", null], ["f", null]])
    );
    let in_order = json!([[0, "1", "f", ""], [1, "2", "f", HEAD]]);
    assert_eq!(cut(in_order), json!([["f", {}], ["f", null]]));
}

#[test]
fn no_index() {
    gives(json!([[null, "1", "f", A], [null, "2", "f", B]]), TWO);
    gives(
        json!([
            [null, "1", "f", HEAD],
            [null, null, null, A_END],
            [null, "2", "f", ""],
            [null, null, null, B]
        ]),
        TWO,
    );
    gives(
        json!([
            [null, "1", "f", HEAD],
            [null, "2", "g", HEAD],
            [null, "1", null, A_END],
            [null, null, null, B_END]
        ]),
        &[("1", "f", A), ("2", "g", B)],
    );
}

#[test]
fn no_index_on_calls_of_one_tool_that_take_turns() {
    gives(
        json!([
            [null, "1", "f", HEAD],
            [null, "2", "f", HEAD],
            [null, "1", null, A_END],
            [null, "2", null, B_END]
        ]),
        TWO,
    );
}

#[test]
fn a_piece_that_could_belong_to_either_call_is_an_error() {
    let pieces = json!([
        [null, "1", "f", ""],
        [null, "2", "g", ""],
        [null, null, null, A]
    ]);
    assert!(
        read("openai-chat", &events(&pieces))
            .unwrap_err()
            .contains("several calls")
    );
}

#[test]
fn index_0_for_every_call() {
    gives(json!([[0, "1", "f", A], [0, "2", "f", B]]), TWO);
    gives(
        json!([[0, "1", "f", A], [0, "2", "f", A]]),
        &[("1", "f", A), ("2", "f", A)],
    );
    gives(
        json!([
            [0, "1", "f", ""],
            [0, null, null, A],
            [0, "2", "f", ""],
            [0, null, null, B]
        ]),
        TWO,
    );
    gives(
        json!([[0, "1", "f", ""], [0, "2", "f", ""]]),
        &[("1", "f", ""), ("2", "f", "")],
    );
    gives(
        json!([[0, "1", "f", ""], [0, "2", "g", B]]),
        &[("1", "f", ""), ("2", "g", B)],
    );
}

#[test]
fn indexes_with_gaps() {
    gives(
        json!([
            [3, "1", "f", HEAD],
            [u64::MAX, "2", "f", B],
            [3, null, null, A_END]
        ]),
        TWO,
    );
    gives(json!([[-1, "1", "f", HEAD], [-1, null, null, A_END]]), ONE);
    gives(json!([[0, "1", "f", HEAD], [1, null, null, A_END]]), ONE);
}

#[test]
fn no_id() {
    for second in [json!(1), json!(0), json!(null)] {
        let pieces = json!([
            [0, null, "f", HEAD],
            [0, null, null, A_END],
            [second, null, "f", A]
        ]);
        let calls = &message(&events(&pieces))["tool_calls"];
        assert_ne!(calls[0]["id"], calls[1]["id"]);
        gives(pieces, &[("", "f", A), ("", "f", A)]);
    }
    gives(
        json!([[0, null, "f", A], [0, null, "f", ""], [0, null, null, B]]),
        &[("", "f", A), ("", "f", B)],
    );
}

#[test]
fn a_made_up_id_differs_from_one_turn_to_the_next() {
    let id = |completion: &str| {
        let mut events = events(&json!([[0, null, "f", A]]));
        events[0]["id"] = completion.into();
        message(&events)["tool_calls"][0]["id"].take()
    };
    assert_eq!(id("a"), id("a"));
    assert_ne!(id("a"), id("b"));
}

#[test]
fn blank_or_null_fields_on_later_pieces() {
    for blank in [json!(""), json!(null)] {
        let mut events = events(&json!([[0, "1", "f", HEAD]]));
        let piece = json!({"index": 0, "id": blank, "type": blank, "function": {"name": blank, "arguments": A_END}});
        events.insert(1, chunk(json!({"tool_calls": [piece]})));
        let call =
            json!({"id": "1", "type": "function", "function": {"name": "f", "arguments": A}});
        assert_eq!(message(&events)["tool_calls"], json!([call]));
    }
}

#[test]
fn the_id_or_the_name_on_every_piece() {
    gives(json!([[0, "1", "f", HEAD], [0, "1", null, A_END]]), ONE);
    gives(
        json!([
            [0, "1", "f", ""],
            [0, "1", "f", HEAD],
            [0, "1", "f", A_END],
            [0, "1", "f", ""]
        ]),
        ONE,
    );
    gives(
        json!([[0, "1", "f", HEAD], [0, "1", "f", "{}"], [0, "1", "f", "}"]]),
        &[("1", "f", r#"{"s":{}}"#)],
    );
}

#[test]
fn the_name_after_the_id() {
    gives(
        json!([
            [0, "1", null, null],
            [0, null, null, HEAD],
            [0, null, "f", A_END]
        ]),
        ONE,
    );
}

#[test]
fn the_id_changes_within_one_call() {
    gives(json!([[0, "1", "f", ""], [0, "2", "f", A]]), ONE);
    gives(
        json!([
            [0, "1", "f", ""],
            [0, "2", null, HEAD],
            [0, "3", null, A_END]
        ]),
        ONE,
    );
    gives(
        json!([
            [0, "1", "f", ""],
            [0, "2", "f", HEAD],
            [0, "3", "f", A_END],
            [0, "4", "f", ""]
        ]),
        ONE,
    );
    gives(
        json!([[null, "1", "f", HEAD], [null, "2", null, A_END]]),
        ONE,
    );
}

#[test]
fn one_id_for_several_calls() {
    let both = &[("1", "f", A), ("1", "f", B)];
    gives(json!([[0, "1", "f", A], [1, "1", "f", B]]), both);
    gives(json!([[0, "1", "f", A], [0, "1", "f", B]]), both);
    gives(
        json!([[0, "1", "f", A], [0, "1", "f", ""], [0, "1", "", B]]),
        both,
    );
    gives(
        json!([
            [0, "1", "f", ""],
            [1, "1", "f", ""],
            [0, "1", null, A],
            [1, "1", null, B]
        ]),
        both,
    );
    gives(
        json!([[0, "1", "f", A], [0, "1", "g", A]]),
        &[("1", "f", A), ("1", "g", A)],
    );
}

#[test]
fn one_call_under_several_indexes() {
    gives(
        json!([
            [0, "1", "f", A],
            [1, "1", "f", r#"{ "s": "a" }"#],
            [2, "1", "f", A]
        ]),
        ONE,
    );
    gives(
        json!([
            [0, "1", "f", A],
            [1, "1", "f", ""],
            [1, null, null, HEAD],
            [1, null, null, A_END]
        ]),
        ONE,
    );
    gives(json!([[0, "1", "f", HEAD], [1, "1", "f", A_END]]), ONE);
    gives(
        json!([[0, "1", "f", ""], [1, "1", null, A], [2, "1", null, A]]),
        ONE,
    );
    gives(json!([[0, "1", "f", A], [1, "1", "f", ""]]), ONE);
    gives(json!([[0, "1", "f", ""], [1, "1", "f", A]]), ONE);
}

#[test]
fn a_last_chunk_that_repeats_the_call() {
    let twice = json!(A).to_string();
    for again in [
        json!([0, "1", "f", twice]),
        json!([1, "1", "f", twice]),
        json!([0, null, null, twice]),
        json!([0, "1", "f", A]),
    ] {
        gives(
            json!([[0, "1", "f", HEAD], [0, "1", null, A_END], again]),
            ONE,
        );
    }
    let other = json!([[0, "1", "f", A], [0, "1", "f", json!(B).to_string()]]);
    assert_eq!(calls("openai-chat", &events(&other)), json!([["f", null]]));
}

#[test]
fn arguments_as_an_object() {
    gives(
        json!([[0, "1", "f", {"s": "a"}], [1, "2", "f", {"s": "b"}]]),
        TWO,
    );
}

#[test]
fn stop_after_calls_and_a_piece_with_only_a_signature() {
    let signed = json!({"google": {"thought_signature": "sealed"}});
    for index in [json!(null), json!(0), json!(1)] {
        let mut events = events(&json!([[0, "1", "f", A]]));
        events[1] = chunk(json!({"tool_calls": [{"index": index, "extra_content": signed}]}));
        events.push(last_chunk("stop"));
        assert_eq!(calls("openai-chat", &events), json!([["f", {"s": "a"}]]));
        assert_eq!(message(&events)["tool_calls"][0]["extra_content"], signed);
    }
}

#[test]
fn no_role_and_a_new_completion_id_in_each_chunk() {
    let mut events = events(&json!([[0, "1", "f", HEAD], [0, null, null, A_END]]));
    events[0]["choices"][0]["delta"]["role"] = "".into();
    events[1]["id"] = "another".into();
    assert_eq!(message(&events)["role"], "assistant");
    assert_eq!(calls("openai-chat", &events), json!([["f", {"s": "a"}]]));
}

#[test]
fn a_call_that_is_left_as_text_stays_text() {
    let text = r#"<tool_call>{"name": "f", "arguments": {}}</tool_call>"#;
    let events = [chunk(json!({"content": text})), last_chunk("stop")];
    assert_eq!(
        message(&events),
        json!({"role": "assistant", "content": text})
    );
    assert_eq!(calls("openai-chat", &events), json!([]));
}

#[test]
fn a_whole_reply_in_place_of_a_stream() {
    let reply = crate::response("openai-chat", &[("f", json!({})), ("f", json!({}))]);
    assert_eq!(
        calls("openai-chat", &[reply, json!("[DONE]")]),
        json!([["f", {}], ["f", {}]])
    );
}

#[test]
fn signed_reasoning_is_joined_up_to_its_signature() {
    for (field, key) in [
        ("reasoning_details", "text"),
        ("thinking_blocks", "thinking"),
    ] {
        let part =
            |text: &str, signature: &str| json!({"type": "t", key: text, "signature": signature});
        let sealed = json!({"type": "encrypted", "data": "x"});
        let parts = [
            part("a", ""),
            part("b", ""),
            part("", "s"),
            part("c", ""),
            sealed.clone(),
            sealed.clone(),
        ];
        let mut events = parts.map(|part| chunk(json!({field: [part]}))).to_vec();
        events.push(last_chunk("stop"));
        assert_eq!(
            message(&events)[field],
            json!([part("ab", "s"), part("c", ""), sealed, sealed])
        );
        assert_eq!(
            Shown::from(&read("openai-chat", &events).unwrap().deltas).reasoning,
            "abc"
        );
    }
}

#[test]
fn content_that_is_a_list_and_then_a_string() {
    let thinking =
        |text: &str| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
    let contents = [
        json!(""),
        json!([thinking("a")]),
        json!([thinking("b")]),
        json!("c"),
        json!("d"),
    ];
    let mut events = contents
        .map(|content| chunk(json!({"content": content})))
        .to_vec();
    events.push(last_chunk("stop"));
    assert_eq!(
        message(&events)["content"],
        json!([thinking("ab"), {"type": "text", "text": "cd"}])
    );
    let shown = Shown::from(&read("openai-chat", &events).unwrap().deltas);
    assert_eq!((&*shown.reasoning, &*shown.text), ("ab", "cd"));
}
