//! One entry of a `tools/list` result, to and from a [`Definition`].

use serde_json::{Map, Value, json};
use standard_tool::{ConversionError, Definition, Meta, RawSchema, StandardTool, Tool};
use standard_tool_schema::node;

use crate::output_schema::OutputSchema;

/// The key of [`Meta`] that keeps the fields of an entry that a definition has no place for, such as `icons`.
const OTHER_FIELDS: &str = "mcp";

/// The key among those under which a gateway keeps what reading an entry changes, to list it as it came.
pub(crate) const AS_WRITTEN: &str = "standard-tool/written";

/// Each hint's name in [`Meta`], and among MCP's annotations.
const HINTS: [(&str, &str); 4] = [
    (Meta::READ_ONLY, "readOnlyHint"),
    (Meta::DESTRUCTIVE, "destructiveHint"),
    (Meta::IDEMPOTENT, "idempotentHint"),
    (Meta::OPEN_WORLD, "openWorldHint"),
];

type Object = Map<String, Value>;

/// The entry for a tool, with its schemas as they were written.
pub(crate) fn write(tool: &Tool) -> Result<Object, ConversionError> {
    let definition = tool.definition();
    let mut entry = Object::new();
    entry.insert("name".into(), definition.name().into());
    entry.extend(
        definition
            .title()
            .map(|title| ("title".into(), title.into())),
    );
    entry.insert("description".into(), definition.description().into());
    entry.insert(
        "inputSchema".into(),
        tool.input_json_schema()?
            .unwrap_or_else(|| json!({"type": "object"})),
    );
    entry.extend(
        tool.output_json_schema()?
            .map(|schema| ("outputSchema".into(), schema)),
    );

    let meta = definition.meta().as_map();
    let mut other = meta
        .get(OTHER_FIELDS)
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    let mut annotations = take_object(&mut other, "annotations");
    let mut extras = take_object(&mut other, "_meta");
    for (key, value) in meta {
        match HINTS.iter().find(|(name, _)| name == key) {
            Some((_, hint)) if value.is_boolean() => {
                annotations.insert((*hint).into(), value.clone())
            }
            _ if key == OTHER_FIELDS && value.is_object() => None,
            _ => extras.insert(key.clone(), value.clone()),
        };
    }
    put_object(&mut entry, "annotations", annotations);
    put_object(&mut entry, "_meta", extras);
    for (key, value) in other {
        entry.entry(key).or_insert(value);
    }
    Ok(entry)
}

/// The definition in an entry, or why there is none.
pub(crate) fn read(entry: Value, checks_results: bool) -> Result<Definition, String> {
    let Value::Object(mut entry) = entry else {
        return Err("it is not a JSON object".into());
    };
    let name = take_string(&mut entry, "name")
        .filter(|name| !name.is_empty())
        .ok_or("it has no name")?;
    let mut definition = Definition::new(
        name,
        take_string(&mut entry, "description").unwrap_or_default(),
    );

    let mut annotations = take_object(&mut entry, "annotations");
    // Before protocol 2025-06-18, a title could only be an annotation.
    let title = take_string(&mut entry, "title")
        .or_else(|| Some(annotations.get("title")?.as_str()?.to_owned()));
    if let Some(title) = title {
        definition = definition.with_title(title);
    }

    // A list in another format names its schemas otherwise, and must not pass for tools that take anything.
    let input = take(&mut entry, "inputSchema").ok_or("it has no `inputSchema`")?;
    let input =
        RawSchema::new(input).map_err(|error| format!("its input schema is unusable: {error}"))?;
    definition = definition.with_input_schema(input);
    // A tool can be called without its output schema, so a broken one is only left out.
    if let Some(Ok(output)) = take(&mut entry, "outputSchema").map(RawSchema::new) {
        definition = definition.with_output_schema(OutputSchema::new(output, checks_results));
    }

    let mut meta = Object::new();
    for (name, hint) in HINTS {
        meta.extend(
            take(&mut annotations, hint)
                .filter(Value::is_boolean)
                .map(|value| (name.to_owned(), value)),
        );
    }
    // `_meta` is free-form, so a key of it that happens to be `readOnly` is no hint.
    let (reserved, free): (Object, Object) = take_object(&mut entry, "_meta")
        .into_iter()
        .partition(|(key, _)| key == OTHER_FIELDS || HINTS.iter().any(|(name, _)| name == key));
    meta.extend(free);
    put_object(&mut entry, "annotations", annotations);
    put_object(&mut entry, "_meta", reserved);
    put_object(&mut meta, OTHER_FIELDS, entry);
    Ok(definition.with_meta(Meta::from(meta).imported()))
}

/// Icons come from free-form metadata, and clients refuse a whole message for a malformed one.
#[cfg(feature = "server")]
pub(crate) fn are_icons(icons: &Value) -> bool {
    icons
        .as_array()
        .is_some_and(|icons| icons.iter().all(|icon| icon["src"].is_string()))
}

/// Removes a field and keeps the order of the others. Null counts as absent.
pub(crate) fn take(object: &mut Object, key: &str) -> Option<Value> {
    node::remove(object, key).filter(|value| !value.is_null())
}

pub(crate) fn take_string(object: &mut Object, key: &str) -> Option<String> {
    match take(object, key)? {
        Value::String(text) => Some(text),
        _ => None,
    }
}

pub(crate) fn take_object(object: &mut Object, key: &str) -> Object {
    match take(object, key) {
        Some(Value::Object(inner)) => inner,
        _ => Object::new(),
    }
}

/// Sets a field, unless it would be empty.
pub(crate) fn put_object(object: &mut Object, key: &str, inner: Object) {
    if !inner.is_empty() {
        object.insert(key.into(), inner.into());
    }
}
