//! Bedrock's binary frames, as AWS's own crate writes them.

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use serde_json::Value;

use super::{
    bound, fed, read,
    turns::{ARGUMENTS, turn},
};

fn frame(headers: &[(&'static str, &str)], payload: &str) -> Vec<u8> {
    let mut message = Message::new(payload.to_owned());
    for (name, value) in headers {
        let value = HeaderValue::String(value.to_string().into());
        message = message.add_header(Header::new(*name, value));
    }
    let mut bytes = Vec::new();
    write_message_to(&message, &mut bytes).unwrap();
    bytes
}

fn body(events: &[Value]) -> Vec<u8> {
    let mut body = Vec::new();
    for (kind, payload) in events.iter().flat_map(|event| event.as_object().unwrap()) {
        let headers = [(":message-type", "event"), (":event-type", kind.as_str())];
        body.extend(frame(&headers, &payload.to_string()));
    }
    body
}

#[test]
fn frames_read_as_their_events_do() {
    let events = turn("bedrock", "f", &ARGUMENTS).events;
    for length in [1, 12, 13, 100, usize::MAX] {
        assert_eq!(
            fed(&bound("bedrock"), &body(&events), || length),
            read("bedrock", &events)
        );
    }
}

#[test]
fn frames_that_are_cut_or_damaged_give_no_reply() {
    let (bound, body) = (
        bound("bedrock"),
        body(&turn("bedrock", "f", &ARGUMENTS).events),
    );
    for position in 0..body.len() {
        assert!(fed(&bound, &body[..position], || 64).is_err());
        let mut damaged = body.clone();
        damaged[position] ^= 0x10;
        assert!(fed(&bound, &damaged, || 64).is_err());
    }
    // The decoder takes these twelve bytes of a further frame, and then waits.
    let error = fed(&bound, &[&body[..], &body[..12]].concat(), || 64).unwrap_err();
    assert!(error.contains("within an event"), "{error}");
}

#[test]
fn an_exception_is_reported() {
    let body = body(&turn("bedrock", "f", &ARGUMENTS).events);
    let failures = [
        frame(
            &[(":message-type", "exception"), (":exception-type", "Busy")],
            r#"{"message": "Wait"}"#,
        ),
        frame(
            &[
                (":message-type", "error"),
                (":error-code", "Busy"),
                (":error-message", "Wait"),
            ],
            "",
        ),
    ];
    for failure in failures {
        let error = fed(&bound("bedrock"), &[&body[..], &failure].concat(), || 64).unwrap_err();
        assert_eq!(error, "bedrock reported an error: Busy: Wait");
    }
}
