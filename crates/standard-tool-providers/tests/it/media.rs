//! One refused piece of media spoils every later turn, so each API gets only what it takes.

use serde_json::{Value, json};
use standard_tool::{Attachment, Output, ToolSet};
use standard_tool_providers::Provider;

use crate::{echo, provider, response};

/// The start of a PNG, padded to `size` bytes.
fn png(side: u32, size: usize) -> Vec<u8> {
    let side = side.to_be_bytes();
    let mut bytes = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice(), &side, &side].concat();
    bytes.resize(size, 0);
    bytes
}

/// The results of a call that gives this media.
fn sent(provider: Provider, reply: &Value, media: Vec<Attachment>) -> String {
    let tools = ToolSet::from_tools([echo("t", json!({}))]).unwrap();
    let bound = provider.bind(&tools).unwrap();
    let output = media
        .into_iter()
        .fold(Output::new(json!(1)), Output::with_media);
    let call = bound.calls(reply).unwrap().remove(0);
    json!(bound.results([call.finish(Ok(output))])).to_string()
}

fn sent_to(name: &str, media: Vec<Attachment>) -> String {
    sent(provider(name), &response(name, &[("t", json!({}))]), media)
}

const WITH_IMAGES: [&str; 5] = [
    "openai-responses",
    "anthropic",
    "gemini",
    "gemini-interactions",
    "bedrock",
];

#[test]
fn an_image_goes_by_its_bytes() {
    for name in WITH_IMAGES {
        let sent = sent_to(name, vec![Attachment::image(png(1, 40), "image/jpeg")]);
        assert!(sent.contains("iVBORw0K") && sent.contains("png") && !sent.contains("jpeg"));
        for (bytes, label, why) in [
            ("", "image/png", "which is empty"),
            ("<html>404</html>", "image/png", "not of that type"),
            ("<html>404</html>", "application/pdf", "not of that type"),
            ("BM and the rest", "image/png", "can't carry"),
        ] {
            let sent = sent_to(name, vec![Attachment::image(bytes.as_bytes(), label)]);
            assert!(sent.contains(why), "{sent}");
        }
    }
}

#[test]
fn claude_gets_no_image_past_its_limits() {
    let largest = (5 << 20) / 4 * 3;
    for name in ["anthropic", "bedrock"] {
        let is_sent = |bytes: Vec<u8>| {
            let sent = sent_to(name, vec![Attachment::image(bytes, "image/png")]);
            !sent.contains("larger than this API takes")
        };
        assert!(is_sent(png(8000, largest)));
        assert!(!is_sent(png(8000, largest + 1)) && !is_sent(png(8001, 40)));
    }
    let many = vec![Attachment::image(png(1, 40), "image/png"); 22];
    assert_eq!(sent_to("bedrock", many).matches("iVBORw0K").count(), 20);
}

#[test]
fn gemini_gets_media_from_version_3() {
    for (key, model, is_sent) in [
        ("modelVersion", "gemini-2.5-flash", false),
        ("model_version", "models/gemini-2.0-flash-001", false),
        ("modelVersion", "gemini-3-flash-preview", true),
        ("modelVersion", "gemini-10.1-pro", true),
        ("modelVersion", "gemini-flash-latest", true),
    ] {
        let mut reply = response("gemini", &[("t", json!({}))]);
        reply[key] = model.into();
        let image = Attachment::image(png(1, 40), "image/png");
        let sent = sent(provider("gemini"), &reply, vec![image]);
        assert_eq!(sent.contains("inlineData"), is_sent, "{model}");
        assert_eq!(sent.contains("Left out: image/png"), !is_sent);
    }
}

#[test]
fn interactions_gets_only_the_types_on_its_lists() {
    for (label, sent_as) in [
        ("audio/x-wav", "\"audio/wav\""),
        ("video/quicktime", "\"video/mov\""),
        ("audio/mp4", "\"audio/m4a\""),
        ("video/x-matroska", "Left out: video/x-matroska"),
        ("audio/midi", "Left out: audio/midi"),
    ] {
        let media = Attachment::resource("file:///a", *b"data").with_mime_type(label);
        assert!(sent_to("gemini-interactions", vec![media]).contains(sent_as));
    }
}

#[test]
fn media_can_be_switched_off() {
    for name in WITH_IMAGES {
        let reply = response(name, &[("t", json!({}))]);
        let image = Attachment::image(png(1, 40), "image/png");
        let sent = sent(provider(name).media(false), &reply, vec![image]);
        assert!(sent.contains("Left out: image/png of 40 bytes") && !sent.contains("iVBORw0K"));
    }
}
