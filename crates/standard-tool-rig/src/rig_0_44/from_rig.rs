use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use rig_core_0_44::{
    completion::ToolDefinition,
    message::{DocumentSourceKind, Image, MimeType, ToolResultContent},
    tool::{
        self, DynamicTool, ErasedTool, ToolContext, ToolErrorKind, ToolExecutionError, ToolOutput,
    },
};
use serde_json::Value;
use standard_tool::{
    Attachment, Context, Definition, Error, ErrorKind, Issue, Json, Meta, Output, RawSchema, Tool,
};

use standard_tool_schema::digits;

use crate::AdapterError;

/// A rig tool as a standard tool. Its schema, which rig only shows to the model, is now enforced.
///
/// An error reads as rig would show it to a model. What rig keeps for the operator is the error's source.
pub fn from_rig<T: tool::Tool + 'static>(tool: T) -> Result<Tool, AdapterError> {
    let definition = definition(tool::tool_definition(&tool))?;
    let tool = Arc::new(tool);
    Ok(Tool::from_definition(
        definition,
        move |input: Json, context| {
            let tool = tool.clone();
            async move {
                outcome(
                    ErasedTool::execute(&*tool, input.into_text(), &mut theirs(context))
                        .await
                        .into_result(),
                )
            }
        },
    ))
}

/// As [`from_rig`], for a tool that was defined at run time.
pub fn from_rig_dynamic(tool: DynamicTool) -> Result<Tool, AdapterError> {
    let definition = definition(tool.definition())?;
    let tool = Arc::new(tool);
    Ok(Tool::from_definition(
        definition,
        move |input: Json, context| {
            let tool = tool.clone();
            async move {
                outcome(
                    tool.execute_with(&mut theirs(context), exact_tree(input)?)
                        .await,
                )
            }
        },
    ))
}

/// A dynamic tool takes a tree, and must not run on another number than was sent.
fn exact_tree(input: Json) -> Result<Value, Error> {
    let mut tree = digits::read_input(input)?;
    if digits::would_round(&tree) {
        let message = "has a number with more digits than this tool can be given";
        return Err(Error::invalid_input([Issue::new(message)]));
    }
    digits::round(&mut tree);
    Ok(tree)
}

fn definition(theirs: ToolDefinition) -> Result<Definition, AdapterError> {
    let definition =
        Definition::new(theirs.name.as_str(), theirs.description).with_meta(Meta::new().imported());
    if theirs.parameters.is_null() {
        return Ok(definition);
    }
    let schema = RawSchema::new(theirs.parameters)
        .map_err(|error| AdapterError::new(definition.name(), error))?;
    Ok(definition.with_input_schema(schema))
}

fn theirs(context: Context) -> ToolContext {
    let theirs = context
        .get::<ToolContext>()
        .map_or_else(ToolContext::new, ToolContext::for_dispatch);
    theirs.with_scope(Arc::new(context))
}

fn outcome(outcome: Result<ToolOutput, ToolExecutionError>) -> Result<Output, Error> {
    let (mut values, mut media) = (Vec::new(), Vec::new());
    for block in outcome.map_err(failure)?.into_content() {
        match block {
            ToolResultContent::Text(text) => values.push(Value::String(text.text)),
            ToolResultContent::Json { value } => values.push(value),
            ToolResultContent::Image(image) => media.push(attachment(image)?),
        }
    }
    let output = if values.len() > 1 {
        let lines = values.iter().map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        Output::new(Value::Array(values)).with_text(text)
    } else {
        Output::new(values.pop().unwrap_or_default())
    };
    Ok(media.into_iter().fold(output, Output::with_media))
}

fn attachment(image: Image) -> Result<Attachment, Error> {
    let unreadable = |reason| {
        Error::new(
            ErrorKind::InvalidOutput,
            format!("the tool gave an image that {reason}"),
        )
    };
    let mime_type = image.media_type.as_ref().map(MimeType::to_mime_type);
    let bytes = match image.data {
        DocumentSourceKind::Base64(text) => BASE64_STANDARD
            .decode(text)
            .map_err(|_| unreadable("is not Base64"))?,
        DocumentSourceKind::Raw(bytes) => bytes,
        DocumentSourceKind::String(text) => text.into_bytes(),
        DocumentSourceKind::Url(uri) | DocumentSourceKind::FileId(uri) => {
            return Ok(mime_type
                .into_iter()
                .fold(Attachment::link(uri), Attachment::with_mime_type));
        }
        DocumentSourceKind::Unknown => return Err(unreadable("has no content")),
    };
    Ok(Attachment::image(
        bytes,
        mime_type.unwrap_or("application/octet-stream"),
    ))
}

fn failure(error: ToolExecutionError) -> Error {
    let kind = match error.kind() {
        ToolErrorKind::InvalidArgs => ErrorKind::InvalidInput,
        ToolErrorKind::PermissionDenied => ErrorKind::Denied,
        ToolErrorKind::Timeout => ErrorKind::TimedOut,
        ToolErrorKind::Network | ToolErrorKind::RateLimited => ErrorKind::Unavailable,
        _ => ErrorKind::Failed,
    };
    let shown = error.model_output();
    shown
        .as_json()
        .cloned()
        .into_iter()
        .fold(Error::new(kind, shown.render()), Error::with_data)
        .with_source(error)
}
