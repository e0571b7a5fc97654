//! `search_tools`.

use std::future::ready;

use serde_json::{Value, json};
use standard_tool_schema::validate::Origin;

use super::{
    behind::Behind,
    names,
    signature::{brief, signature},
    summary::summary,
};
use crate::{
    Context, Definition, Error, Json, Meta, Output, RawSchema, Tool, ToolSet, rank::LONGEST_QUERY,
};

const USUAL_HITS: usize = 5;
const MOST_HITS: usize = 25;

/// It has no description until it is put in front of some tools.
pub(super) fn tool(name: String) -> Tool {
    Tool::from_definition(definition(name), |input, context| {
        ready(signatures(input, context))
    })
}

pub(super) fn describe(front: &Tool, hidden: &ToolSet) -> Tool {
    let call = names::sibling(front.name(), names::SEARCH, names::CALL);
    front.with_description(format!(
        "Finds tools that are not listed here, and gives their arguments. Run one with `{call}`. \
         Search before you conclude that something can't be done. {}",
        summary(hidden)
    ))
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

fn signatures(input: Json, mut context: Context) -> Result<Output, Error> {
    let behind = Behind::take_from(&mut context)?;
    let (query, limit) = read(input)?;
    let found = behind.search(&query, limit);
    let text = match found.as_slice() {
        [] => format!(
            "No tool matches. Try other words. {}",
            summary(&behind.tools)
        ),
        [only] => signature(only),
        several => {
            let entries: Vec<String> = several.iter().map(|tool| brief(tool)).collect();
            entries.join("\n")
        }
    };
    Ok(Value::from(text).into())
}
