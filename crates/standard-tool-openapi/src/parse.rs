//! From text to a tree that is known to be an OpenAPI document.

use std::{cell::Cell, fmt, rc::Rc};

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{
    budget::BudgetBreach,
    options::{DuplicateKeyPolicy, NonFiniteFloatPolicy},
};

use crate::{ImportError, error::quoted, limits};

/// What YAML aliases may still add to a document. All its files draw on one allowance.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    nodes: usize,
    bytes: usize,
    pub(crate) is_overdrawn: bool,
}

impl Allowance {
    pub(crate) const FULL: Self = Self {
        nodes: limits::ALIAS_NODES,
        bytes: limits::ALIAS_BYTES,
        is_overdrawn: false,
    };

    fn overdraw(&mut self) -> ImportError {
        self.is_overdrawn = true;
        too_many_aliases()
    }
}

pub(crate) fn parse(text: &str, aliases: &mut Allowance) -> Result<Value, ImportError> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return yaml(text, aliases);
    }
    serde_json::from_str(text).map_err(|error| match error.to_string() {
        message if message.starts_with("recursion limit") => too_deep(),
        message => ImportError::new(format!("the document is not valid JSON: {message}")),
    })
}

/// Reads YAML 1.2, as OpenAPI asks: `no`, `on`, `007` and `1_000` are strings.
fn yaml(text: &str, aliases: &mut Allowance) -> Result<Value, ImportError> {
    // What is written out costs in line with the text, so only what aliases add is bounded.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: limits::NESTING,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            max_total_scalar_bytes: text.len().saturating_add(aliases.bytes),
            max_recorded_anchor_events: text.len().saturating_add(limits::ALIAS_NODES),
            max_recorded_anchor_bytes: text.len().saturating_add(limits::ALIAS_BYTES),
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: aliases.nodes },
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        null_as_string: true,
        with_snippet: false,
    };
    let used = Rc::new(Cell::new(None));
    let reported = Rc::clone(&used);
    let options = options.with_budget_report(move |report| {
        reported.set(Some((report.events, report.total_scalar_bytes)));
    });
    let tree = serde_saphyr::from_str_with_options(text, options).map(|Tree(value)| value);
    // What a text used before a fault is not known. It is charged a share, so that there is an end
    // to the broken files that can each expand to the limit.
    let share = if text.contains('*') {
        limits::ALIAS_NODES / 16
    } else {
        0
    };
    let (nodes, bytes) = used.get().unwrap_or((text.len() + share, 0));
    aliases.nodes = aliases
        .nodes
        .saturating_sub(nodes.saturating_sub(text.len()));
    aliases.bytes = aliases
        .bytes
        .saturating_sub(bytes.saturating_sub(text.len()));

    tree.map_err(|error| match error.budget_breach() {
        Some(BudgetBreach::Depth { .. }) => too_deep(),
        Some(_) => aliases.overdraw(),
        None => match error.to_string() {
            message if message.contains("alias replay") => aliases.overdraw(),
            message if message.contains("recursion limit") => too_deep(),
            message => ImportError::new(format!("the document is not valid YAML: {message}")),
        },
    })
}

/// A [`Value`] that rounds an integer of more than 64 bits, as the JSON parser does, where `Value` itself refuses it.
/// Documents that went through JavaScript have `minimum: -9223372036854776000`.
struct Tree(Value);

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor).map(Self)
    }
}

struct TreeVisitor;

macro_rules! scalars {
    ($($visit:ident($value:ident: $type:ty) => $json:expr),*) => {$(
        fn $visit<E>(self, $value: $type) -> Result<Value, E> {
            Ok($json.into())
        }
    )*};
}

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars! {
        visit_bool(flag: bool) => flag,
        visit_i64(number: i64) => number,
        visit_u64(number: u64) => number,
        visit_f64(number: f64) => number,
        visit_i128(number: i128) => number as f64,
        visit_u128(number: u128) => number as f64,
        visit_str(text: &str) => text
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Tree(item)) = access.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Tree(value))) = access.next_entry()? {
            object.insert(key, value);
        }
        Ok(object.into())
    }
}

fn too_deep() -> ImportError {
    ImportError::new(format!(
        "the document is nested more than {} levels deep",
        limits::NESTING
    ))
}

pub(crate) fn too_many_aliases() -> ImportError {
    ImportError::new(format!(
        "the document's YAML aliases expand to more than {} nodes or {} MiB; share schemas with `$ref` instead",
        limits::ALIAS_NODES,
        limits::ALIAS_BYTES / limits::MIB
    ))
}

pub(crate) fn check(document: &Value) -> Result<(), ImportError> {
    check_nesting(document)?;
    let problem = match version(document) {
        Some(version) if !version.starts_with("3.") && version != "3" && !is_swagger(document) => {
            format!(
                "OpenAPI {} is not supported; use 3.0 to 3.2, or `swagger: \"2.0\"`",
                quoted(&version)
            )
        }
        Some(_) => match &document["paths"] {
            Value::Object(_) | Value::Null => return Ok(()),
            _ => "the document's `paths` must be an object".to_owned(),
        },
        None => {
            "this is not an OpenAPI document: it has no `openapi` field, such as `openapi: 3.1.0`"
                .to_owned()
        }
    };
    Err(ImportError::new(problem))
}

pub(crate) fn check_nesting(file: &Value) -> Result<(), ImportError> {
    if deeper_than(file, limits::NESTING) {
        return Err(too_deep());
    }
    Ok(())
}

/// An unquoted `3.0` is a number in YAML.
pub(crate) fn version(document: &Value) -> Option<String> {
    match document.get("openapi").or(document.get("swagger"))? {
        Value::String(version) => Some(version.trim().to_owned()),
        Value::Number(version) => Some(version.to_string()),
        _ => None,
    }
}

pub(crate) fn is_swagger(document: &Value) -> bool {
    document.get("openapi").is_none()
        && version(document).is_some_and(|version| version == "2" || version.starts_with("2."))
}

fn deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => {
            levels == 0 || items.iter().any(|item| deeper_than(item, levels - 1))
        }
        Value::Object(fields) => {
            levels == 0 || fields.values().any(|field| deeper_than(field, levels - 1))
        }
        _ => false,
    }
}
