//! Gemini's Interactions.

use serde_json::{Value, json};

use super::{
    api::Api,
    content::{Blob, Content, IMAGES, PDF},
    gemini,
    turn::{Request, Turn, array_at},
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

pub(crate) static INTERACTIONS: Api = Api {
    name: "gemini-interactions",
    tool_names: gemini::TOOL_NAMES,
    min_tools: 0,
    max_tools: 512,
    rules: RULES,
    strict: None,
    declare: |tool| {
        [("type".to_owned(), "function".into())]
            .into_iter()
            .chain(tool.fields("parameters"))
            .collect()
    },
    group: None,
    read: |response| {
        let steps = array_at(response, "/steps")?;
        // An interaction that was fetched by its id has earlier turns too, whose calls have their results already.
        let is_from_caller =
            |step: &Value| step["type"] == "user_input" || step["type"] == "function_result";
        let turn = steps.rsplit(is_from_caller).next().unwrap_or_default();
        let calls = turn.iter().filter(|step| step["type"] == "function_call");
        let calls =
            calls.map(|step| Request::with_id(&step["id"], &step["name"], &step["arguments"]));
        Ok(Turn {
            calls: calls.collect::<Result<_, _>>()?,
            replay: turn.to_vec(),
        })
    },
    results: |outcomes| outcomes.iter().map(function_result).collect(),
};

fn function_result(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, block);
    let is_error = content.is_error;
    // An array would be read as a list of content, so only an object goes as it is.
    let result = match content
        .structure("$ref")
        .filter(|value| value.is_object() && content.blocks.is_empty())
    {
        Some(object) => object.clone(),
        None => {
            let text = content.text();
            content.text_or_blocks(text, "text")
        }
    };
    let mut step = json!({"type": "function_result", "call_id": outcome.id, "name": outcome.name, "result": result});
    if is_error {
        step["is_error"] = true.into();
    }
    step
}

fn block(blob: &Blob<'_>) -> Option<Value> {
    let kind = match blob.mime_type.split('/').next()? {
        "image" if blob.is_any(&IMAGES) => "image",
        kind @ ("audio" | "video") => kind,
        _ => blob.is_any(&[PDF, "text/csv"]).then_some("document")?,
    };
    Some(json!({"type": kind, "mime_type": blob.mime_type, "data": blob.base64()}))
}
