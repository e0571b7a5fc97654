//! Gemini's Interactions.

use serde_json::{Value, json};

use super::{
    api::{Api, Declaration, Loading, OutputFormat, OutputRules, StreamFormat},
    choice::Wanted,
    content::Content,
    gemini,
    history::arguments_as_object,
    media::{Blob, IMAGES, NOT_CARRIED, PDF, Unfit},
    stop::{Meaning, Reasons, Stop},
    turn::{Request, Turn, array_at, closing_text, items},
};
use crate::{
    Outcome,
    rewrite::rules::{Rules, Support},
};

const RULES: Rules = Rules {
    keyword: |keyword, value| match keyword {
        "minLength" | "maxLength" | "minProperties" | "maxProperties" | "uniqueItems"
        | "contains" | "minContains" | "maxContains" => Support::Ignored,
        _ => gemini::json_schema_keyword(keyword, value),
    },
    ..gemini::RULES
};

const REASONS: Reasons = Reasons(&[
    (Meaning::Done, &["completed", "requires_action", "idle"]),
    (Meaning::Pending, &["queued", "in_progress"]),
    (
        Meaning::Cut,
        &["incomplete", "budget_exceeded", "requires_continuation"],
    ),
    (Meaning::Failed, &["failed", "cancelled"]),
]);

const AUDIO: [&str; 12] = [
    "audio/aac",
    "audio/aiff",
    "audio/alaw",
    "audio/flac",
    "audio/l16",
    "audio/m4a",
    "audio/mpeg",
    "audio/mulaw",
    "audio/ogg",
    "audio/opus",
    "audio/wav",
    "audio/webm",
];
const VIDEO: [&str; 9] = [
    "video/3gpp",
    "video/avi",
    "video/mov",
    "video/mp4",
    "video/mpeg",
    "video/mpg",
    "video/webm",
    "video/wmv",
    "video/x-flv",
];

pub(crate) static INTERACTIONS: Api = Api {
    name: "gemini-interactions",
    tool_names: gemini::TOOL_NAMES,
    min_tools: 0,
    max_tools: 512,
    stream: StreamFormat::Interactions,
    rules: RULES,
    strict: None,
    hides_root_description: false,
    is_linted_by_default: true,
    declare: |tool| typed("function", tool),
    group: None,
    loading: Some(Loading {
        most_deferred: usize::MAX,
        hosted: || json!({"type": "tool_search"}),
        local: |search| {
            let mut search = typed("tool_search", search);
            search["execution"] = "client".into();
            search
        },
        needs_declarations: true,
        searches: |_, _| Vec::new(),
    }),
    read,
    replay,
    results: |outcomes| outcomes.iter().map(function_result).collect(),
    choose,
    output: OutputFormat {
        rules: OutputRules::AsTools,
        request: |output| {
            let format =
                json!({"type": "text", "mime_type": "application/json", "schema": output.schema});
            vec![(&["response_format"], format)]
        },
        text: |response| {
            let last = turn(response).iter().rfind(|step| is_output(step));
            last.map_or_else(String::new, |step| closing_text(items(&step["content"])))
        },
    },
};

fn typed(kind: &str, tool: Declaration<'_>) -> Value {
    let kind = ("type".to_owned(), kind.into());
    [kind]
        .into_iter()
        .chain(tool.fields("parameters"))
        .collect()
}

fn choose(wanted: Wanted<'_>) -> Option<Value> {
    let allowed = |mode, names| json!({"allowed_tools": {"mode": mode, "tools": names}});
    Some(match wanted {
        Wanted::Auto => "auto".into(),
        Wanted::None => "none".into(),
        Wanted::Required => "any".into(),
        Wanted::Tool(name) => allowed("any", vec![name]),
        Wanted::Subset { names, is_required } => {
            allowed(if is_required { "any" } else { "validated" }, names)
        }
    })
}

/// An interaction that was fetched by its id has earlier turns too, whose calls have their results.
fn turn(response: &Value) -> &[Value] {
    let is_from_caller =
        |step: &Value| step["type"] == "user_input" || step["type"] == "function_result";
    let last = items(&response["steps"]).rsplit(is_from_caller).next();
    last.unwrap_or_default()
}

fn is_call(step: &Value) -> bool {
    step["type"] == "function_call"
}

fn is_output(step: &Value) -> bool {
    step["type"] == "model_output"
}

fn read(response: &Value) -> Result<Turn, String> {
    array_at(response, "/steps")?;
    let steps = turn(response);
    let mut calls = Vec::new();
    for step in steps.iter().filter(|step| is_call(step)) {
        calls.push(Request::with_id(
            &step["id"],
            &step["name"],
            &step["arguments"],
        )?);
    }
    let has_failed = |step: &&Value| is_output(step) && !step["error"].is_null();
    let stop = match steps.iter().find(has_failed) {
        Some(step) => Stop::new(Meaning::Failed, "error").with_detail(&step["error"]["message"]),
        None => REASONS.read(&response["status"]),
    };
    Ok(Turn::new(calls, stop, steps.last().is_some_and(is_call)))
}

fn replay(response: &Value, _: &Stop) -> Vec<Value> {
    let mut steps = turn(response).to_vec();
    steps.retain(|step| !is_output(step) || !items(&step["content"]).is_empty());
    for call in steps.iter_mut().filter(|step| is_call(step)) {
        arguments_as_object(call, "arguments");
    }
    steps
}

fn function_result(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, block);
    let is_error = content.is_error;
    // An array would be read as a list of content, so only an object goes as it is.
    let result = match content
        .structure("$ref")
        .filter(|value| value.is_object() && content.blocks.is_empty())
    {
        Some(object) => object,
        None => {
            let text = content.text();
            content.text_or_blocks(text, "text")
        }
    };
    let mut step = json!({
        "type": "function_result",
        "call_id": outcome.id(),
        "name": outcome.ticket.name,
        "result": result,
    });
    if !outcome.ticket.loaded.is_empty() {
        step["result"] = outcome.ticket.loaded.iter().map(loaded).collect();
    }
    if is_error {
        step["is_error"] = true.into();
    }
    step
}

fn loaded(declaration: &Value) -> Value {
    let fields = declaration.as_object().into_iter().flatten();
    let kept = fields.filter(|(key, _)| *key != "defer_loading");
    kept.map(|(key, value)| (key, value.clone())).collect()
}

fn block(blob: &Blob<'_>) -> Result<Value, Unfit> {
    // The API has names of its own for these two.
    let mime_type = match blob.mime_type.as_str() {
        "audio/mp4" => "audio/m4a",
        "video/quicktime" => "video/mov",
        other => other,
    };
    let kinds: [(&str, &[&str]); 4] = [
        ("image", &IMAGES),
        ("audio", &AUDIO),
        ("video", &VIDEO),
        ("document", &[PDF, "text/csv"]),
    ];
    let (kind, _) = kinds
        .iter()
        .find(|(_, types)| types.contains(&mime_type))
        .ok_or(NOT_CARRIED)?;
    Ok(json!({"type": kind, "mime_type": mime_type, "data": blob.base64()}))
}
