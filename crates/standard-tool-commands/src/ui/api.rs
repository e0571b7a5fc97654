//! What the page asks of the server. It is private to the page, and may change with it.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use standard_tool::{
    Attachment, AttachmentKind, Context, Error, ErrorKind, InputLimit, StandardTool, Tool, ToolSet,
};
use standard_tool_providers::Provider;
use standard_tool_schema::Document;
use tokio::sync::watch;

use super::form;
use crate::{Failure, identity::Identity, terminal};

struct Site {
    name: String,
    tools: watch::Receiver<ToolSet>,
    context: Context,
}

type Parameters = Query<HashMap<String, String>>;
type Refused = (StatusCode, String);
type Reply = Result<Json<Value>, Refused>;

pub(super) fn routes(
    tools: watch::Receiver<ToolSet>,
    context: Context,
    identity: Identity,
) -> Router {
    Router::new()
        .route("/tools", get(catalog))
        .route("/schema", get(schema))
        .route("/binding", get(binding))
        .route("/call", post(call))
        .with_state(Arc::new(Site {
            name: identity.name,
            tools,
            context,
        }))
}

impl Site {
    fn tool(&self, parameters: &Parameters) -> Result<Tool, Refused> {
        let name = parameters.get("tool").map_or("", String::as_str);
        self.tools
            .borrow()
            .find(name)
            .cloned()
            .map_err(|error| (StatusCode::NOT_FOUND, error.to_string()))
    }
}

fn unprocessable(error: impl ToString) -> Refused {
    (StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
}

async fn catalog(State(site): State<Arc<Site>>) -> Json<Value> {
    let tools = site.tools.borrow().clone();
    let tools = tools.iter().map(Tool::definition).map(|tool| {
        json!({
            "name": tool.name(),
            "title": tool.title(),
            "description": tool.description(),
            "readOnly": tool.meta().read_only() == Some(true),
            "destructive": tool.meta().destructive() == Some(true),
        })
    });
    let providers = Provider::all()
        .map(|provider| json!({"name": provider.name(), "strict": provider.supports_strict()}));
    Json(
        json!({"name": site.name, "tools": tools.collect::<Value>(), "providers": providers.collect::<Value>()}),
    )
}

/// The page reads only `form`. The other keys are released, and so they stay.
async fn schema(State(site): State<Arc<Site>>, parameters: Parameters) -> Reply {
    let schema = site
        .tool(&parameters)?
        .input_json_schema()
        .map_err(unprocessable)?;
    let document = Document::new(&schema.unwrap_or(Value::Bool(true)));
    let mut reply = json!({"root": document.root, "definitions": document.definitions});
    reply["form"] = form::describe(document);
    Ok(Json(reply))
}

async fn binding(State(site): State<Arc<Site>>, parameters: Parameters) -> Reply {
    let alone = ToolSet::from_tools([site.tool(&parameters)?]).map_err(unprocessable)?;
    let provider: Provider = parameters
        .get("provider")
        .map_or("", String::as_str)
        .parse()
        .map_err(unprocessable)?;
    let strict = parameters
        .get("strict")
        .is_some_and(|strict| strict == "true");
    let bound = provider
        .strict(strict)
        .skip_refused(true)
        .bind(&alone)
        .map_err(unprocessable)?;
    Ok(Json(
        json!({"declarations": bound.declarations(), "report": bound.report().iter().collect::<Vec<_>>()}),
    ))
}

/// When the page cancels, the connection closes and this future is dropped, which cancels the call.
async fn call(
    State(site): State<Arc<Site>>,
    parameters: Parameters,
    headers: HeaderMap,
    body: Body,
) -> Reply {
    // Another site's form can post text, but not JSON.
    let content_type = headers
        .get(CONTENT_TYPE)
        .and_then(|value| value.to_str().ok()?.split(';').next());
    if !content_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
        return Err((
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "send the arguments as application/json".to_owned(),
        ));
    }
    let tool = site.tool(&parameters)?;
    let usual = site.context.get().unwrap_or(&InputLimit::DEFAULT).bytes();
    let limit = usual.max(tool.definition().input_limit().unwrap_or(0));
    let too_large = |_| {
        (
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the arguments are larger than {limit} bytes"),
        )
    };
    let bytes = axum::body::to_bytes(body, limit).await.map_err(too_large)?;
    let text = String::from_utf8(bytes.into()).map_err(unprocessable)?;

    Ok(Json(
        match tool
            .execute(standard_tool::Json::from_text(text), site.context.clone())
            .await
        {
            Ok(output) => {
                let media: Value = output.media().iter().map(media).collect();
                json!({"output": {"value": output.to_value(), "text": output.text(), "media": media}})
            }
            Err(error) => failure(&tool, &error),
        },
    ))
}

fn media(item: &Attachment) -> Value {
    let kind = match item.kind() {
        AttachmentKind::Image => "image",
        AttachmentKind::Audio => "audio",
        AttachmentKind::Link => "link",
        _ => "resource",
    };
    let data = BASE64_STANDARD.encode(if item.text().is_none() {
        item.bytes()
    } else {
        &[]
    });
    json!({"kind": kind, "mimeType": item.mime_type(), "uri": item.uri(), "name": item.name(), "text": item.text(), "data": data})
}

/// The page reads what a model would. The causes are for the operator, who may be someone else.
fn failure(tool: &Tool, error: &Error) -> Value {
    if error.kind() != ErrorKind::InvalidInput && std::error::Error::source(error).is_some() {
        terminal::warn(format!("`{}`: {}", tool.name(), Failure::of_call(error)));
    }
    let (kind, message) = (error.kind().as_str(), error.to_string());
    json!({"error": {"kind": kind, "message": message, "issues": error.issues(), "data": error.data()}})
}
