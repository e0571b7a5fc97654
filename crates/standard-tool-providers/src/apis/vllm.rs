//! vLLM and SGLang. They speak Chat Completions, and compile a schema with xgrammar or llguidance
//! when the tool is strict or the choice is forced. The rules were tried on both engines.

use serde_json::Value;
use standard_tool_schema::{Node, Types, keywords::is_annotation, node, pattern::Features};

use super::{
    api::{Api, Strict},
    compatible::COMPATIBLE,
    llama_cpp,
    quota::Quota,
};
use crate::rewrite::rules::{AsWritten, Maps, Objects, Rules, Support};

const RULES: Rules = Rules {
    // xgrammar takes an object to be closed unless it is told otherwise.
    objects: Objects::FieldsOrMap(Maps::AsWritten),
    untyped: true,
    keyword: |keyword, value| match keyword {
        // In xgrammar, a string with a length can hold no quote, backslash or line break.
        "minLength" | "maxLength" => Support::Refused,
        // They too match a pattern whole, and against the text with its escapes.
        _ => llama_cpp::keyword(keyword, value),
    },
    holds,
    pattern_rules: Some(llama_cpp::LARGEST_COUNT),
    as_written: AsWritten {
        takes: compiles,
        ..AsWritten::PLAIN
    },
    ..Rules::CLOSED
};

pub(crate) static VLLM: Api = Api {
    name: "vllm",
    max_tools: usize::MAX,
    rules: RULES,
    // The schema is the same, and the flag makes the server hold the model to it.
    strict: Some(Strict {
        rules: RULES,
        quota: Quota::Unlimited,
    }),
    ..COMPATIBLE
};

/// Both refuse bounds that leave no value, and xgrammar reads an integer's into 64 bits.
fn holds(node: &Node, keyword: &str) -> bool {
    let number = |keywords: [&str; 2]| keywords.iter().find_map(|it| node::get(node, it)?.as_f64());
    match keyword {
        _ if is_annotation(keyword) => true,
        _ if node::has_any(node, &["enum", "const"]) => false,
        "format" => !node.contains_key("pattern"),
        "minItems" | "maxItems" => {
            number(["maxItems"; 2]).is_none_or(|most| number(["minItems"; 2]) <= Some(most))
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            let (least, most) = (
                number(["minimum", "exclusiveMinimum"]),
                number(["maximum", "exclusiveMaximum"]),
            );
            let is_whole = |bound: f64| bound.fract() == 0.0 && bound.abs() < 1e16;
            let room = if Types::declared(node).overlaps(Types::FRACTION) {
                0.0
            } else {
                1.0
            };
            let is_strict = node::has_any(node, &["exclusiveMinimum", "exclusiveMaximum"]);
            least.into_iter().chain(most).all(is_whole)
                && least.zip(most).is_none_or(|(least, most)| {
                    least + room < most || (!is_strict && least <= most)
                })
        }
        _ => true,
    }
}

/// Whether both engines compile a keyword, and block no valid value for it.
fn compiles(node: &Node, keyword: &str) -> bool {
    let text = node::get(node, keyword)
        .and_then(Value::as_str)
        .unwrap_or_default();
    match keyword {
        "minLength" | "maxLength" => node::has_any(node, &["enum", "const", "pattern", "format"]),
        "pattern" => text.starts_with('^') && text.ends_with('$') && Features::of(text).is_some(),
        "format" => FORMATS.contains(&text) || !Types::declared(node).overlaps(Types::STRING),
        "uniqueItems" => node::get(node, keyword).is_some_and(|it| *it == false),
        _ => !UNSUPPORTED.contains(&keyword),
    }
}

/// Those that llguidance knows. It refuses the others.
const FORMATS: [&str; 10] = [
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
    "uri",
];
const UNSUPPORTED: [&str; 11] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "propertyNames",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
    "unevaluatedProperties",
];
