use base64::{Engine, prelude::BASE64_STANDARD};
use rig_core_0_44::{
    message::{ImageMediaType, MimeType, ToolName, ToolResultContent},
    tool::{DynamicTool, ToolContext, ToolErrorKind, ToolExecutionError, ToolOutput},
};
use serde_json::{Value, json};
use standard_tool::{
    __private::from_framework, Attachment, AttachmentKind, Context, Error, ErrorKind, Output,
    StandardTool, Tool, ToolSet,
};
use standard_tool_schema::{
    digits, hints,
    ops::object_root::{INPUT, ObjectRoot, wrap_issues},
};

use crate::AdapterError;

/// The tools as rig's, for an agent builder's `dynamic_tools`.
///
/// Every failure, be it invalid arguments or a panic, goes to the model as a tool result, and the run goes on. Input
/// that is not an object is wrapped in one, as `input`.
pub fn to_rig(tools: &ToolSet) -> Result<Vec<DynamicTool>, AdapterError> {
    let for_model = tools
        .iter()
        .filter(|tool| tool.definition().meta().is_for_model());
    for_model.map(convert).collect()
}

fn convert(tool: &Tool) -> Result<DynamicTool, AdapterError> {
    let name = ToolName::new(tool.name()).map_err(|error| AdapterError::new(tool.name(), error))?;
    let schema = tool
        .input_json_schema()
        .map_err(|error| AdapterError::new(tool.name(), error))?;
    let ObjectRoot {
        mut schema,
        is_wrapped,
    } = ObjectRoot::for_input(schema.unwrap_or(Value::Bool(true)));
    hints::remove_marks(&mut schema);
    if let Some(keywords) = schema.as_object_mut() {
        // rig sends the schema on as it is, and providers refuse the first or insist on the second.
        keywords.retain(|keyword, _| keyword != "$schema");
        keywords.entry("properties").or_insert_with(|| json!({}));
    }
    let (description, tool) = (tool.definition().description(), tool.clone());
    Ok(DynamicTool::new_with_context(
        name,
        description,
        schema,
        move |context: &mut ToolContext, arguments| {
            let tool = tool.clone();
            let ours = context
                .scope::<Context>()
                .map_or_else(Context::new, |ours| Context::clone(&ours));
            let context = from_framework(ours.with(context.for_dispatch()));
            Box::pin(async move {
                let outcome = if is_wrapped {
                    let input = ObjectRoot::unwrap_input(arguments).map_err(failure)?;
                    tool.execute(input.into(), context)
                        .await
                        .map_err(|error| wrap_issues(error, INPUT))
                } else {
                    tool.execute(arguments.into(), context).await
                };
                ToolOutput::content(content(outcome.map_err(failure)?))
            })
        },
    ))
}

fn content(output: Output) -> Vec<ToolResultContent> {
    let mut value = digits::read_output(output.json());
    if digits::would_round(&value) {
        value = digits::write(&value).into();
    }
    digits::round(&mut value);
    let first = match (value, output.text()) {
        (_, Some(text)) => Some(ToolResultContent::text(text)),
        (Value::String(text), None) => Some(ToolResultContent::text(text)),
        (Value::Null, None) if !output.media().is_empty() => None,
        (value, None) => Some(ToolResultContent::json(value)),
    };
    first
        .into_iter()
        .chain(output.media().iter().map(block))
        .collect()
}

/// rig's results hold text and images. The model is told of anything else, so that it isn't silently missing.
fn block(media: &Attachment) -> ToolResultContent {
    let image_type = media.mime_type().and_then(ImageMediaType::from_mime_type);
    let about = [media.name(), media.uri(), media.mime_type()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ");
    match (media.kind(), media.text()) {
        (AttachmentKind::Link, _) => ToolResultContent::text(format!("[link: {about}]")),
        (_, Some(text)) => ToolResultContent::text(format!("[{about}]\n{text}")),
        _ if image_type.is_some() => {
            ToolResultContent::image_base64(BASE64_STANDARD.encode(media.bytes()), image_type, None)
        }
        _ => ToolResultContent::text(format!(
            "[{about}: {} bytes that can't be shown here]",
            media.bytes().len()
        )),
    }
}

/// `ToolExecutionError::from_error` would hide the message, which is written for the model.
fn failure(error: Error) -> ToolExecutionError {
    let kind = match error.kind() {
        ErrorKind::InvalidInput => ToolErrorKind::InvalidArgs,
        ErrorKind::Denied => ToolErrorKind::PermissionDenied,
        ErrorKind::TimedOut => ToolErrorKind::Timeout,
        ErrorKind::UnknownTool => ToolErrorKind::NotFound,
        ErrorKind::Unavailable => ToolErrorKind::Network,
        _ => ToolErrorKind::Other,
    };
    ToolExecutionError::new(kind, error.to_string())
        .with_code(error.kind().as_str())
        .with_source(error)
}
