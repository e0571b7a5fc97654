//! What holds for every API: the reply, the deltas, and how a body may be written and cut.

use serde_json::{Value, json};
use standard_tool::ToolSet;
use standard_tool_providers::{Delta, Provider, ReplyStream};

use super::{
    Shown, bound, calls, fed, lines, pushed, read, sse,
    turns::{ARGUMENTS, chunk, turn},
};
use crate::echo;

#[test]
fn a_stream_gives_the_unstreamed_reply_and_shows_its_progress() {
    for name in Provider::all().map(|provider| provider.name()) {
        let turn = turn(name, "f", &ARGUMENTS);
        let read = read(name, &turn.events).unwrap();
        assert_eq!(read.reply, turn.unstreamed, "{name}");
        assert_eq!(calls(name, &turn.events), json!([["f", {"s": "é}\"🦀"}]]));

        let shown = Shown::from(&read.deltas);
        assert_eq!(
            (&*shown.reasoning, &*shown.text),
            ("Hm, so", "Voilà 🦀"),
            "{name}"
        );
        assert_eq!(
            shown.calls,
            [("f".to_owned(), ARGUMENTS.concat())],
            "{name}"
        );
    }
}

#[test]
fn ollama_reads_chat_events_too() {
    let turn = turn("openai-chat", "f", &ARGUMENTS);
    assert_eq!(read("ollama", &turn.events).unwrap().reply, turn.unstreamed);
}

#[test]
fn a_call_is_announced_by_the_tools_own_name() {
    let tools = ToolSet::from_tools([echo("billing.refund", json!({"type": "object"}))]).unwrap();
    let bound = crate::provider("anthropic").bind(&tools).unwrap();
    let declared = bound.declarations()[0]["name"].as_str().unwrap();
    assert_ne!(declared, "billing.refund");
    for (sent, shown) in [(declared, "billing.refund"), ("invented", "invented")] {
        let deltas = pushed(&bound, &turn("anthropic", sent, &["{}"]).events)
            .unwrap()
            .deltas;
        let is_announced = |delta: &Delta| matches!(delta, Delta::Call { id: Some(id), tool, .. } if id == "c" && tool == shown);
        assert!(deltas.iter().any(is_announced), "{deltas:?}");
    }
}

#[test]
fn a_body_reads_the_same_however_it_is_written_and_cut() {
    for name in Provider::all().map(|provider| provider.name()) {
        let (bound, events) = (bound(name), turn(name, "f", &ARGUMENTS).events);
        let expected = pushed(&bound, &events).unwrap();
        let (sse, lines) = (sse(&events), lines(&events));
        let over_lines =
            |event: &Value| format!("data:{}\n\n", format!("{event:#}").replace('\n', "\ndata:"));
        let bodies = [
            format!("{sse}data: [DONE]\n\n"),
            format!("\u{feff}{}", sse.replace('\n', "\r\n")),
            sse.replace('\n', "\r"),
            sse.replace(
                "data:",
                ": wait\n\nevent: ping\ndata: hello\n\ndata:\n\nid: 1\nevent: any\ndata:",
            ),
            sse.replace("\n\n", "\n"),
            sse.trim_end().to_owned(),
            events.iter().map(over_lines).collect(),
            format!("\u{feff}\r\n{}", lines.replace('\n', "\r\n")),
            format!("{lines}[DONE]\n"),
            lines.trim_end().to_owned(),
            format!("{:#}", json!(events)),
        ];
        for body in bodies {
            let mut random = fastrand::Rng::with_seed(1);
            let bytes = body.as_bytes();
            assert_eq!(
                fed(&bound, bytes, || 1).unwrap().reply,
                expected.reply,
                "{body}"
            );
            assert_eq!(
                fed(&bound, bytes, || random.usize(..40)).unwrap().reply,
                expected.reply
            );
            let whole = fed(&bound, bytes, || usize::MAX).unwrap();
            assert_eq!(whole.reply, expected.reply);
            assert!(expected.deltas.starts_with(&whole.deltas));
        }
    }
}

#[test]
fn a_delta_comes_as_soon_as_its_event_has() {
    let event = [chunk(json!({"content": "Hi"}))];
    for body in [sse(&event), lines(&event)] {
        let deltas = bound("openai-chat").stream().feed(body.as_bytes());
        assert_eq!(deltas.unwrap(), [Delta::Text("Hi".to_owned())]);
    }
}

#[test]
fn bytes_that_are_not_utf_8_are_never_read_as_something_else() {
    let events = turn("openai-chat", "f", &[r#"{"s":"~"}"#]).events;
    for body in [sse(&events), lines(&events)] {
        let bytes: Vec<u8> = body
            .bytes()
            .map(|byte| if byte == b'~' { 0xe9 } else { byte })
            .collect();
        for length in [1, usize::MAX] {
            let error = fed(&bound("openai-chat"), &bytes, || length).unwrap_err();
            assert!(error.contains("at event 5, it is not"), "{error}");
        }
    }
}

#[test]
fn a_stream_past_its_limit_is_refused_at_once() {
    let bound = bound("openai-chat");
    let error = bound.stream().feed(&vec![0; (128 << 20) + 1]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the openai-chat stream is larger than the limit of 128 MiB"
    );

    let event = chunk(json!({"content": "Hi"}));
    let limit = 2 * event.to_string().len();
    let mut stream = bound.stream().size_limit(limit);
    stream.push(&event).unwrap();
    stream.feed(event.to_string().as_bytes()).unwrap();
    let error = stream.push(&json!({})).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with(&format!("limit of {limit} bytes"))
    );
    assert_eq!(stream.finish(), Err(error));
}

#[test]
fn a_stream_can_move_to_another_thread() {
    let mut stream: ReplyStream = bound("ollama").stream();
    let turn = turn("ollama", "f", &ARGUMENTS);
    stream.feed(lines(&turn.events).as_bytes()).unwrap();
    assert!(!format!("{stream:?}").contains("Voilà"));
    let reply = std::thread::spawn(move || stream.finish()).join().unwrap();
    assert_eq!(reply, Ok(turn.unstreamed));
}

/// Puts a value of some other kind at a random place.
fn damage(value: &mut Value, random: &mut fastrand::Rng) {
    let inner: Vec<&mut Value> = match value {
        Value::Array(items) if !items.is_empty() && random.u8(..5) > 0 => {
            items.iter_mut().collect()
        }
        Value::Object(fields) if !fields.is_empty() && random.u8(..5) > 0 => {
            fields.values_mut().collect()
        }
        other => {
            let values = [
                json!(null),
                json!(u64::MAX),
                json!(-1),
                json!("é="),
                json!([[]]),
                json!({}),
                json!(true),
            ];
            *other = random.choice(values).unwrap();
            return;
        }
    };
    damage(random.choice(inner).unwrap(), random);
}

#[test]
fn damaged_events_cause_no_panic_and_read_alike_pushed_or_fed() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in Provider::all().map(|provider| provider.name()) {
        let bound = bound(name);
        for _ in 0..300 {
            let mut events = turn(name, "f", &ARGUMENTS).events;
            for _ in 0..3 {
                let (from, to) = (random.usize(..events.len()), random.usize(..events.len()));
                match random.u8(..4) {
                    0 => events.insert(to, events[from].clone()),
                    1 => events.swap(from, to),
                    _ => damage(&mut events[to], &mut random),
                }
            }
            let read = pushed(&bound, &events).ok();
            assert_eq!(fed(&bound, sse(&events).as_bytes(), || 50).ok(), read);
            if let Some(read) = read {
                Shown::from(&read.deltas);
                let _ = (bound.calls(&read.reply), bound.replay(&read.reply));
            }
        }
    }
}
