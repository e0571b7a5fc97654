//! Changing keys of a JSON or TOML text, and no other byte.

use std::collections::HashMap;

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item};

use crate::{ConfigError, read::syntax};

pub(super) struct Change {
    /// The keys that lead to the object.
    pub(super) path: Vec<String>,
    pub(super) key: String,
    pub(super) action: Action,
}

pub(super) enum Action {
    Set(Value),
    Remove,
    /// Replaces so many items at the start of a list.
    Splice(usize, Vec<String>),
}

/// The new text is read again, and must hold what was meant.
pub(super) fn apply(text: &str, tree: &Value, changes: &[Change]) -> Result<String, ConfigError> {
    if changes.is_empty() {
        return Ok(text.to_owned());
    }
    let edited = if syntax::is_json(text) {
        json(text, changes)
    } else {
        toml(text, changes)
    };
    let mut meant = tree.clone();
    let is_meant = changes
        .iter()
        .all(|change| in_tree(&mut meant, change).is_some());
    edited.filter(|edited| is_meant && syntax::parse(edited, None) == Ok(meant)).ok_or_else(|| {
        ConfigError::invalid("it can't be edited without changing other parts, as happens with a repeated key, mixed line ends, or dotted keys of two entries that alternate; wrap its entries by hand")
    })
}

fn in_tree(tree: &mut Value, Change { path, key, action }: &Change) -> Option<()> {
    let object = path
        .iter()
        .try_fold(tree, |value, key| value.get_mut(key))?
        .as_object_mut()?;
    match action {
        Action::Set(value) => drop(object.insert(key.clone(), value.clone())),
        Action::Remove => drop(object.shift_remove(key)),
        Action::Splice(count, words) => drop(
            object
                .get_mut(key)?
                .as_array_mut()?
                .splice(..count, words.iter().map(|it| it.as_str().into())),
        ),
    }
    Some(())
}

fn json(text: &str, changes: &[Change]) -> Option<String> {
    let root = CstRootNode::parse(text, &syntax::json_options()).ok()?;
    // The library finds a key by a linear search, and one object holds all the servers.
    let mut members: HashMap<&[String], HashMap<String, CstObject>> = HashMap::new();
    for Change { path, key, action } in changes {
        let mut object = root.object_value()?;
        for (depth, step) in path.iter().enumerate() {
            let known = members
                .entry(&path[..depth])
                .or_insert_with(|| objects_in(&object));
            object = known.get(step)?.clone();
        }
        match (action, object.get(key)) {
            (Action::Set(value), Some(property)) => property.set_value(json_value(value)),
            (Action::Set(value), None) => {
                let before = ["args", "command", "path"]
                    .iter()
                    .find_map(|key| object.get(key));
                // Inserting would spread an object that stands on one line over several.
                let is_one_line = !object.children().iter().any(|node| node.is_newline());
                if let Some(last) = before
                    .as_ref()
                    .and_then(|it| it.value()?.as_string_lit())
                    .filter(|_| is_one_line && key == "args")
                {
                    let items =
                        Vec::from_iter(value.as_array()?.iter().map(Value::to_string)).join(", ");
                    last.set_raw_value(format!(r#"{}, "args": [{items}]"#, last.raw_value()));
                    continue;
                }
                let after = before.map_or(0, |it| it.property_index() + 1);
                object.insert(after, key, json_value(value));
            }
            (Action::Remove, property) => property?.remove(),
            (Action::Splice(count, words), property) => {
                let list = property?.array_value()?;
                let old = list.elements();
                for (item, word) in old.iter().take(*count).rev().zip(words.iter().rev()) {
                    item.as_string_lit()?.replace_with(word.as_str().into());
                }
                // Only at the very start does the library double no space.
                for word in words.iter().rev().skip(*count) {
                    list.insert(0, word.as_str().into());
                }
                old.into_iter()
                    .take(count.saturating_sub(words.len()))
                    .for_each(|item| item.remove());
            }
        }
    }
    Some(root.to_string())
}

/// Of two members with one key, the first counts, as in the library's own search.
fn objects_in(object: &CstObject) -> HashMap<String, CstObject> {
    let members = object.properties().into_iter().rev();
    members
        .filter_map(|it| Some((it.name()?.decoded_value().ok()?, it.object_value()?)))
        .collect()
}

fn json_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_value).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), json_value(value)))
                .collect(),
        ),
    }
}

/// toml_edit ends each line with a line feed, the last one too, so both are put back as they were.
fn toml(text: &str, changes: &[Change]) -> Option<String> {
    let write = |document: &DocumentMut| {
        let mut written = document.to_string();
        if !text.ends_with('\n') && written.ends_with('\n') {
            written.pop();
        }
        if text.contains("\r\n") {
            written.replace('\n', "\r\n")
        } else {
            written
        }
    };
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().ok()?;
    if write(&document) != text {
        return None;
    }
    for Change { path, key, action } in changes {
        let table = path
            .iter()
            .try_fold(document.as_item_mut(), |item, key| item.get_mut(key))?
            .as_table_like_mut()?;
        match (action, table.get_mut(key).and_then(Item::as_value_mut)) {
            (Action::Set(value), Some(old)) => {
                let decor = old.decor().clone();
                *old = toml_value(value)?;
                *old.decor_mut() = decor;
            }
            (Action::Set(value), None) => drop(table.insert(key, toml_value(value)?.into())),
            (Action::Remove, _) => drop(table.remove(key)),
            (Action::Splice(count, words), list) => splice(list?.as_array_mut()?, *count, words),
        }
    }
    Some(write(&document))
}

/// The new items are laid out as the first old one is.
fn splice(list: &mut Array, count: usize, words: &[String]) {
    let space_before = |list: &Array| {
        list.get(0)
            .and_then(|it| it.decor().prefix()?.as_str())
            .unwrap_or_default()
            .to_owned()
    };
    let first = space_before(list);
    let own_line = first.rfind('\n').map(|start| first[start..].to_owned());
    (0..count).for_each(|_| drop(list.remove(0)));
    if let Some(next) = list.get_mut(0).filter(|_| own_line.is_none()) {
        next.decor_mut()
            .set_prefix(if words.is_empty() { &first } else { " " });
    }
    for (index, word) in words.iter().enumerate() {
        let space = own_line
            .as_deref()
            .unwrap_or(if index == 0 { &first } else { " " });
        list.insert_formatted(index, toml_edit::Value::from(word).decorated(space, ""));
    }
}

fn toml_value(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Bool(switch) => Some((*switch).into()),
        Value::Array(items) => items.iter().map(toml_value).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| Some((key.as_str(), toml_value(value)?)))
            .collect(),
        Value::Null | Value::Number(_) => None,
    }
}
