//! An entry's own fields: all but what is within its schemas.

use serde_json::{Value, json};
use standard_tool_schema::lint::{Fault, Rule, fix, invisible};

use super::rules::{
    CONFLICTING_HINTS, INVALID_TOOL, LARGE_DECLARATION, MISSING_DESCRIPTION, MISSING_HINTS,
};

/// About 2,000 tokens, in every request.
const LARGEST_DECLARATION: usize = 8000;

const READ_ONLY: &str = "/annotations/readOnlyHint";
const DESTRUCTIVE: &str = "/annotations/destructiveHint";
const HINTS: [&str; 4] = [
    READ_ONLY,
    DESTRUCTIVE,
    "/annotations/idempotentHint",
    "/annotations/openWorldHint",
];
const TEXTS: [&str; 3] = ["/title", "/description", "/annotations/title"];

/// A fault of the tool as a whole.
pub(super) fn fault(rule: Rule, message: impl Into<String>, fix: impl Into<String>) -> Fault {
    Fault {
        rule,
        path: String::new(),
        message: message.into(),
        fix: fix.into(),
    }
}

/// Null counts as absent, since that is how many programs save a field that was never set.
pub(super) fn field<'a>(entry: &'a Value, pointer: &str) -> Option<&'a Value> {
    entry.pointer(pointer).filter(|value| !value.is_null())
}

/// What keeps an entry from being a tool at all.
pub(super) fn missing(entry: &Value) -> Vec<Fault> {
    if !entry.is_object() {
        let fix = "remove the entry from the list";
        return vec![fault(INVALID_TOOL, "the entry is not an object", fix)];
    }
    let mut faults = Vec::new();
    if entry["name"].as_str().is_none_or(str::is_empty) {
        let fix = "give `/name` a string that no other tool has";
        faults.push(fault(INVALID_TOOL, "the tool has no name", fix));
    }
    if field(entry, "/inputSchema").is_none() {
        let other_names = ["/input_schema", "/parameters"];
        let fix = match other_names.iter().find(|at| field(entry, at).is_some()) {
            Some(pointer) => fix::rename(pointer, "inputSchema"),
            None => fix::set("/inputSchema", json!({"type": "object", "properties": {}})),
        };
        faults.push(fault(INVALID_TOOL, "the tool has no `inputSchema`", fix));
    }
    faults
}

/// The fields of a wrong type, which loading leaves out and stricter clients refuse.
pub(super) fn malformed(entry: &Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut expect = |pointer: &str, is_right: fn(&Value) -> bool, what: &str| {
        let Some(value) = field(entry, pointer).filter(|value| !is_right(value)) else {
            return;
        };
        let unquoted = value.as_str().and_then(|text| text.parse().ok());
        let fix = match unquoted.filter(is_right) {
            Some(meant) => fix::set(pointer, meant),
            None => format!("make `{pointer}` {what}"),
        };
        let name = pointer.rsplit('/').next().unwrap_or_default();
        faults.push(fault(INVALID_TOOL, format!("`{name}` must be {what}"), fix));
    };
    for pointer in TEXTS {
        expect(pointer, Value::is_string, "a string");
    }
    for pointer in ["/annotations", "/_meta"] {
        expect(pointer, Value::is_object, "an object");
    }
    for pointer in HINTS {
        expect(pointer, Value::is_boolean, "true or false");
    }
    faults
}

pub(super) fn warnings(entry: &Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    let is_blank = |text: &Value| text.as_str().is_some_and(|text| text.trim().is_empty());
    if field(entry, "/description").is_none_or(is_blank) {
        let message = "the tool has no description, so a model has only its name to go by";
        let fix = "say in `/description` what the tool does, and when to use it";
        faults.push(fault(MISSING_DESCRIPTION, message, fix));
    }
    faults.extend(hints(entry));
    for pointer in TEXTS {
        let text = field(entry, pointer).and_then(Value::as_str);
        faults.extend(text.and_then(|text| invisible::in_text(text, pointer)));
    }
    faults.extend(size(entry));
    faults
}

fn hints(entry: &Value) -> Option<Fault> {
    match (field(entry, READ_ONLY), field(entry, DESTRUCTIVE)) {
        (None, None) => Some(fault(
            MISSING_HINTS,
            "no hint says whether the tool changes anything, so clients take it to be destructive",
            fix::steps([
                fix::set(READ_ONLY, false),
                "make that true if it only reads".to_owned(),
            ]),
        )),
        (Some(Value::Bool(true)), Some(Value::Bool(true))) => Some(fault(
            CONFLICTING_HINTS,
            "the tool is marked both read-only and destructive, and clients may run it unasked",
            fix::steps([
                fix::set(READ_ONLY, false),
                "if it only reads, make `destructiveHint` false instead".to_owned(),
            ]),
        )),
        _ => None,
    }
}

fn size(entry: &Value) -> Option<Fault> {
    let bytes_of = |pointer| field(entry, pointer).map_or(0, |part| part.to_string().len());
    let (description, schema) = (bytes_of("/description"), bytes_of("/inputSchema"));
    let bytes = description + schema;
    let excess = bytes.checked_sub(LARGEST_DECLARATION).filter(|n| *n > 0)?;
    let larger = if description > schema {
        "/description"
    } else {
        "/inputSchema"
    };
    Some(fault(
        LARGE_DECLARATION,
        format!("the declaration adds {bytes} bytes to every request"),
        format!("shorten `{larger}` by {excess} bytes, or split the tool"),
    ))
}
