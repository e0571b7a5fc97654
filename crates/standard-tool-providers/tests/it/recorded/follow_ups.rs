//! What we send back, against a request that the API accepted after the same reply.
//!
//! That request was another client's, with its own results and its own optional fields. So both are
//! reduced to an outline: which message holds which calls and results, and in what form.

use std::collections::{BTreeSet, HashMap};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::Context;

use super::{Record, check_each, ensure, list, records, signatures};

/// The first of these fields that is there.
fn any_of<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    let mut values = keys.iter().map(|key| &value[key]);
    values
        .find(|value| !value.is_null())
        .unwrap_or(&Value::Null)
}

/// A call or a result, on any of the APIs.
fn step(block: &Value, with_ids: bool) -> Option<Value> {
    let inner = ["function", "functionCall", "function_call", "toolUse"];
    let answers = ["functionResponse", "function_response", "toolResult"];
    let (call, result) = (any_of(block, &inner), any_of(block, &answers));
    let id_of = |value: &Value| {
        let keys = ["call_id", "tool_call_id", "tool_use_id", "toolUseId", "id"];
        let id = [any_of(block, &keys), any_of(value, &keys)]
            .into_iter()
            .find(|id| id.is_string());
        id.filter(|_| with_ids).cloned()
    };
    let kind = block["type"].as_str().unwrap_or_default();
    if block["role"] == "tool"
        || result.is_object()
        || ["tool_result", "function_call_output"].contains(&kind)
    {
        let name = any_of(result, &["name"]);
        return Some(json!({"result": id_of(result), "name": name}));
    }
    let call = match kind {
        "tool_use" | "function_call" => block,
        _ if call.is_object() && block.get("role").is_none() => call,
        _ => return None,
    };
    let arguments = any_of(call, &["arguments", "input", "args"]);
    let arguments = match arguments.as_str().map(serde_json::from_str::<Value>) {
        Some(Ok(parsed)) => json!({"as text": plain(&parsed)}),
        _ => plain(arguments),
    };
    Some(json!({"call": id_of(call), "name": call["name"], "arguments": arguments}))
}

/// Clients write absent arguments as `{}`.
fn plain(arguments: &Value) -> Value {
    if arguments.is_null() {
        json!({})
    } else {
        arguments.clone()
    }
}

/// The items that have calls or results, each as its role and those steps.
fn outline(items: &[Value], with_ids: bool) -> Vec<Value> {
    let mut outline = Vec::new();
    for item in items {
        let inner = ["content", "parts", "tool_calls"]
            .iter()
            .flat_map(|key| list(&item[key]));
        let blocks = std::iter::once(item).chain(inner);
        let steps: Vec<_> = blocks.filter_map(|block| step(block, with_ids)).collect();
        if !steps.is_empty() {
            outline.push(json!([item["role"], steps]));
        }
    }
    outline
}

/// The path and type of each field, short of a tool's own value.
fn fields(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        _ => "scalar",
    };
    found.insert(format!("{path}: {kind}"));
    for item in list(value) {
        fields(item, &format!("{path}[]"), found);
    }
    if !path.ends_with(".response") && !path.ends_with(".json") {
        for (key, inner) in value.as_object().into_iter().flatten() {
            fields(inner, &format!("{path}.{key}"), found);
        }
    }
}

fn check(record: &Record, accepted_fields: &BTreeSet<String>) -> Result<(), String> {
    let (reply, accepted) = (&record.data["response"], &record.data["accepted_follow_up"]);
    let replay = record
        .bound
        .replay(reply)
        .map_err(|error| error.to_string())?;
    let results = block_on(record.bound.answer(reply, Context::new())).unwrap();
    let ours = [replay, results.clone()].concat();

    // Where an id is optional, the other client may have left it out.
    let written = accepted.to_string();
    let has_id = |call: &Value| {
        call["id"]
            .as_str()
            .is_some_and(|id| !id.is_empty() && written.contains(id))
    };
    let with_ids = list(&record.data["expected_calls"]).iter().all(has_id);
    let (our_outline, theirs) = (outline(&ours, with_ids), outline(list(accepted), with_ids));
    // The other client may have gone on with turns of its own.
    let is_alike = !our_outline.is_empty() && theirs.starts_with(&our_outline);
    ensure(is_alike, || {
        format!("{} is not {}", json!(our_outline), json!(theirs))
    })?;

    // Google's Python SDK writes the same bytes in the other alphabet of base64.
    let (ours, given) = (Value::from(ours), signatures(reply));
    for signature in signatures(accepted) {
        let standard = signature.replace('-', "+").replace('_', "/");
        for spelling in [signature, &standard] {
            let is_lost = given.contains(&spelling) && !signatures(&ours).contains(&spelling);
            ensure(!is_lost, || format!("the signature {signature} is lost"))?;
        }
    }

    let mut our_fields = BTreeSet::new();
    fields(&results.into(), "", &mut our_fields);
    let unknown: Vec<_> = our_fields.difference(accepted_fields).collect();
    ensure(unknown.is_empty(), || {
        format!("no accepted request has {unknown:?}")
    })
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn the_replay_and_results_have_the_shape_of_an_accepted_request() {
    let mut accepted: HashMap<&str, BTreeSet<String>> = HashMap::new();
    for record in records("whole.json") {
        if let Some(follow_up) = record.data.get("accepted_follow_up") {
            fields(follow_up, "", accepted.entry(record.provider).or_default());
        }
    }
    assert!(accepted.len() >= 6, "too few APIs have a follow-up");
    check_each(
        "whole.json",
        |record| match record.data["accepted_follow_up"] {
            Value::Null => Ok(()),
            _ => check(record, &accepted[record.provider]),
        },
    );
}
