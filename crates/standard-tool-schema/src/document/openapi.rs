//! From OpenAPI's Schema Object, of 3.0 or 3.1, to draft 2020-12.
//!
//! ```text
//! before   {"type": "Integer", "minimum": 1, "exclusiveMinimum": true, "example": 2, "multipleOf": 0}
//! after    {"type": "integer", "exclusiveMinimum": 1, "examples": [2]}
//! ```
//!
//! The importer walks the schemas, since their references lead through a whole document. It copies
//! the keywords that [count](counts), and hands each node over once its subschemas are done.
//!
//! A keyword that is malformed beyond mending is left out. The API checks its own input anyway, so
//! a looser schema costs less than a missing tool.

use std::{borrow::Cow, collections::HashMap};

use serde_json::{Value, json};

use super::{
    loose_pattern::strict_pattern,
    mend::{mend, respelled},
    upgrade::upgrade,
};
use crate::{
    keywords::{self, Holds, Role, marks_secret},
    node::{self, Node},
    types::Types,
    validate::pattern_compiles,
};

/// Whether a keyword, other than a reference, has a place in the result. In OpenAPI 3.0, only what
/// describes a value counts beside a `$ref`.
pub fn counts(keyword: &str, written: &Value, only_describing: bool) -> bool {
    let known = keywords::lookup(keyword);
    match keyword {
        "$comment" | "contentSchema" | "readOnly" => false,
        "format" if marks_secret(keyword, &written[keyword]) => true,
        "example" => true,
        _ if known.role == Role::Annotation => true,
        _ if only_describing || known.role == Role::Bookkeeping => false,
        "additionalItems" => written["items"].is_array(),
        "type" | "const" | "dependentRequired" => true,
        _ => known.holds != Holds::Data,
    }
}

/// Respells the nodes of one document.
#[derive(Debug, Default)]
pub struct Speller {
    /// Whether each pattern compiles. A document repeats them, and compiling is slow.
    patterns: HashMap<String, bool>,
}

impl Speller {
    /// Respells one node. `written` is the node as it was, as for [`mend`].
    pub fn respell(&mut self, node: &mut Node, written: &Node) {
        mend(node, written);
        upgrade(node);
        for (keyword, value) in node.iter_mut() {
            tidy(keyword, value);
        }
        node.retain(|keyword, value| self.is_sound(keyword, value));
        upgrade_example(node);
    }

    /// Whether the validator can run a pattern, once it is mended. Documents carry patterns in the
    /// dialect of their server's language.
    pub fn can_run(&mut self, pattern: &str) -> bool {
        if let Some(known) = self.patterns.get(pattern) {
            return *known;
        }
        let compiles = pattern_compiles(&strict_pattern(pattern));
        self.patterns.insert(pattern.to_owned(), compiles);
        compiles
    }

    /// Whether a mended keyword is well formed, and says something.
    fn is_sound(&mut self, keyword: &str, value: &Value) -> bool {
        match (keyword, keywords::lookup(keyword).holds) {
            ("type", _) => is_type(value),
            ("pattern", _) => value.as_str().is_some_and(|text| self.can_run(text)),
            ("multipleOf", _) => value.as_f64().is_some_and(|step| step > 0.0),
            ("dependentRequired", _) | (_, Holds::NamedSchemas) => value.is_object(),
            (_, Holds::Schemas | Holds::List) => {
                value.as_array().is_some_and(|all| !all.is_empty())
            }
            (_, Holds::Schema) => node::is_schema(value),
            (_, Holds::Count) => value.is_u64(),
            (_, Holds::Number) => value.is_number(),
            (_, Holds::Flag) => *value == true,
            (_, Holds::Text) => value.as_str().is_some_and(|text| !text.is_empty()),
            (_, Holds::Data) => true,
        }
    }
}

/// Saves what it can of a keyword that holds names.
fn tidy(keyword: &str, value: &mut Value) {
    match (keyword, &mut *value) {
        ("type", Value::Array(names)) if names.len() == 1 => *value = names.remove(0),
        ("required", Value::Array(names)) => names.retain(Value::is_string),
        ("dependentRequired", Value::Object(lists)) => {
            for list in lists.values_mut() {
                let mut names = node::into_list(list.take());
                names.retain(Value::is_string);
                let names = Value::Array(names);
                *list = respelled("required", Holds::List, &names).unwrap_or(names);
            }
        }
        _ => {}
    }
}

fn is_type(value: &Value) -> bool {
    let is_name = |name: &Value| name.as_str().and_then(Types::from_name).is_some();
    match value {
        Value::Array(names) => !names.is_empty() && names.iter().all(is_name),
        name => is_name(name),
    }
}

fn upgrade_example(node: &mut Node) {
    if node::get(node, "examples").is_some() {
        node::remove(node, "example");
    } else if let Some(example) = node.get_mut("example") {
        *example = Value::Array(vec![example.take()]);
        node::rename(node, "example", "examples");
    }
}

/// What a flag or a `type` of a written schema will be once it is mended.
pub fn meant<'a>(written: &'a Value, keyword: &str) -> Option<Cow<'a, Value>> {
    let value = written.get(keyword)?;
    if is_short(value)
        && let Some(meant) = respelled(keyword, keywords::lookup(keyword).holds, value)
    {
        return Some(Cow::Owned(meant));
    }
    Some(Cow::Borrowed(value))
}

/// One schema is asked about once for each reference to it, so an answer must not cost in line
/// with a value's length. No flag or list of types is longer than this.
fn is_short(value: &Value) -> bool {
    let is_word = |word: &Value| word.is_null() || word.as_str().is_some_and(|it| it.len() <= 16);
    match value {
        Value::Array(words) => words.len() <= 16 && words.iter().all(is_word),
        word => is_word(word),
    }
}

/// Whether a flag of a written schema, such as `readOnly`, is true.
pub fn is_set(written: &Value, flag: &str) -> bool {
    meant(written, flag).is_some_and(|value| *value == true)
}

/// Whether a written schema itself marks its value as secret.
pub fn is_secret(written: &Value) -> bool {
    let marks =
        |keyword| meant(written, keyword).is_some_and(|value| marks_secret(keyword, &value));
    marks("writeOnly") || marks("format")
}

/// What the `type` of a written schema allows, if it has a sound one.
pub fn named_types(written: &Value) -> Option<Types> {
    let names = meant(written, "type")?;
    (is_short(&names) && is_type(&names)).then(|| Types::named(&names))
}

/// Whether a written schema says nothing about its value, but perhaps describes it.
pub fn is_untyped(written: &Value) -> bool {
    let describes = |keyword: &String| {
        ["title", "description", "$comment"].contains(&keyword.as_str())
            || keyword.starts_with("x-")
    };
    match written {
        Value::Object(node) => node.len() <= 16 && node.keys().all(describes),
        _ => *written == true,
    }
}

/// Whether a written schema has `nullable: true`. Documents also use it in OpenAPI 3.1 and beside
/// references, and mean the same by it. Swagger 2.0 has only an extension for it.
pub fn is_nullable(written: &Value) -> bool {
    written["nullable"] == true || written["x-nullable"] == true
}

/// What a branch of a union stands for, if it is a bare `nullable`. OpenAPI 3.0 has no null type,
/// so generators write that.
pub fn bare_null(branch: &Value) -> Option<Value> {
    let is_bare = branch.as_object().is_some_and(|node| node.len() == 1);
    (is_bare && is_nullable(branch)).then(|| json!({"type": "null"}))
}
