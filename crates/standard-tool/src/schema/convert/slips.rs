//! Mends what published schemas often get wrong, where it can mean only one thing. No valid schema is changed.

use serde_json::{Map, Value, json, map::Entry};

use crate::schema::walk::{Holds, also, holds, keyword, remove};

/// Whether [`mend`] would change a node on account of this keyword.
pub(super) fn is_slip(keyword: &str, value: &Value) -> bool {
    match (keyword, value) {
        ("required" | "type", Value::Array(names)) => has_repeat(names),
        ("pattern", Value::String(pattern)) => strict_pattern(pattern) != *pattern,
        ("patternProperties", Value::Object(named)) => named
            .keys()
            .any(|pattern| strict_pattern(pattern) != *pattern),
        ("required", Value::Bool(_)) => true,
        // Generators write a node's own pointer here.
        ("$id", Value::String(id)) => id.starts_with("#/"),
        _ => is_idle(keyword, value),
    }
}

/// A malformed annotation, an unset field that was written out as null, or draft 3's name for no type.
fn is_idle(keyword: &str, value: &Value) -> bool {
    match keyword {
        "title" | "description" | "$comment" => !value.is_string(),
        "deprecated" | "readOnly" | "writeOnly" => !value.is_boolean(),
        "examples" => !value.is_array(),
        "type" => value == "any",
        "required" | "enum" | "format" | "pattern" | "minimum" | "maximum" | "minLength"
        | "maxLength" | "minItems" | "maxItems" => value.is_null(),
        _ => value.is_null() && !matches!(holds(keyword), Holds::None),
    }
}

fn has_repeat(names: &[Value]) -> bool {
    let mut seen = std::collections::HashSet::with_capacity(names.len());
    !names
        .iter()
        .filter_map(Value::as_str)
        .all(|name| seen.insert(name))
}

/// `written` is the node as it was, since its properties have been mended already.
pub(crate) fn mend(node: &mut Map<String, Value>, written: &Map<String, Value>) {
    node.retain(|keyword, value| !is_idle(keyword, value));
    if keyword(node, "required").is_some_and(Value::is_boolean) {
        remove(node, "required");
    }
    // Draft 3 marks a required property on the property itself.
    let fields = keyword(written, "properties")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    for (name, _) in fields.filter(|(_, field)| field.get("required") == Some(&Value::Bool(true))) {
        if let Value::Array(names) = node.entry("required").or_insert(Value::Array(Vec::new())) {
            names.push(name.as_str().into());
        }
    }
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            ("required" | "type", Value::Array(names)) if has_repeat(names) => {
                let mut seen = std::collections::HashSet::new();
                names.retain(|name| seen.insert(name.to_string()));
            }
            ("pattern", Value::String(pattern)) => *pattern = strict_pattern(pattern),
            ("patternProperties", Value::Object(named)) => mend_patterns(named),
            _ => {}
        }
    }
}

/// Two spellings may turn out to be one pattern, and then both of their schemas hold.
fn mend_patterns(named: &mut Map<String, Value>) {
    for (pattern, schema) in std::mem::take(named) {
        match named.entry(strict_pattern(&pattern)) {
            Entry::Vacant(entry) => drop(entry.insert(schema)),
            Entry::Occupied(mut entry) => match entry.get_mut() {
                // A flat list, so that many spellings can't nest deeply.
                Value::Object(node)
                    if node.len() == 1 && node.get("allOf").is_some_and(Value::is_array) =>
                {
                    also(node, schema);
                }
                first => *first = json!({"allOf": [first.take(), schema]}),
            },
        }
    }
}

/// JSON Schema's patterns are JavaScript's in Unicode mode. Outside that mode, and in most other engines, a dash after
/// `\w` in a class and a brace that starts no count stand for themselves. `\A` and `\Z` are Python's anchors.
fn strict_pattern(pattern: &str) -> String {
    let (mut strict, mut rest, mut in_class) =
        (String::with_capacity(pattern.len()), pattern, false);
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        let escaped = rest[taken..].chars().next().filter(|_| first == '\\');
        taken += escaped.map_or(0, char::len_utf8);
        let after = &rest[taken..];
        let replacement = match (first, escaped, in_class) {
            (_, Some('p' | 'P' | 'u' | 'x'), _) if after.starts_with('{') => {
                taken += after.find('}').map_or(0, |end| end + 1);
                None
            }
            (_, Some(class @ ('w' | 'd' | 's')), true)
                if after.starts_with('-') && !after.starts_with("-]") =>
            {
                taken += 1;
                Some(format!("\\{class}\\-"))
            }
            (_, Some('A'), false) => Some("^".to_owned()),
            (_, Some('Z' | 'z'), false) => Some("$".to_owned()),
            ('{' | '}', _, false) => {
                let is_count = |count: &&str| {
                    !count.is_empty() && count.chars().all(|c| c.is_ascii_digit() || c == ',')
                };
                let count = after
                    .split_once('}')
                    .map(|(count, _)| count)
                    .filter(|count| first == '{' && is_count(count));
                taken += count.map_or(0, |count| count.len() + 1);
                count.is_none().then(|| format!("\\{first}"))
            }
            ('[' | ']', ..) => {
                in_class = first == '[';
                None
            }
            _ => None,
        };
        strict.push_str(replacement.as_deref().unwrap_or(&rest[..taken]));
        rest = &rest[taken..];
    }
    strict
}
