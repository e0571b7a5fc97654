//! `answer --stream`.

use serde_json::{Value, json};

use crate::{json_of, orders, orders_on_bytes};

const ANSWER: &str = "answer --to openai-chat --stream";

/// A turn that cancels an order, with each event between `before` and `after`.
fn stream(before: &str, after: &str) -> String {
    let chunk =
        |call: Value| json!({"choices": [{"delta": {"content": "Voilà", "tool_calls": [call]}}]});
    let events = [
        chunk(
            json!({"index": 0, "id": "a", "function": {"name": "cancel_order", "arguments": "{\"id\":"}}),
        ),
        chunk(json!({"index": 0, "function": {"arguments": "1003}"}})),
        json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
    ];
    events
        .map(|event| format!("{before}{event}{after}"))
        .concat()
}

#[test]
fn a_stream_is_answered_however_it_was_saved() {
    for text in [
        stream("data: ", "\n\n") + "data: [DONE]\n\n",
        stream("", "\n"),
    ] {
        let expected = orders(ANSWER, &text);
        let results = json_of(ANSWER, &text);
        assert_eq!(results[0]["tool_call_id"], "a");
        assert!(
            results[0]["content"]
                .as_str()
                .unwrap()
                .contains("cancelled")
        );

        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let saved: [Vec<u8>; 4] = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
            text.trim_end().into(),
        ];
        for bytes in saved {
            assert_eq!(orders_on_bytes(ANSWER, &bytes), expected);
        }
    }
}

#[test]
fn bedrocks_frames_are_read() {
    // `contentBlockStart`, `contentBlockDelta` and `messageStop`, in AWS's event stream encoding.
    let frames = include_bytes!("cancel-order.frames");
    let (status, output, error) = orders_on_bytes("answer --to bedrock --stream --dry-run", frames);
    assert_eq!(status, 0, "{error}");
    let call = json!({"id": "a", "tool": "cancel_order", "arguments": {"id": 1003}});
    assert_eq!(
        serde_json::from_str::<Value>(&output).unwrap(),
        json!([call])
    );
}

#[test]
fn a_stream_that_does_not_end_well_is_not_answered() {
    let whole = stream("", "\n");
    let cases = [
        (
            whole.lines().take(2).collect(),
            "broke off before a `finish_reason`",
        ),
        (
            format!("{whole}{}", json!({"error": {"message": "Busy"}})),
            "reported an error: Busy",
        ),
        (String::new(), "is empty"),
    ];
    for (input, problem) in cases {
        let (status, output, error) = orders(ANSWER, &input);
        assert_eq!((status, &*output), (2, ""));
        assert!(error.contains(problem), "{error}");
    }
    let (status, _, error) = orders("answer --to openai-chat", &whole);
    assert!(status == 2 && error.contains("add --stream"), "{error}");
}
