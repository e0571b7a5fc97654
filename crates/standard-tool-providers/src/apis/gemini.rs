//! Gemini's `generateContent`, with either of its two schema fields.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::Api,
    content::{Content, PDF},
    turn::{Request, Turn, array_at},
};
use crate::{
    Outcome,
    rewrite::rules::{Literals, Objects, References, Rules, Support},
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

const OPENAPI_RULES: Rules = Rules {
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
    ..Rules::CLOSED
};

pub(crate) static JSON_SCHEMA: Api = Api {
    name: "gemini",
    tool_names: TOOL_NAMES,
    min_tools: 0,
    max_tools: 512,
    rules: RULES,
    strict: None,
    declare: |tool| tool.fields("parametersJsonSchema").into(),
    group: Some("functionDeclarations"),
    read,
    results,
};

pub(crate) static OPENAPI: Api = Api {
    name: "gemini-openapi",
    rules: OPENAPI_RULES,
    declare: |tool| {
        // A function without parameters leaves the field out.
        let has_parameters = tool.schema["properties"] != json!({});
        tool.fields("parameters")
            .into_iter()
            .filter(|(key, _)| has_parameters || key != "parameters")
            .collect()
    },
    strict: None,
    ..JSON_SCHEMA
};

fn read(response: &Value) -> Result<Turn, String> {
    if let Some(reason) = response["promptFeedback"].get("blockReason") {
        return Err(format!("the prompt was blocked ({reason})"));
    }
    let candidate = array_at(response, "/candidates")?
        .first()
        .ok_or("its `candidates` are empty")?;
    // The Python SDK writes its names in snake case.
    let parts = candidate["content"]["parts"]
        .as_array()
        .into_iter()
        .flatten();
    let calls = parts
        .flat_map(|part| [&part["functionCall"], &part["function_call"]])
        .filter(|call| call.is_object());
    let calls: Vec<Request> = calls
        .map(|call| Request::new(&call["id"], &call["name"], &call["args"]))
        .collect();
    if calls.is_empty() && candidate["finishReason"] == "MALFORMED_FUNCTION_CALL" {
        return Err("the model wrote a call that could not be read (MALFORMED_FUNCTION_CALL); send the request again"
            .to_owned());
    }
    Ok(Turn {
        calls,
        replay: candidate.get("content").cloned().into_iter().collect(),
    })
}

fn results(outcomes: &[Outcome]) -> Vec<Value> {
    vec![
        json!({"role": "user", "parts": outcomes.iter().map(function_response).collect::<Value>()}),
    ]
}

fn function_response(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, |blob| {
        let is_carried = blob.is_any(&["image/png", "image/jpeg", "image/webp", PDF]);
        is_carried
            .then(|| json!({"inlineData": {"mimeType": blob.mime_type, "data": blob.base64()}}))
    });
    // `output` and `error` have a meaning at the top, so the value is always wrapped. `$ref` has one at any depth.
    let value = content
        .structure("$ref")
        .cloned()
        .unwrap_or_else(|| content.text().into());
    let mut response = json!({"name": outcome.name, "response": {(if content.is_error { "error" } else { "output" }): value}});
    if let Some(id) = outcome.id() {
        response["id"] = id.into();
    }
    if !content.blocks.is_empty() {
        response["parts"] = content.blocks.into();
    }
    json!({"functionResponse": response})
}
