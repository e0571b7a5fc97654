//! llama.cpp's server. It speaks Chat Completions, and compiles the schemas of all the tools in a
//! request into one grammar, whether or not they are strict.
//!
//! One schema that it can't compile fails the request, or leaves every tool without a grammar and
//! says so only in the server's log. Others compile to a grammar that forbids valid values. So a
//! constraint is declared only where the grammar holds it rightly, and is restated elsewhere.

use serde_json::Value;
use standard_tool_schema::{
    Node, Types, keywords::is_annotation, node, ops::names::NameRule, pattern::Features,
    plain_pattern::plain_pattern, value::has_key,
};

use super::{
    api::{Api, Strict},
    choice::Wanted,
    openai,
    quota::Quota,
};
use crate::rewrite::rules::{
    AsWritten, Grammar, Literals, Maps, Objects, References, Rules, Support,
};

/// Each turn of a repeat is a rule, and a repeat that spans 2,000 rules loses the whole grammar.
pub(super) const LARGEST_COUNT: u32 = 1000;

/// For a tool in which a reshaped value could be taken for another alternative's.
const AS_WRITTEN: Rules = Rules {
    references: References::SharedByRequest,
    objects: Objects::FieldsOrMap(Maps::AsWritten),
    tuples: true,
    untyped: true,
    literals: Literals::WithoutReferences,
    // They are declared for an object. Any other value would become one by it.
    required_are_declared: false,
    keyword,
    holds,
    pattern_rules: Some(LARGEST_COUNT),
    grammar: Some(Grammar {
        // Each is two rules within one repeat.
        optional_properties: 900,
    }),
    as_written: AsWritten {
        takes: compiles,
        older_drafts: true,
        ..AsWritten::PLAIN
    },
    ..Rules::CLOSED
};

const RULES: Rules = Rules {
    objects: Objects::FieldsOrMap(Maps::Gathered),
    tuples: false,
    if_narrowed: Some(&AS_WRITTEN),
    ..AS_WRITTEN
};

/// The server holds a model to a schema either way, so this only reshapes more for it to hold.
const STRICT: Rules = Rules {
    objects: Objects::FieldsOrMap(Maps::PairsIfKeyed),
    ..RULES
};

pub(crate) static LLAMA_CPP: Api = Api {
    name: "llama-cpp",
    tool_names: NameRule::new("-", 64).naming_rules(&["call", "calls", "call-root"]),
    max_tools: usize::MAX,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        quota: Quota::Unlimited,
    }),
    // It reads a word there, and takes anything else for `auto` in silence.
    choose: |wanted| match wanted {
        Wanted::Tool(_) | Wanted::Subset { .. } => None,
        word => (openai::CHAT.choose)(word),
    },
    ..openai::CHAT
};

pub(super) fn keyword(keyword: &str, value: &Value) -> Support {
    Support::kept_if(match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => true,
        "minLength" | "maxLength" | "minItems" | "maxItems" => value
            .as_u64()
            .is_some_and(|count| count <= LARGEST_COUNT.into()),
        "format" => matches!(value.as_str(), Some("date" | "time" | "date-time" | "uuid")),
        "pattern" => value
            .as_str()
            .is_some_and(|text| plain_pattern(text, LARGEST_COUNT).as_deref() == Some(text)),
        // It follows a `$ref` wherever it finds one, in a default too.
        _ => is_annotation(keyword) && !has_key(value, "$ref"),
    })
}

/// Whether there is still a grammar with this keyword, though it may not hold the keyword rightly.
fn compiles(node: &Node, name: &str) -> bool {
    let has = |other| node.contains_key(other);
    match (name, node::get(node, name)) {
        ("pattern", Some(Value::String(pattern))) => pattern_compiles(pattern),
        ("minLength" | "maxLength", _) if has("pattern") || has("enum") => true,
        ("minLength" | "maxLength" | "minItems" | "maxItems", Some(count)) => {
            count.as_u64() < Some((2 * LARGEST_COUNT).into())
        }
        ("default" | "examples" | "enum" | "const", Some(value)) => !has_key(value, "$ref"),
        _ => true,
    }
}

fn pattern_compiles(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if c == '\\'
            && !chars
                .next()
                .is_some_and(|c| r#"^$.[]()|{}*+?\"nrtxu"#.contains(c))
        {
            return false;
        }
    }
    let is_small = |has: Features| !has.named_group && has.largest_repeat < 2 * LARGEST_COUNT;
    pattern.starts_with('^')
        && pattern.ends_with('$')
        && Features::of(pattern).is_some_and(is_small)
}

/// The converter compiles one thing for each node: its listed values, or else the first that it
/// has of a pattern, a format and lengths.
fn holds(node: &Node, name: &str) -> bool {
    if is_annotation(name) {
        return true;
    }
    if !node.contains_key("type") || node::has_any(node, &["enum", "const"]) {
        return false;
    }
    let has = |name| kept(node, name).is_some();
    match name {
        "pattern" => true,
        "format" => !has("pattern") && Types::declared(node).overlaps(Types::STRING),
        "minLength" | "maxLength" => {
            !has("pattern") && !has("format") && are_in_order(node, "minLength", "maxLength")
        }
        "minItems" | "maxItems" => {
            !node.contains_key("prefixItems") && are_in_order(node, "minItems", "maxItems")
        }
        _ => held_bounds(node).contains(&Some(name)),
    }
}

fn kept<'a>(node: &'a Node, name: &str) -> Option<&'a Value> {
    node::get(node, name).filter(|value| keyword(name, value) == Support::Kept)
}

/// The server subtracts the least count from the most, without a sign.
fn are_in_order(node: &Node, least: &str, most: &str) -> bool {
    let count = |name| kept(node, name)?.as_u64();
    count(most).is_none() || count(least) <= count(most)
}

/// The keywords of the lower and the upper bound that become a right grammar. A fraction's never
/// do, and with one bound alone the digits are right only near zero: `minimum: 110` forbids 1000.
fn held_bounds(node: &Node) -> [Option<&'static str>; 2] {
    if Types::declared(node).overlaps(Types::FRACTION) {
        return [None, None];
    }
    let lower = bound(node, "minimum", 0).or_else(|| bound(node, "exclusiveMinimum", 1));
    let upper = bound(node, "maximum", 0).or_else(|| bound(node, "exclusiveMaximum", -1));
    match (lower, upper) {
        (Some((lower, least)), Some((upper, most))) if least <= most => [Some(lower), Some(upper)],
        (Some((lower, least)), None) if least < 100 => [Some(lower), None],
        (None, Some((upper, most))) if most >= 0 => [None, Some(upper)],
        _ => [None, None],
    }
}

/// A bound, made inclusive. The converter reads it into 64 bits, whose ends stand for no bound.
fn bound(node: &Node, name: &'static str, inward: i64) -> Option<(&'static str, i64)> {
    let value = node::get(node, name)?;
    let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < 1e15;
    let whole = value
        .as_i64()
        .or_else(|| value.as_f64().filter(is_exact).map(|float| float as i64))?;
    let inclusive = whole.checked_add(inward)?;
    (inclusive.unsigned_abs() < i64::MAX.unsigned_abs()).then_some((name, inclusive))
}
