//! Gemini's `generateContent`, with either of its two schema fields.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::{Api, OutputFormat, OutputRules, StreamFormat},
    choice::Wanted,
    content::Content,
    history::arguments_as_object,
    media::{NOT_CARRIED, PDF},
    spelling::field,
    stop::{Meaning, Reasons, Stop},
    turn::{Request, Turn, array_at, items},
};
use crate::{
    Outcome,
    rewrite::rules::{AsWritten, Literals, Objects, References, Rules, Support},
};

pub(super) const TOOL_NAMES: NameRule = NameRule::new(".:-", 128).starting_with_letter();

pub(super) const RULES: Rules = Rules {
    not_at_root: &[],
    references: References::Escapable,
    constants: false,
    required_are_declared: true,
    keyword: json_schema_keyword,
    ..Rules::OPEN
};

pub(super) fn json_schema_keyword(keyword: &str, _: &Value) -> Support {
    if keyword.starts_with("exclusiveM") {
        Support::Ignored
    } else {
        Support::Kept
    }
}

pub(super) const OPENAPI_RULES: Rules = Rules {
    // Vertex refuses the whole request for any key beside `anyOf`.
    annotated_unions: false,
    references: References::None,
    objects: Objects::Declared,
    literals: Literals::Strings,
    constants: false,
    keys: Some(NameRule::new("", 64).starting_with_letter()),
    keyword: |keyword, value| {
        Support::kept_if(match keyword {
            "title" | "example" | "minimum" | "maximum" | "minLength" | "maxLength" | "pattern"
            | "minItems" | "maxItems" | "minProperties" | "maxProperties" => true,
            "default" => !value.is_null(),
            "format" => ["date-time", "date", "email", "byte", "password"]
                .iter()
                .any(|format| value == format),
            _ => false,
        })
    },
    openapi: true,
    as_written: AsWritten {
        takes: |node, keyword| match keyword {
            "anyOf" => node.len() == 1,
            _ => ["default", "format", "nullable", "propertyOrdering"].contains(&keyword),
        },
        ..AsWritten::PLAIN
    },
    ..Rules::CLOSED
};

/// `responseJsonSchema` reads far fewer keywords than a tool's parameters may have.
const OUTPUT_RULES: Rules = Rules {
    references: References::ThroughOptional,
    annotated_references: false,
    literals: Literals::Strings,
    constants: false,
    keyword: |keyword, _| {
        let read = [
            "title", "format", "minimum", "maximum", "minItems", "maxItems",
        ];
        Support::kept_if(read.contains(&keyword))
    },
    ..Rules::CLOSED
};

pub(super) const REASONS: Reasons = Reasons(&[
    (Meaning::Done, &["STOP"]),
    (Meaning::Cut, &["MAX_TOKENS", "CONTINUATION"]),
    (
        Meaning::Refused,
        &[
            "SAFETY",
            "RECITATION",
            "LANGUAGE",
            "BLOCKLIST",
            "PROHIBITED_CONTENT",
            "SPII",
            "MODEL_ARMOR",
            "ESCALATION",
            "PUP_LIMITED_DISABLED",
            "IMAGE_SAFETY",
            "IMAGE_PROHIBITED_CONTENT",
            "IMAGE_RECITATION",
        ],
    ),
    (
        Meaning::Failed,
        &[
            "MALFORMED_FUNCTION_CALL",
            "MALFORMED_RESPONSE",
            "UNEXPECTED_TOOL_CALL",
            "TOO_MANY_TOOL_CALLS",
            "MISSING_THOUGHT_SIGNATURE",
            "OTHER",
            "IMAGE_OTHER",
            "NO_IMAGE",
        ],
    ),
]);

const MIME_TYPE: &[&str] = &["generationConfig", "responseMimeType"];
/// A request may have only one of these two.
const JSON_SCHEMA_FIELD: &[&str] = &["generationConfig", "responseJsonSchema"];
const OPENAPI_FIELD: &[&str] = &["generationConfig", "responseSchema"];

pub(crate) static JSON_SCHEMA: Api = Api {
    name: "gemini",
    tool_names: TOOL_NAMES,
    min_tools: 0,
    max_tools: 512,
    stream: StreamFormat::GenerateContent,
    rules: RULES,
    strict: None,
    hides_root_description: false,
    is_linted_by_default: true,
    declare: |tool| tool.fields("parametersJsonSchema").into(),
    group: Some("functionDeclarations"),
    loading: None,
    read,
    replay,
    results,
    choose,
    output: OutputFormat {
        rules: OutputRules::Own(&OUTPUT_RULES),
        request: |output| {
            vec![
                (MIME_TYPE, "application/json".into()),
                (JSON_SCHEMA_FIELD, output.schema),
                (OPENAPI_FIELD, Value::Null),
            ]
        },
        text: answer,
    },
};

pub(crate) static OPENAPI: Api = Api {
    name: "gemini-openapi",
    rules: OPENAPI_RULES,
    // No closed object suits it, and no open one suits a strict mode.
    is_linted_by_default: false,
    declare: |tool| {
        // A function without parameters leaves the field out.
        let has_parameters = tool.schema["properties"] != json!({});
        tool.fields("parameters")
            .into_iter()
            .filter(|(key, _)| has_parameters || key != "parameters")
            .collect()
    },
    strict: None,
    output: OutputFormat {
        rules: OutputRules::AsTools,
        request: |output| {
            vec![
                (MIME_TYPE, "application/json".into()),
                (OPENAPI_FIELD, output.schema),
                (JSON_SCHEMA_FIELD, Value::Null),
            ]
        },
        text: answer,
    },
    ..JSON_SCHEMA
};

fn choose(wanted: Wanted<'_>) -> Option<Value> {
    Some(match wanted {
        Wanted::Auto => json!({"mode": "AUTO"}),
        Wanted::None => json!({"mode": "NONE"}),
        Wanted::Required => json!({"mode": "ANY"}),
        Wanted::Tool(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
        Wanted::Subset { names, is_required } => json!({
            "mode": if is_required { "ANY" } else { "VALIDATED" },
            "allowedFunctionNames": names,
        }),
    })
}

fn parts(response: &Value) -> &[Value] {
    items(&response["candidates"][0]["content"]["parts"])
}

fn call_in(part: &Value) -> Option<&Value> {
    Some(field(part, "functionCall")).filter(|call| call.is_object())
}

fn read(response: &Value) -> Result<Turn, String> {
    let feedback = field(response, "promptFeedback");
    if let Some(reason) = field(feedback, "blockReason").as_str() {
        let detail = field(feedback, "blockReasonMessage");
        let stop = Stop::new(Meaning::Blocked, reason).with_detail(detail);
        return Ok(Turn::new(Vec::new(), stop, false));
    }
    let candidate = array_at(response, "/candidates")?
        .first()
        .ok_or("its `candidates` are empty")?;
    let takes_media = takes_media(field(response, "modelVersion"));
    let mut calls = Vec::new();
    for sent in parts(response).iter().filter_map(call_in) {
        let mut call = Request::new(&sent["id"], &sent["name"], &sent["args"]);
        call.ticket.takes_media = takes_media;
        call.is_cut = *field(sent, "willContinue") == true;
        calls.push(call);
    }
    let detail = field(candidate, "finishMessage");
    let stop = read_reason(field(candidate, "finishReason")).with_detail(detail);
    let last = parts(response).iter().rfind(|part| part["text"] != "");
    Ok(Turn::new(calls, stop, last.and_then(call_in).is_some()))
}

/// Google's libraries also write a reason as its number, or as `FinishReason.SAFETY`.
fn read_reason(reason: &Value) -> Stop {
    match reason.as_u64() {
        Some(0 | 1) => Stop::new(Meaning::Done, "STOP"),
        Some(2) => Stop::new(Meaning::Cut, "MAX_TOKENS"),
        Some(3) => Stop::new(Meaning::Refused, "SAFETY"),
        // From here on, Vertex and the Gemini API number their reasons differently.
        Some(number) => Stop::new(Meaning::Failed, &number.to_string()),
        None => {
            let name = reason.as_str().unwrap_or_default();
            REASONS.read(&name.trim_start_matches("FinishReason.").into())
        }
    }
}

/// Before Gemini 3, media in a result is a 400. A model without a version is taken to be recent.
fn takes_media(model: &Value) -> bool {
    let name = model.as_str().unwrap_or_default();
    let Some((_, rest)) = name.split_once("gemini-") else {
        return true;
    };
    // As in `gemini-live-2.5-flash`. A date, as in `gemini-exp-1206`, reads as a late version.
    let version = rest.split('-').find_map(|word| word.parse::<f32>().ok());
    version.is_none_or(|version| version >= 3.0)
}

fn replay(response: &Value, _: &Stop) -> Vec<Value> {
    let mut kept = Vec::new();
    for part in parts(response) {
        let is_signed = !field(part, "thoughtSignature").is_null();
        if (part["text"] == "" && !is_signed) || *part == json!({}) {
            continue;
        }
        let mut part = part.clone();
        for key in ["functionCall", "function_call"] {
            // Arguments may be left out.
            if !part[key]["args"].is_null() {
                arguments_as_object(&mut part[key], "args");
            }
        }
        kept.push(part);
    }
    if kept.is_empty() {
        return Vec::new();
    }
    vec![json!({"role": "model", "parts": kept})]
}

fn answer(response: &Value) -> String {
    let spoken = parts(response).iter().filter(|it| it["thought"] != true);
    spoken.filter_map(|part| part["text"].as_str()).collect()
}

fn results(outcomes: &[Outcome]) -> Vec<Value> {
    let parts: Value = outcomes.iter().map(function_response).collect();
    vec![json!({"role": "user", "parts": parts})]
}

fn function_response(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, |blob| {
        if !blob.is_any(&["image/png", "image/jpeg", "image/webp", PDF]) {
            return Err(NOT_CARRIED);
        }
        Ok(json!({"inlineData": {"mimeType": blob.mime_type, "data": blob.base64()}}))
    });
    // `output` and `error` have a meaning at the top, so the value is always wrapped. `$ref` has one at any depth.
    let value = content
        .structure("$ref")
        .unwrap_or_else(|| content.text().into());
    let key = if content.is_error { "error" } else { "output" };
    let mut response = json!({"name": outcome.ticket.name, "response": {key: value}});
    if let Some(id) = outcome.id() {
        response["id"] = id.into();
    }
    if !content.blocks.is_empty() {
        response["parts"] = content.blocks.into();
    }
    json!({"functionResponse": response})
}
