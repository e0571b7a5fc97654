//! Inputs on which it is easy to do quadratic work.

use std::time::{Duration, Instant};

use futures_executor::block_on;
use serde_json::{Map, Value, json};
use standard_tool::{
    BoxError, Context, Definition, ErrorKind, Json, Output, RawSchema, Tool, ToolSet, docs,
};
use standard_tool_providers::{Bound, Provider};

pub(crate) const TOOL: &str = "subject";

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) size: usize,
    /// Builds a new input of a size, times one step on it, and fails unless that step did its work.
    pub(crate) run: fn(usize) -> Result<Duration, BoxError>,
}

pub(crate) const SHAPES: &[Shape] = &[
    Shape {
        name: "`docs`, a union of tagged branches",
        size: 2_000,
        run: document_tagged_union,
    },
    Shape {
        name: "`docs`, a union of branches with a field each",
        size: 2_000,
        run: document_untagged_union,
    },
    Shape {
        name: "`gemini-openapi`, keys that are not ASCII",
        size: 10_000,
        run: bind_foreign_keys,
    },
    Shape {
        name: "`gemini-openapi`, an enum of numbers",
        size: 20_000,
        run: bind_numeric_enum,
    },
    Shape {
        name: "Loading an `allOf` of two enums",
        size: 20_000,
        run: load_overlapping_enums,
    },
    Shape {
        name: "`openai-responses`, strict, an `allOf` of two enums",
        size: 20_000,
        run: bind_overlapping_enums,
    },
    Shape {
        name: "Strict decoding, a map of refused integers",
        size: 20_000,
        run: decode_refused_map,
    },
    Shape {
        name: "`pin`, `restrict` and `closed`, a union of tagged branches",
        size: 2_000,
        run: reshape_tagged_union,
    },
    Shape {
        name: "The first search, of tools with words of their own",
        size: 10_000,
        run: search_first,
    },
];

fn document_tagged_union(size: usize) -> Result<Duration, BoxError> {
    let branch = |n| {
        json!({
            "type": "object",
            "properties": {"kind": {"const": word(n)}, "text": {"type": "string"}},
            "required": ["kind", "text"],
        })
    };
    document_union((0..size).map(branch).collect())
}

fn document_untagged_union(size: usize) -> Result<Duration, BoxError> {
    let branch = |n| object_with(&word(n), json!({"type": "string"}));
    document_union((0..size).map(branch).collect())
}

/// Each branch holds the [`word`] of its position.
fn document_union(branches: Vec<Value>) -> Result<Duration, BoxError> {
    let last = word(branches.len() - 1);
    let tools = set_of(object_with("value", json!({"oneOf": branches})))?;

    let (page, time) = timed(|| docs::markdown(&tools));
    ensure(page.contains(&last), "the last branch is not on the page")?;
    Ok(time)
}

fn bind_foreign_keys(size: usize) -> Result<Duration, BoxError> {
    // These keys have nothing in ASCII to tell them apart, so their new names all collide.
    let mut properties = Map::new();
    for character in ('一'..).take(size) {
        properties.insert(format!("名{character}"), json!({"type": "string"}));
    }
    let tools = set_of(json!({"type": "object", "properties": properties}))?;
    let provider: Provider = "gemini-openapi".parse()?;

    let (bound, time) = timed(|| provider.bind(&tools));
    let bound = bound?;
    let declared = declaration(&bound)?["parameters"]["properties"]
        .as_object()
        .ok_or("no properties were declared")?;
    ensure(declared.len() == size, "some keys were lost")?;
    ensure(
        declared.keys().all(|key| key.is_ascii()),
        "some keys were not renamed",
    )?;
    Ok(time)
}

fn bind_numeric_enum(size: usize) -> Result<Duration, BoxError> {
    let numbers: Vec<usize> = (0..size).collect();
    let tools = set_of(object_with(
        "value",
        json!({"type": "integer", "enum": numbers}),
    ))?;
    let provider: Provider = "gemini-openapi".parse()?;

    let (bound, time) = timed(|| provider.bind(&tools));
    let bound = bound?;
    let declared = declaration(&bound)?["parameters"]["properties"]["value"]["enum"]
        .as_array()
        .ok_or("no enum was declared")?;
    ensure(declared.len() == size, "some values were lost")?;
    ensure(
        declared.iter().all(Value::is_string),
        "some values were not made strings",
    )?;
    Ok(time)
}

/// The enums share all but a quarter of their values. What they share is past OpenAI's limit of 1,000 at both sizes,
/// so that both take the same path.
fn overlapping_enums(size: usize) -> Value {
    let enum_from = |start: usize| {
        let words: Vec<String> = (start..start + size).map(word).collect();
        json!({"type": "string", "enum": words})
    };
    object_with(
        "value",
        json!({"allOf": [enum_from(0), enum_from(size / 4)]}),
    )
}

fn load_overlapping_enums(size: usize) -> Result<Duration, BoxError> {
    let schema = overlapping_enums(size);
    let shared = json!({"value": word(size - 1)});

    // A schema may put off compiling until its first check, so that is part of loading.
    let (loaded, time) = timed(|| {
        let schema = RawSchema::new(schema);
        schema.map(|schema| (schema.is_valid(&shared), schema))
    });
    let (takes_shared, schema) = loaded?;

    ensure(takes_shared, "a value of both enums was refused")?;
    let takes_unshared = schema.is_valid(&json!({"value": word(0)}));
    ensure(!takes_unshared, "a value of one enum alone was taken")?;
    Ok(time)
}

fn bind_overlapping_enums(size: usize) -> Result<Duration, BoxError> {
    let tools = set_of(overlapping_enums(size))?;
    let provider = strict_openai()?;

    let (bound, time) = timed(|| provider.bind(&tools));
    let bound = bound?;
    declaration(&bound)?;
    let takes = |n| {
        let call = bound.call(None, TOOL, json!({"value": word(n)}).into());
        block_on(call.validate()).arguments().is_ok()
    };
    ensure(takes(size - 1), "a value of both enums was refused")?;
    ensure(!takes(0), "a value of one enum alone was taken")?;
    Ok(time)
}

fn decode_refused_map(size: usize) -> Result<Duration, BoxError> {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let bound = strict_openai()?.bind(&set_of(object_with("value", map))?)?;
    let pairs_of = |number: Value| {
        let pairs: Vec<Value> = (0..size)
            .map(|n| json!({"key": word(n), "value": number}))
            .collect();
        Json::from(json!({"value": pairs}))
    };
    // This shows that the refusal below is for the numbers, and not for the form of the pairs.
    let control = bound.call(None, TOOL, pairs_of(json!(1)));
    let is_decoded = control
        .arguments()
        .is_ok_and(|arguments| arguments["value"][word(size - 1)] == 1);
    ensure(is_decoded, "pairs of small integers did not become a map")?;
    let arguments = pairs_of(json!(1e20));

    let (call, time) = timed(|| bound.call(None, TOOL, arguments));
    let is_refused = call
        .arguments()
        .is_err_and(|error| error.kind() == ErrorKind::InvalidInput);
    ensure(is_refused, "the call was not refused")?;
    Ok(time)
}

fn reshape_tagged_union(size: usize) -> Result<Duration, BoxError> {
    let branch = |n| {
        json!({
            "properties": {"kind": {"const": word(n)}, "owner": {"type": "string"}, "queue": {}},
            "required": ["kind", "owner", "queue"],
        })
    };
    let tools = set_of(json!({"oneOf": (0..size).map(branch).collect::<Value>()}))?;
    let (outcome, time) = timed(|| -> Result<_, BoxError> {
        let tools = tools
            .pin("owner", "ours")?
            .restrict("queue", ["a"])?
            .closed();
        let tool = tools.find(TOOL)?;
        tool.input_json_schema()?;
        let arguments = json!({"kind": word(0), "queue": "a"});
        Ok(block_on(tool.call(arguments, Context::new()))?)
    });
    ensure(outcome?["owner"] == "ours", "the pin was not filled")?;
    Ok(time)
}

fn search_first(size: usize) -> Result<Duration, BoxError> {
    let tool = set_of(object_with("owner", json!({"description": "Who has it."})))?;
    let tool = tool.find(TOOL)?;
    let tools = ToolSet::from_tools((0..size).map(|n| tool.renamed(word(n))))?;

    let (found, time) = timed(|| tools.search(&format!("owner {:05}", size - 1), 5));
    let is_first = found
        .first()
        .is_some_and(|tool| tool.name() == word(size - 1));
    ensure(is_first, "the last tool was not found")?;
    Ok(time)
}

/// All have one length, so that ten times as many are ten times the text.
pub(crate) fn word(n: usize) -> String {
    format!("word_{n:05}")
}

fn object_with(key: &str, schema: Value) -> Value {
    json!({"type": "object", "properties": {key: schema}, "required": [key]})
}

pub(crate) fn set_of(input_schema: Value) -> Result<ToolSet, BoxError> {
    let definition = Definition::new(TOOL, "Gives back its input.")
        .with_input_schema(RawSchema::new(input_schema)?);
    let tool = Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) });
    Ok(ToolSet::from_tools([tool])?)
}

fn strict_openai() -> Result<Provider, BoxError> {
    Ok("openai-responses".parse::<Provider>()?.strict(true))
}

fn declaration(bound: &Bound) -> Result<&Value, BoxError> {
    Ok(bound.declaration(TOOL).ok_or("the tool was not declared")?)
}

/// callgrind knows it by its name, and counts what runs within it.
#[inline(never)]
pub(crate) fn timed<T>(step: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    let result = step();
    (result, started.elapsed())
}

pub(crate) fn ensure(holds: bool, otherwise: &str) -> Result<(), BoxError> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
