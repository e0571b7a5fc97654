//! What a Rust type's schema must also ask, since serde reads more than the schema says.
//!
//! ```text
//! a Decimal      {"type": ["string", "number"], "maximum": 9}   the bound holds for "10" too
//! untagged       {"anyOf": [A, B]}                              B only if serde would not build A
//! ```
//!
//! These rules are enforced and never declared.

use serde_json::{Value, json};

use crate::{
    Document, Node, Types,
    digits::{self, Rounded},
    node, walk, widths,
};

const BOUNDS: [(&str, &str); 4] = [
    ("minimum", "at least"),
    ("exclusiveMinimum", "above"),
    ("maximum", "at most"),
    ("exclusiveMaximum", "below"),
];
/// A format that starts with this is a bound on a quoted number. A refusal quotes its words.
const QUOTED: &str = "number that is ";

/// The schema with those rules, if it needs any.
pub(super) fn add(schema: &Value) -> Option<Value> {
    let has_rivals = |node: &Node| {
        node::list(node, "anyOf")
            .iter()
            .filter(|it| it["type"] != "null")
            .count()
            > 1
    };
    if !walk::nodes([schema])
        .into_iter()
        .any(|node| has_rivals(node) || is_decimal(node))
    {
        return None;
    }
    let written = Document::new(schema);
    let mut document = written.clone();
    for schema in document.schemas_mut() {
        add_within(schema, &written);
    }
    for (name, definition) in written
        .definitions
        .iter()
        .map(|(name, it)| (name.as_str(), it))
        .chain([("", &written.root)])
    {
        document
            .definitions
            .insert(twin(name), readable(definition));
    }
    Some(document.standalone(&document.root))
}

fn add_within(schema: &mut Value, document: &Document) {
    let branches = schema
        .get("anyOf")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    for child in walk::subschemas_mut(schema) {
        add_within(child, document);
    }
    let Value::Object(node) = schema else {
        return;
    };
    if is_decimal(node) {
        for (keyword, words) in BOUNDS {
            if let Some(bound) = node.get(keyword).cloned() {
                node::also(node, json!({"format": format!("{QUOTED}{words} {bound}")}));
            }
        }
    }
    let Some(Value::Array(guarded)) = node.get_mut("anyOf") else {
        return;
    };
    // serde builds the first variant that it can read, and knows nothing of its constraints.
    let types: Vec<Types> = branches
        .iter()
        .map(|branch| document.types(branch))
        .collect();
    for (index, branch) in guarded.iter_mut().enumerate() {
        let rivals = (0..index).filter(|earlier| types[*earlier].overlaps(types[index]));
        for rival in rivals.map(|earlier| readable(&branches[earlier])) {
            if let Value::Object(branch) = branch {
                node::set_or_also(branch, "not", rival);
            }
        }
    }
}

/// The name of the readable form of a definition. No definition of a [`Document`] has a `$`.
fn twin(name: &str) -> String {
    format!("$readable.{name}")
}

/// What serde can read as this schema's type: the schema without the constraints that an author added.
fn readable(schema: &Value) -> Value {
    let mut schema = schema.clone();
    loosen(&mut schema);
    walk::repoint(&mut schema, &|reference| {
        Some(Document::reference_to(&twin(
            Document::name_in(reference).unwrap_or_default(),
        )))
    });
    schema
}

fn loosen(schema: &mut Value) {
    walk::subschemas_mut(schema).for_each(loosen);
    let Value::Object(node) = schema else {
        return;
    };
    let format = node::get(node, "format").and_then(Value::as_str);
    let width = format.and_then(widths::range);
    let is_fixed = |least, most| node.get(least) == node.get(most);
    let is_the_types_own = |keyword: &str| match keyword {
        "minLength" | "maxLength" => is_fixed("minLength", "maxLength") && node[keyword] == 1,
        "minItems" | "maxItems" => is_fixed("minItems", "maxItems"),
        "pattern" => is_decimal(node),
        "format" => format != Some("email"),
        "multipleOf" | "uniqueItems" | "contains" | "minProperties" | "maxProperties" => false,
        _ => BOUNDS.iter().all(|(bound, _)| *bound != keyword),
    };
    let added: Vec<String> = node
        .keys()
        .filter(|it| !is_the_types_own(it))
        .cloned()
        .collect();
    node.retain(|keyword, _| !added.contains(keyword));
    if let Some((0, _)) = width {
        node.insert("minimum".to_owned(), 0.into());
    }
}

fn is_decimal(node: &Node) -> bool {
    let types = node.get("type").map_or(Types::NONE, Types::named);
    types.overlaps(Types::STRING) && types.overlaps(Types::NUMBER)
}

/// The check for a format that [`add`] has made of a bound.
pub(super) fn quoted_bound(format: &str) -> Option<impl Fn(&str) -> bool + Send + Sync + use<>> {
    let (words, bound) = format.strip_prefix(QUOTED)?.rsplit_once(' ')?;
    let bound: f64 = bound.parse().ok()?;
    let holds: fn(&f64, &f64) -> bool = match words {
        "at least" => f64::ge,
        "above" => f64::gt,
        "at most" => f64::le,
        _ => f64::lt,
    };
    Some(move |text: &str| quoted_number(text).is_none_or(|number| holds(&number, &bound)))
}

/// A float on the right side of any round number. Leading zeros would keep the text from being JSON.
fn quoted_number(text: &str) -> Option<f64> {
    let plain: f64 = text.parse().ok()?;
    let unsigned = text.trim_start_matches(['-', '+', '0']);
    let json = if unsigned.starts_with('.') {
        format!("0{unsigned}")
    } else {
        unsigned.to_owned()
    };
    let size = digits::read(&json)
        .ok()
        .and_then(|it| Rounded::new(it).value().as_f64());
    Some(size.map_or(plain, |size| size.copysign(plain)))
}
