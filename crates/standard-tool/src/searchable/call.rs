//! `call_tool` and `call_read_only_tool`.

use std::sync::Arc;

use serde_json::{Value, json};
use standard_tool_schema::{
    ops::object_root::{INPUT, wrap_issues},
    validate::Origin,
    words::{nearest, phrases},
};

use super::{
    names,
    signature::{READ_ONLY, Signature, arguments_of},
};
use crate::{
    Definition, Error, ErrorKind, InputLimit, Meta, RawSchema, StandardTool, Tool, ToolSet,
    call::{
        Prepared,
        input::{Input, Source, Validation},
    },
    record::{Handler, Hidden, Record},
};

const ARGUMENTS: &str = "arguments";

/// It runs nothing until it is [attached](attach) to some tools.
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
    let schema = RawSchema::trusted(schema, Origin::Written);
    let mut source = Source::new(Some(Arc::new(schema)), Validation::Supplied);
    source.is_envelope = true;
    let input = Input::new(source);
    // By this schema a set knows the tool again, within a wrapper that has copied its definition.
    let definition = Definition::new(name, "").with_input_schema(input.clone());
    let handler = Handler::Dispatch(Arc::new(|_, _| {
        Err(Error::new(ErrorKind::UnknownTool, "there are no tools"))
    }));
    Tool::of(Arc::new(Record::new(definition, input, handler)))
}

pub(super) fn is_read_only(tool: &Tool) -> bool {
    tool.definition().meta().read_only() == Some(true)
}

pub(super) fn attach<const ONLY_READS: bool>(record: &mut Record, hidden: Hidden) {
    let own = if ONLY_READS { names::READ } else { names::CALL };
    let [search, call] =
        [names::SEARCH, names::CALL].map(|it| names::sibling(record.definition.name(), own, it));
    let which = if ONLY_READS {
        format!(" and marked {READ_ONLY}")
    } else {
        String::new()
    };
    let description = format!(
        "Runs a tool that `{search}` has found{which}. A tool that is listed here is called directly."
    );
    let runnable = hidden
        .tools
        .filter(|tool| !ONLY_READS || tool.meta().read_only() == Some(true));
    let hints = least_safe_hints(&runnable, record.definition.meta().clone());
    let limits = runnable.iter().map(|tool| tool.definition().input_limit());
    let largest = limits
        .clone()
        .map(|limit| limit.unwrap_or(InputLimit::DEFAULT.bytes()))
        .max();
    let limit = largest.filter(|_| limits.flatten().next().is_some());
    record.redefine(|definition| {
        let definition = definition.with_description(description).with_meta(hints);
        limit
            .into_iter()
            .fold(definition, Definition::with_input_limit)
    });
    record.hidden = Some(hidden.clone());
    let envelope = Arc::clone(&record.input);
    record.handler = Handler::Dispatch(Arc::new(move |sent, limit| {
        envelope.preview(sent)?;
        let name = sent["name"].as_str().unwrap_or_default();
        let tool = hidden
            .tools
            .get(name)
            .filter(|tool| tool.definition().meta().is_for_model());
        let tool = tool.ok_or_else(|| unknown(name, &hidden))?;
        let prepared = prepare(tool, sent.get(ARGUMENTS), limit);
        if ONLY_READS && !is_read_only(tool) {
            let message =
                format!("`{name}` is not read-only, so it did not run; use `{call}` for it");
            return Ok(prepared.refused(Error::new(ErrorKind::Denied, message)));
        }
        Ok(prepared)
    }));
}

/// A hint that a tool doesn't give is taken at its worst, as MCP's clients take it.
fn least_safe_hints(tools: &ToolSet, meta: Meta) -> Meta {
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
    meta.with(Meta::READ_ONLY, read_only)
        .with(Meta::DESTRUCTIVE, destructive)
        .with(Meta::IDEMPOTENT, idempotent)
        .with(Meta::OPEN_WORLD, open_world)
}

/// A tool whose input is no object gets it as the argument `input`.
fn prepare(tool: &Tool, arguments: Option<&Value>, limit: InputLimit) -> Prepared {
    let is_wrapped = |_: &&Value| arguments_of(tool).is_some_and(|root| root.is_wrapped);
    let unwrapped = arguments.and_then(|it| it.get(INPUT)).filter(is_wrapped);
    let input = unwrapped
        .or(arguments)
        .cloned()
        .unwrap_or_else(|| json!({}));
    let mut prepared = Prepared::new(tool.record(), input.into(), limit);
    if unwrapped.is_some() {
        prepared.renamed_by(|error| wrap_issues(error, INPUT));
    }
    let tool = tool.clone();
    prepared.renamed_by(move |error| with_signature(wrap_issues(error, ARGUMENTS), &tool));
    prepared
}

fn unknown(name: &str, hidden: &Hidden) -> Error {
    let near = match nearest(name, hidden.tools.iter().map(Tool::name)) {
        Some(nearest) => vec![nearest],
        // It may lack its server's prefix.
        None => hidden.search(name, 3).into_iter().map(Tool::name).collect(),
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
    let limit = tool.record().output_limit.unwrap_or(usize::MAX);
    // The issues come first in the room that a limit leaves.
    let issues = error
        .issues()
        .iter()
        .map(|issue| issue.to_string().len() + 2);
    let used = error
        .to_string()
        .len()
        .max(error.message().len() + issues.sum::<usize>());
    let signature = Signature::new(tool, false).brief();
    let message = [
        signature
            .within(limit.saturating_sub(used))
            .unwrap_or_default(),
        error.message(),
    ]
    .concat();
    error.with_message(message)
}
