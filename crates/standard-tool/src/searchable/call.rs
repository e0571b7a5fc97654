//! `call_tool`.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value, json};
use standard_tool_schema::{
    ops::object_root::{INPUT, wrap_issues},
    validate::Origin,
    words::{nearest, phrases},
};

use super::{
    behind::Behind,
    names,
    signature::{arguments_of, brief},
};
use crate::{
    CallId, Context, Definition, Error, ErrorKind, InputLimit, Issue, Json, Meta, Output,
    RawSchema, StandardTool, Tool, ToolSet,
    layer::{SECRET_ARGUMENTS, boundary},
};

const ARGUMENTS: &str = "arguments";
/// The bytes that a call may have around its arguments.
const ENVELOPE: usize = 1_024;

/// It has no description or hints until it is put in front of some tools.
pub(super) fn tool(name: String) -> Tool {
    // It is closed, or arguments that were put beside `name` would be lost, and the call would run.
    let schema = json!({
        "type": "object",
        "properties": {
            "name": {"description": "The tool's name, as the search gave it.", "type": "string"},
            ARGUMENTS: {
                "description": "That tool's arguments, by name.",
                "type": "object",
                "additionalProperties": true,
            },
        },
        "required": ["name"],
        "additionalProperties": false,
    });
    let definition = Definition::new(name, "")
        .with_input_schema(RawSchema::trusted(schema, Origin::Written))
        // This schema can't say which of a hidden tool's arguments are secret.
        .with_meta(Meta::new().with(SECRET_ARGUMENTS, true));
    Tool::from_definition(definition, run)
}

pub(super) fn describe(front: &Tool, hidden: &ToolSet) -> Tool {
    let search = names::sibling(front.name(), names::CALL, names::SEARCH);
    let description = format!(
        "Runs a tool that `{search}` has found. A tool that is listed here is called directly."
    );
    let front = front
        .with_description(description)
        .with_meta(least_safe_hints(hidden));

    let limits = hidden.iter().map(|tool| tool.definition().input_limit());
    if limits.clone().all(|limit| limit.is_none()) {
        return front;
    }
    let usual = InputLimit::DEFAULT.bytes();
    let largest = limits.map(|limit| limit.unwrap_or(usual)).max();
    front.input_limit_within(largest.unwrap_or(usual), ENVELOPE)
}

/// A hint that a tool doesn't give is taken at its worst, as MCP's clients take it.
fn least_safe_hints(tools: &ToolSet) -> Meta {
    let (mut read_only, mut idempotent) = (true, true);
    let (mut destructive, mut open_world) = (false, false);
    for tool in tools {
        let meta = tool.definition().meta();
        let only_reads = meta.read_only() == Some(true);
        read_only &= only_reads;
        idempotent &= meta.idempotent().unwrap_or(only_reads);
        destructive |= meta.destructive().unwrap_or(!only_reads);
        open_world |= meta.open_world().unwrap_or(true);
    }
    Meta::new()
        .with(Meta::READ_ONLY, read_only)
        .with(Meta::DESTRUCTIVE, destructive)
        .with(Meta::IDEMPOTENT, idempotent)
        .with(Meta::OPEN_WORLD, open_world)
}

async fn run(input: Json, mut context: Context) -> Result<Output, Error> {
    let behind = Behind::take_from(&mut context)?;
    let name = member(&input, "name").map(Json::into_value).transpose()?;
    let name = name.as_ref().and_then(Value::as_str).unwrap_or_default();
    let Some(tool) = behind.tools.get(name) else {
        return Err(unknown(name, &behind));
    };
    let arguments = member(&input, ARGUMENTS).unwrap_or_else(|| json!({}).into());
    drop(input);

    // It is a new call, with a span of its own, and yet the one that the caller gave its id to.
    let mut context = boundary::for_handler(context);
    if let Some(id) = context.get::<CallId>() {
        context.insert(CallId::new(id.as_str()));
    }
    let result = run_hidden(tool, arguments, context).await;
    result.map_err(|error| with_signature(error, tool))
}

/// A tool whose input is no object gets it as the argument `input`.
async fn run_hidden(tool: &Tool, arguments: Json, context: Context) -> Result<Output, Error> {
    let is_wrapped = || arguments_of(tool).is_some_and(|root| root.is_wrapped);
    match member(&arguments, INPUT) {
        Some(input) if is_wrapped() => {
            let result = tool.execute(input, context).await;
            result.map_err(|error| wrap_issues(error, INPUT))
        }
        _ => tool.execute(arguments, context).await,
    }
}

/// One member of an object. Text stays text, since a tree would round a long number.
fn member(object: &Json, key: &str) -> Option<Json> {
    let Some(mut rest) = object.as_text() else {
        return object.as_value()?.get(key).cloned().map(Json::from);
    };
    let mut found = None;
    while let Some(more) = rest.trim_start().strip_prefix(['{', ',']) {
        let mut keys = Deserializer::from_str(more).into_iter::<String>();
        let is_wanted = keys.next()?.ok()? == key;
        let value = more[keys.byte_offset()..].trim_start().strip_prefix(':')?;
        let mut values = Deserializer::from_str(value).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (value, after) = value.split_at(values.byte_offset());
        if is_wanted {
            found = Some(value);
        }
        rest = after;
    }
    found.map(Json::from_text)
}

fn unknown(name: &str, behind: &Behind) -> Error {
    let near = match nearest(name, behind.tools.iter().map(Tool::name)) {
        Some(nearest) => vec![nearest],
        // It may lack its server's prefix.
        None => behind.search(name, 3).into_iter().map(Tool::name).collect(),
    };
    let hint = if near.is_empty() {
        "search for one.".to_owned()
    } else {
        format!("did you mean {}?", phrases::names(near.into_iter()))
    };
    let name = phrases::cut(name);
    let message = format!("unknown tool `{name}`, {hint} A tool that is listed is called directly");
    Error::new(ErrorKind::UnknownTool, message)
}

/// The model has no schema to look at, so a refusal brings the tool's fields.
fn with_signature(error: Error, tool: &Tool) -> Error {
    if error.kind() != ErrorKind::InvalidInput {
        return error;
    }
    let error = wrap_issues(error, ARGUMENTS);
    let issues: Vec<Issue> = error.issues().to_vec();
    let error = error.with_issues([]);
    let mut refusal = Error::new(error.kind(), format!("{}{error}", brief(tool)));
    if let Some(data) = error.data() {
        refusal = refusal.with_data(data.clone());
    }
    refusal.with_issues(issues).with_source(error)
}
