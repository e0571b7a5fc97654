//! `search_tools`.

use std::{future::ready, sync::Arc};

use serde_json::{Value, json};
use standard_tool_schema::validate::Origin;

use super::{
    call::is_read_only,
    names,
    signature::{READ_ONLY, Signature},
    summary::summary,
};
use crate::{
    Definition, Error, Json, Meta, RawSchema, Tool, ToolSet,
    rank::LONGEST_QUERY,
    record::{Handler, Hidden, Record},
};

const USUAL_HITS: usize = 5;
const MOST_HITS: usize = 25;

const LEFT_OUT: &str = "\n[More tools match than fit here. Search with other words, or by name.]";

/// It finds nothing until it is [attached](attach) to some tools.
pub(super) fn tool(name: String) -> Tool {
    Tool::from_definition(definition(name), |_, _| ready(Ok(Value::Null.into())))
}

pub(super) fn attach<const OFFERS_READS: bool>(record: &mut Record, hidden: Hidden) {
    let [call, read] = [names::CALL, names::READ]
        .map(|it| names::sibling(record.definition.name(), names::SEARCH, it));
    let reads = match OFFERS_READS {
        true => format!(", or with `{read}` if it is marked {READ_ONLY}"),
        false => String::new(),
    };
    let description = format!(
        "Finds tools that are not listed here, and gives their arguments. Run one with `{call}`{reads}. \
         Search before you conclude that something can't be done. {}",
        summary(&hidden.tools)
    );
    record.redefine(|definition| definition.with_description(description));
    record.hidden = Some(hidden.clone());
    let room = record.output_limit.unwrap_or(usize::MAX);
    record.handler = Handler::Run {
        run: Arc::new(move |input, _| {
            let text = signatures(&hidden, input, room, OFFERS_READS);
            Box::pin(ready(text.map(|text| Value::from(text).into())))
        }),
        output: None,
        wraps: None,
    };
}

/// The search for a provider that loads tools itself. It gives the names of the best.
pub fn native_search(tools: ToolSet, is_taken: &dyn Fn(&str) -> bool) -> Tool {
    let [name] = names::free([names::SEARCH], is_taken);
    let definition = definition(name).with_description(format!(
        "Finds tools that are not loaded yet, and loads them so that you can call them. Search \
         before you conclude that something can't be done. {}",
        summary(&tools)
    ));
    Tool::from_definition(definition, |input, _| async move {
        let (query, limit) = read(input)?;
        let found = tools.search(&query, limit).into_iter().map(Tool::name);
        Ok(found.collect::<Value>().into())
    })
}

fn definition(name: String) -> Definition {
    let schema = json!({
        "type": "object",
        "properties": {
            "query": {
                "description": "A few words on what the tool should do, or its name.",
                "type": "string",
                "maxLength": LONGEST_QUERY,
            },
            "limit": {
                "description": "The most tools to give.",
                "type": "integer",
                "minimum": 1,
                "maximum": MOST_HITS,
                "default": USUAL_HITS,
            },
        },
        "required": ["query"],
        "additionalProperties": false,
    });
    let hints = Meta::new()
        .with(Meta::READ_ONLY, true)
        .with(Meta::DESTRUCTIVE, false)
        .with(Meta::IDEMPOTENT, true)
        .with(Meta::OPEN_WORLD, false);
    Definition::new(name, "")
        .with_input_schema(RawSchema::trusted(schema, Origin::Written))
        .with_meta(hints)
}

/// The query and the limit, from input that the schema has passed.
fn read(input: Json) -> Result<(String, usize), Error> {
    let input = input.into_value()?;
    let query = input["query"].as_str().unwrap_or_default().to_owned();
    // `5.0` is an integer too.
    let limit = input["limit"].as_f64();
    Ok((query, limit.map_or(USUAL_HITS, |limit| limit as usize)))
}

/// Within `room` bytes, a hit loses its explanations or is left out. It is never cut.
fn signatures(
    hidden: &Hidden,
    input: Json,
    room: usize,
    marks_reads: bool,
) -> Result<String, Error> {
    let (query, limit) = read(input)?;
    let found = hidden.search(&query, limit);
    if found.is_empty() {
        return Ok(format!(
            "No tool matches. Try other words. {}",
            summary(&hidden.tools)
        ));
    }
    let mut text = String::new();
    for (index, tool) in found.iter().enumerate() {
        let signature = Signature::new(tool, marks_reads && is_read_only(tool));
        let signature = if found.len() == 1 {
            signature
        } else {
            signature.brief()
        };
        let (separator, is_last) = (if index == 0 { "" } else { "\n" }, index + 1 == found.len());
        let used = text.len() + separator.len() + if is_last { 0 } else { LEFT_OUT.len() };
        match signature.within(room.saturating_sub(used)) {
            Some(entry) => text.extend([separator, entry]),
            None if index == 0 => {
                return Ok(format!(
                    "`{}` matches, but its arguments don't fit here.",
                    tool.name()
                ));
            }
            None => return Ok(text + LEFT_OUT),
        }
    }
    Ok(text)
}
