//! The tools that the conformance suite calls by name.

use std::time::Duration;

use serde_json::{Value, json};
use standard_tool::{
    Attachment, BoxError, Context, Definition, Error, ErrorKind, Output, Progress, RawSchema, Tool,
};

pub(crate) fn tools() -> Result<Vec<Tool>, BoxError> {
    let text = |text: &str| Output::new(json!(text));
    let nothing = || Output::new(Value::Null);
    let image = || Attachment::image(*b"\x89PNG\r\n\x1a\n", "image/png");
    let note = || Attachment::text_resource("test://note", "A note.").with_mime_type("text/plain");
    let failing = Definition::new("test_error_handling", "Always fails.");
    let slow = Definition::new("test_tool_with_progress", "Reports three steps.");

    Ok(vec![
        giving("test_simple_text", text("Some text.")),
        giving("test_image_content", nothing().with_media(image())),
        giving(
            "test_audio_content",
            nothing().with_media(Attachment::audio(*b"RIFF", "audio/wav")),
        ),
        giving("test_embedded_resource", nothing().with_media(note())),
        giving(
            "test_multiple_content_types",
            text("Two things:").with_media(image()).with_media(note()),
        ),
        // These two are watched for what a server must not send unasked: its own requests, and log messages.
        giving("test_streaming_elicitation", text("Nothing to ask.")),
        giving("test_logging_tool", text("Nothing to log.")),
        Tool::from_definition(failing, |_, _| async {
            Err(Error::new(ErrorKind::Failed, "it failed, as promised"))
        }),
        Tool::from_definition(slow, |_, context: Context| async move {
            for done in [0.0, 50.0, 100.0] {
                context.report_progress(Progress::new(done).with_total(100.0));
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            Ok(Output::new(json!("Done.")))
        }),
        echoing("json_schema_2020_12_tool", contact())?,
        echoing(
            "test_custom_header",
            json!({"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}),
        )?,
    ])
}

fn giving(name: &str, output: Output) -> Tool {
    Tool::from_definition(
        Definition::new(name, "Gives a fixed result."),
        move |_, _| std::future::ready(Ok(output.clone())),
    )
}

fn echoing(name: &str, schema: Value) -> Result<Tool, BoxError> {
    let definition =
        Definition::new(name, "Gives back its input.").with_input_schema(RawSchema::new(schema)?);
    Ok(Tool::from_definition(definition, |input, _| async {
        Ok(Output::new(input))
    }))
}

/// Has each keyword that the suite looks for in the listing.
fn contact() -> Value {
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": {"$anchor": "addressDef", "type": "object", "properties": {"city": {"type": "string"}}}},
        "properties": {"address": {"$ref": "#/$defs/address"}, "phone": {"type": "string"}, "email": {"type": "string"}},
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"required": ["address"]},
        "then": {"required": ["phone"]},
        "else": {"required": ["email"]},
        "additionalProperties": false,
    })
}
