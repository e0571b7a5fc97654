use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{Record, agrees, check_each, ensure, list, signatures};
use crate::streams::{Read, Shown, fed, pushed};

impl Record {
    /// The text of the stream. Where only events were kept, it has one on each line.
    fn text(&self) -> String {
        match self.data["sse"].as_str().or(self.data["ndjson"].as_str()) {
            Some(text) => text.to_owned(),
            None => list(&self.data["events"])
                .iter()
                .map(|event| format!("{event}\n"))
                .collect(),
        }
    }

    fn frames(&self) -> Option<Vec<u8>> {
        let frames = self.data["eventstream_base64"].as_str()?;
        cfg!(feature = "bedrock-frames").then(|| BASE64_STANDARD.decode(frames).unwrap())
    }

    /// Each event as an SDK would give it, with the place in the text where its JSON ends.
    fn events(&self) -> Vec<(Value, usize)> {
        let mut events = Vec::new();
        let mut start = 0;
        for line in self.text().split_inclusive('\n') {
            if let Ok(event) = serde_json::from_str(line.trim_start_matches("data:")) {
                events.push((event, start + line.trim_end().len()));
            }
            start += line.len();
        }
        events
    }

    fn pushed(&self) -> Result<Read, String> {
        pushed(&self.bound, self.events().iter().map(|(event, _)| event))
    }
}

/// Whether an event ends the turn, on any of the APIs.
fn is_last(event: &Value) -> bool {
    let kind = event["type"].as_str().or(event["event_type"].as_str());
    let kinds = [
        "message_stop",
        "response.completed",
        "response.incomplete",
        "interaction.completed",
    ];
    kind.is_some_and(|kind| kinds.contains(&kind))
        || event["choices"][0]["finish_reason"].is_string()
        || event["candidates"][0]["finishReason"].is_string()
        || event["messageStop"].is_object()
        || event["done"] == true
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn each_stream_gives_its_calls() {
    check_each("stream.json", |record| {
        record.check_calls(&record.pushed()?.reply)
    });
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn each_stream_gives_the_same_however_it_is_cut() {
    check_each("stream.json", |record| {
        let expected = record.pushed()?;
        for body in [Some(record.text().into_bytes()), record.frames()]
            .into_iter()
            .flatten()
        {
            let whole = fed(&record.bound, &body, || usize::MAX)?;
            ensure(whole == expected, || "it differs in one piece".to_owned())?;
            let bytewise = fed(&record.bound, &body, || 1)?;
            ensure(bytewise == expected, || {
                "it differs byte by byte".to_owned()
            })?;
            for (seed, longest) in [(1, 16), (2, 200), (3, 3000)] {
                let mut random = fastrand::Rng::with_seed(seed);
                let read = fed(&record.bound, &body, || random.usize(0..longest))?;
                ensure(read == expected, || format!("it differs with seed {seed}"))?;
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn no_stream_gives_a_reply_when_it_stops_early() {
    check_each("stream.json", |record| {
        let mut random = fastrand::Rng::with_seed(1);
        let events = record.events();
        let last = events.iter().position(|(event, _)| is_last(event)).unwrap();
        // Each of the last places, where the calls look whole, and some earlier ones.
        for count in (0..=last).filter(|count| last - count < 30 || count % 20 == 0) {
            let read = pushed(
                &record.bound,
                events[..count].iter().map(|(event, _)| event),
            );
            ensure(read.is_err(), || format!("{count} events gave a reply"))?;
        }

        let mut bodies = vec![(record.text().into_bytes(), events[last].1)];
        if let Some(frames) = record.frames() {
            // A frame starts with its length.
            let next = |at: usize| {
                at + u32::from_be_bytes(frames[at..at + 4].try_into().unwrap()) as usize
            };
            let end = (0..=last).fold(0, |at, _| next(at));
            bodies.push((frames, end));
        }
        for (body, end) in bodies {
            let read = |length: usize| fed(&record.bound, &body[..length], || usize::MAX);
            for length in (0..8).map(|_| random.usize(..end)).chain([end - 1]) {
                ensure(read(length).is_err(), || {
                    format!("{length} bytes gave a reply")
                })?;
            }
            record.check_calls(&read(end)?.reply)?;
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn the_deltas_show_each_call() {
    check_each("stream.json", |record| {
        let shown = Shown::from(&record.pushed()?.deltas);
        let expected = list(&record.data["expected_calls"]);
        ensure(shown.calls.len() == expected.len(), || format!("{shown:?}"))?;
        for ((tool, text), wanted) in shown.calls.iter().zip(expected) {
            let text = if text.is_empty() { "{}" } else { text };
            let arguments = serde_json::from_str(text).unwrap_or(Value::from(text));
            let is_same = *tool == wanted["name"] && agrees(&arguments, &wanted["arguments"]);
            ensure(is_same, || format!("{tool} {text} for {wanted}"))?;
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn the_reply_keeps_what_was_said_and_signed() {
    check_each("stream.json", |record| {
        let Read { reply, deltas } = record.pushed()?;
        let written = reply.to_string();
        let shown = Shown::from(&deltas);
        for said in [shown.text, shown.reasoning] {
            // It may be spread over several blocks, so only its two ends are looked for.
            let words: Vec<_> = said.split(|c: char| !c.is_alphanumeric()).collect();
            let mut ends = words.iter().take(5).chain(words.iter().rev().take(5));
            ensure(ends.all(|word| written.contains(word)), || {
                format!("{said:?} is lost")
            })?;
        }
        let stop = record.data["stop"].to_string();
        ensure(written.contains(&stop), || format!("{stop} is lost"))?;

        let replay = record
            .bound
            .replay(&reply)
            .map_err(|error| error.to_string())?
            .into();
        let kept = signatures(&replay);
        let mut events: Vec<_> = record
            .events()
            .into_iter()
            .map(|(event, _)| event)
            .collect();
        if record.folder == "openai-responses" {
            // Each copy of an item is encrypted anew, so it is the last that counts.
            let has_output = !list(&events.last().unwrap()["response"]["output"]).is_empty();
            events.retain(|event| match has_output {
                true => is_last(event),
                false => event["type"] == "response.output_item.done",
            });
        }
        let events = events.into();
        let sent = signatures(&events);
        ensure(kept == sent, || format!("kept {kept:?} of {sent:?}"))
    });
}
