//! The limits of strict mode: on each schema for OpenAI, and on the whole request for Claude.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use standard_tool::__private::{Document, Types, keyword, subschemas};

use crate::rewrite::{Rewritten, TooLarge, nodes};

#[derive(Clone, Copy)]
pub(crate) enum Budget {
    PerSchema,
    /// What is left.
    PerRequest {
        tools: usize,
        optionals: usize,
        unions: usize,
    },
}

const TOOLS: usize = 20;
const OPTIONALS: usize = 24;
const UNIONS: usize = 16;
const LEVELS: usize = 10;

impl Budget {
    pub(super) const CLAUDE: Self = Self::PerRequest {
        tools: TOOLS,
        optionals: OPTIONALS,
        unions: UNIONS,
    };

    /// Rewrites a tool within the limits, or says which one it is past. `rewrite` takes the number of optional
    /// properties to spell as nullable.
    pub(crate) fn fit(
        &mut self,
        written: &Document,
        rewrite: impl Fn(usize) -> Result<Rewritten, TooLarge>,
    ) -> Result<Rewritten, String> {
        let rewrite = |as_null| rewrite(as_null).map_err(|too_large| too_large.to_string());
        let Self::PerRequest {
            tools,
            optionals,
            unions,
        } = self
        else {
            return rewrite(0)
                .and_then(|rewritten| check_size(&rewritten.declared).map(|()| rewritten));
        };
        if *tools == 0 {
            return Err(format!(
                "a request may have {TOOLS} strict tools, and earlier ones have taken them"
            ));
        }
        let room = format!(
            "the request has room left for {optionals} of {OPTIONALS} optional and {unions} of {UNIONS} union parameters"
        );
        let least = surely_optional(written);
        if least > *optionals + *unions {
            return Err(format!(
                "it has {least} or more optional parameters, and {room}"
            ));
        }
        let mut rewritten = rewrite(0)?;
        let needed = count_parameters(&rewritten.declared);
        let mut used = needed;
        // An optional parameter past the limit can be spent as a union instead.
        let excess = needed.0.saturating_sub(*optionals);
        if (1..=*unions).contains(&excess) {
            rewritten = rewrite(excess)?;
            used = count_parameters(&rewritten.declared);
        }
        if used.0 > *optionals || used.1 > *unions {
            return Err(format!(
                "it has {} optional and {} union parameters, and {room}",
                needed.0, needed.1
            ));
        }
        (*tools, *optionals, *unions) = (*tools - 1, *optionals - used.0, *unions - used.1);
        Ok(rewritten)
    }
}

fn keyword_of<'a>(node: &'a Value, name: &str) -> &'a Value {
    node.as_object()
        .and_then(|node| keyword(node, name))
        .unwrap_or(&Value::Null)
}

fn properties(node: &Value) -> impl Iterator<Item = (&String, &Value)> {
    keyword_of(node, "properties")
        .as_object()
        .into_iter()
        .flatten()
}

/// The optional parameters that are plain to see, which spares rewriting a tool that can't fit.
fn surely_optional(document: &Document) -> usize {
    let [shape] = &document.shapes(&document.root)[..] else {
        return 0;
    };
    let required: HashSet<&str> = shape.required().collect();
    let counts = |(name, schema): &(&str, &Value)| {
        !required.contains(name) && document.types(schema) != Types::NONE
    };
    let is_simple =
        shape.parts().len() == 1 && shape.types() == Types::OBJECT && shape.literals().is_none();
    if is_simple {
        shape.properties().into_iter().filter(counts).count()
    } else {
        0
    }
}

/// How many parameters are optional, and how many are unions.
fn count_parameters(document: &Document) -> (usize, usize) {
    nodes(document)
        .into_iter()
        .fold((0, 0), |(optionals, unions), node| {
            let required = keyword_of(node, "required").as_array().map_or(0, Vec::len);
            let is_union = |(_, field): &(&String, &Value)| {
                field["anyOf"].is_array() || field["type"].is_array()
            };
            (
                optionals + properties(node).count().saturating_sub(required),
                unions + properties(node).filter(is_union).count(),
            )
        })
}

fn check_size(document: &Document) -> Result<(), String> {
    let nodes = nodes(document);
    let length = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string().len(), |text| text.chars().count())
    };
    let enums: Vec<&Vec<Value>> = nodes
        .iter()
        .filter_map(|node| keyword_of(node, "enum").as_array())
        .collect();
    let characters = |values: &&Vec<Value>| values.iter().map(length).sum::<usize>();
    let names = || {
        nodes
            .iter()
            .flat_map(|node| properties(node))
            .map(|(name, _)| name)
    };
    let words = names()
        .chain(document.definitions.keys())
        .map(|name| name.chars().count());
    let literals = enums.iter().map(characters).chain(
        nodes
            .iter()
            .filter_map(|node| node.get("const"))
            .map(length),
    );
    let sizes = [
        (names().count(), 5000, "properties"),
        (
            levels(document, &document.root, &mut HashMap::new(), 0),
            LEVELS,
            "levels of objects",
        ),
        (
            words.chain(literals).sum(),
            120_000,
            "characters of names and listed values",
        ),
        (
            enums.iter().map(|values| values.len()).sum(),
            1000,
            "enum values",
        ),
        (
            enums
                .iter()
                .filter(|values| values.len() > 250)
                .map(characters)
                .max()
                .unwrap_or(0),
            15_000,
            "characters in one long enum",
        ),
    ];
    match sizes.into_iter().find(|(size, limit, _)| size > limit) {
        Some((size, limit, what)) => Err(format!(
            "strict mode takes {limit} {what}, and the schema has {size}"
        )),
        None => Ok(()),
    }
}

/// How deep objects nest, with each cycle counted once round.
fn levels<'a>(
    document: &'a Document,
    node: &'a Value,
    known: &mut HashMap<*const Value, usize>,
    depth: usize,
) -> usize {
    // A chain of references this long is past the limit for any purpose.
    if depth > 50 * LEVELS {
        return LEVELS + 1;
    }
    if let Some(levels) = known.get(&std::ptr::from_ref(node)) {
        return *levels;
    }
    known.insert(node, 0);
    let below = subschemas(node).chain(
        keyword_of(node, "$ref")
            .as_str()
            .and_then(|reference| document.resolve(reference)),
    );
    let deepest = below
        .map(|child| levels(document, child, known, depth + 1))
        .max()
        .unwrap_or(0);
    let levels = deepest + usize::from(node.get("properties").is_some());
    known.insert(node, levels);
    levels
}
