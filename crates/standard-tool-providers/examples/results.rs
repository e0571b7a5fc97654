//! Prints how each provider is sent a value, an error and media, as one JSON object by provider.

use serde_json::{Value, json};
use standard_tool::{Attachment, BoxError, Context, Media, tool, tool_set};
use standard_tool_providers::Provider;

/// Gives a value back, with media if asked.
#[tool]
fn show(value: Option<Value>, media: bool) -> Media<Option<Value>> {
    let all = [
        Attachment::image(*b"\x89PNG\r\n\x1a\n", "image/png"),
        Attachment::audio(*b"wav", "audio/wav"),
        Attachment::resource("file:///a.pdf", *b"%PDF-1.7").with_mime_type("application/pdf"),
        Attachment::text_resource("file:///a.txt", "text"),
    ];
    all.into_iter()
        .filter(|_| media)
        .fold(Media::new(value), Media::with)
}

fn main() -> Result<(), BoxError> {
    let tools = tool_set![show_tool()]?;
    let inputs = [
        json!({"value": {"a": 1}, "media": false}),
        json!({"value": [1], "media": false}),
        json!({"media": true}),
        json!({"media": "perhaps"}),
    ];
    let mut all = json!({});
    for provider in Provider::all() {
        let bound = provider.bind(&tools)?;
        let run = |input: &Value| {
            bound
                .call(Some("call_1"), "show", input.clone().into())
                .run(Context::new())
        };
        all[provider.name()] = bound
            .results(inputs.iter().map(run).map(futures_executor::block_on))
            .into();
    }
    println!("{all:#}");
    Ok(())
}
