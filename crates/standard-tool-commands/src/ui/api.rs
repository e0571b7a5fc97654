//! What the page asks of the server. It is private to the page, and may change with it.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use standard_tool::{
    Attachment, AttachmentKind, Context, Error, ErrorKind, InputLimit, StandardTool, Tool, ToolSet,
};
use standard_tool_providers::Provider;
use standard_tool_schema::{Document, digits};
use tokio::sync::watch;

use super::{form, questions::Questions};
use crate::{Failure, Source, check::column::Column, identity::Identity, terminal};

/// The tools just now, and the servers whose tools are missing.
pub(super) struct Offer {
    tools: ToolSet,
    troubles: Vec<(String, String)>,
}

impl Offer {
    pub(super) fn of(source: &Source) -> Self {
        Self {
            tools: source.list.tools.clone(),
            troubles: source.troubles.clone(),
        }
    }
}

struct Site {
    name: String,
    offer: watch::Receiver<Offer>,
    context: Context,
    questions: Arc<Questions>,
}

type Parameters = Query<HashMap<String, String>>;
type Refused = (StatusCode, String);
type Reply = Result<Json<Value>, Refused>;

pub(super) fn routes(
    offer: watch::Receiver<Offer>,
    context: Context,
    identity: Identity,
) -> Router {
    Router::new()
        .route("/tools", get(catalog))
        .route("/search", get(search))
        .route("/schema", get(schema))
        .route("/binding", get(binding))
        .route("/preview", post(preview))
        .route("/call", post(run))
        .route("/answer", post(answer))
        .with_state(Arc::new(Site {
            name: identity.name,
            offer,
            context,
            questions: Arc::default(),
        }))
}

impl Site {
    fn tool(&self, parameters: &Parameters) -> Result<Tool, Refused> {
        let name = parameters.get("tool").map_or("", String::as_str);
        self.offer
            .borrow()
            .tools
            .find(name)
            .cloned()
            .map_err(|error| (StatusCode::NOT_FOUND, error.to_string()))
    }

    fn input_limit(&self, tool: &Tool) -> usize {
        tool.definition()
            .input_limit()
            .unwrap_or(self.context.get().unwrap_or(&InputLimit::DEFAULT).bytes())
    }

    /// The text of a tool's arguments, which a request's body holds.
    async fn arguments(
        &self,
        tool: &Tool,
        headers: &HeaderMap,
        body: Body,
    ) -> Result<String, Refused> {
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
        let limit = self.input_limit(tool);
        let too_large = |_| {
            (
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the arguments are larger than {limit} bytes"),
            )
        };
        let bytes = axum::body::to_bytes(body, limit).await.map_err(too_large)?;
        String::from_utf8(bytes.into()).map_err(unprocessable)
    }
}

/// A reply whose long numbers have all their digits.
fn exactly(reply: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], digits::write(reply)).into_response()
}

fn input_document(tool: &Tool) -> Result<Document, Refused> {
    let schema = tool.input_json_schema().map_err(unprocessable)?;
    Ok(Document::new(&schema.unwrap_or(Value::Bool(true))))
}

fn unprocessable(error: impl ToString) -> Refused {
    (StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
}

async fn catalog(State(site): State<Arc<Site>>) -> Json<Value> {
    let tools = site.offer.borrow().tools.clone();
    let tools = tools.iter().map(Tool::definition).map(|tool| {
        json!({
            "name": tool.name(),
            "title": tool.title(),
            "description": tool.description(),
            "readOnly": tool.meta().read_only() == Some(true),
            "destructive": tool.meta().destructive() == Some(true),
            "needsApproval": tool.meta().needs_approval(),
        })
    });
    let providers = Provider::all()
        .map(|provider| json!({"name": provider.name(), "strict": provider.supports_strict()}));
    Json(
        json!({"name": site.name, "troubles": site.offer.borrow().troubles, "tools": tools.collect::<Value>(), "providers": providers.collect::<Value>()}),
    )
}

/// The names of the tools that match, best first.
async fn search(State(site): State<Arc<Site>>, parameters: Parameters) -> Json<Value> {
    let tools = site.offer.borrow().tools.clone();
    let query = parameters.get("query").map_or("", String::as_str);
    let found = tools.search(query, tools.len());
    Json(found.into_iter().map(Tool::name).collect())
}

async fn schema(State(site): State<Arc<Site>>, parameters: Parameters) -> Reply {
    let tool = site.tool(&parameters)?;
    let document = input_document(&tool)?;
    let says_nothing = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" => value == "object",
        "properties" => *value == json!({}),
        "required" => *value == json!([]),
        "additionalProperties" => *value == false,
        other => ["$schema", "title", "description"].contains(&other),
    };
    let takes_nothing = tool.definition().input_schema().is_none()
        || document
            .root
            .as_object()
            .is_some_and(|root| root.iter().all(says_nothing));
    let mut form = form::describe(document);
    form["takesNothing"] = takes_nothing.into();
    form["inputLimit"] = site.input_limit(&tool).into();
    Ok(Json(form))
}

/// One tool's part of what `export` and `check` print. The whole set is bound, since a tool's
/// declared name and its share of a request's budget depend on the others.
async fn binding(State(site): State<Arc<Site>>, parameters: Parameters) -> Reply {
    let tool = site.tool(&parameters)?;
    let provider: Provider = parameters
        .get("provider")
        .map_or("", String::as_str)
        .parse()
        .map_err(unprocessable)?;
    let strict = parameters
        .get("strict")
        .is_some_and(|strict| strict == "true");
    let tools = site.offer.borrow().tools.clone();
    let column = Column::new(provider.strict(strict), &tools, &[]);
    let rows = column.rows.iter().filter(|row| row.tool == tool.name());
    Ok(Json(json!({
        "declarations": column.list_of_one(tool.name()),
        "report": rows.map(|row| row.to_json()).collect::<Value>(),
        "tooMany": column.too_many,
    })))
}

/// The arguments without their secrets, for the question before a destructive call. It runs nothing.
async fn preview(
    State(site): State<Arc<Site>>,
    parameters: Parameters,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refused> {
    let tool = site.tool(&parameters)?;
    let text = site.arguments(&tool, &headers, body).await?;
    let arguments = digits::read(&text).map_err(unprocessable)?;
    Ok(exactly(
        &input_document(&tool)?.masked(&arguments, "••••••"),
    ))
}

/// A line for each question that the call has, and then one with its outcome. When the page cancels, the
/// connection closes and the body is dropped, which cancels the call.
async fn run(
    State(site): State<Arc<Site>>,
    parameters: Parameters,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refused> {
    let tool = site.tool(&parameters)?;
    let input = standard_tool::Json::from_text(site.arguments(&tool, &headers, body).await?);
    let lines = site
        .questions
        .during(site.context.clone(), |context| async move {
            digits::write(&match tool.execute(input, context).await {
                Ok(output) => {
                    let media: Value = output.media().iter().map(media).collect();
                    let value = digits::read_output(output.json());
                    json!({"output": {"value": value, "text": output.text(), "media": media}})
                }
                Err(error) => failure(&tool, &error),
            })
        });
    Ok((
        [(CONTENT_TYPE, "application/jsonl")],
        Body::from_stream(lines),
    )
        .into_response())
}

/// The user's yes or no. Another site's form can't post JSON.
async fn answer(
    State(site): State<Arc<Site>>,
    Json((id, is_approved)): Json<(String, bool)>,
) -> StatusCode {
    if site.questions.answer(&id, is_approved) {
        StatusCode::NO_CONTENT
    } else {
        StatusCode::NOT_FOUND
    }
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
    let mut data = error.data_json().as_ref().map(digits::read_output);
    // An imported error without data of its own repeats its media there.
    data.take_if(|data| {
        !error.media().is_empty()
            && data.as_object().is_some_and(|it| it.len() == 1)
            && data["content"].is_array()
    });
    let media: Value = error.media().iter().map(media).collect();
    json!({"error": {"kind": kind, "message": message, "issues": error.issues(), "data": data, "media": media}})
}
