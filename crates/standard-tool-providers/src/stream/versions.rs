//! Some servers send a call's arguments more than once: as a placeholder before or after the real
//! ones, as snapshots that grow, or again in the last event.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Deserializer, Value, value::RawValue};

use super::{fault::Fault, merge::is_blank};

/// Whether text is an empty object.
pub(super) fn is_placeholder(text: &str) -> bool {
    let inside = text
        .trim()
        .strip_prefix('{')
        .and_then(|it| it.strip_suffix('}'));
    inside.is_some_and(|it| it.trim().is_empty())
}

/// Arguments as a tree, whether they came as one or as JSON text.
pub(super) fn parse(arguments: &Value) -> Option<Value> {
    match arguments {
        Value::String(text) => serde_json::from_str(text).ok(),
        tree => Some(tree.clone()),
    }
}

/// Whether `later` is `earlier`, or could be it with more written.
pub(super) fn extends(later: &Value, earlier: &Value) -> bool {
    match (later, earlier) {
        (Value::Object(later), Value::Object(earlier)) => earlier
            .iter()
            .all(|(key, was)| later.get(key).is_some_and(|now| extends(now, was))),
        (Value::Array(later), Value::Array(earlier)) => {
            later.len() >= earlier.len()
                && later
                    .iter()
                    .zip(earlier)
                    .all(|(now, was)| extends(now, was))
        }
        (Value::String(later), Value::String(earlier)) => later.starts_with(earlier),
        _ => later == earlier,
    }
}

/// The one version that several JSON values in a row stand for. `None` if they disagree, and the
/// text is then no JSON, and can't run.
pub(super) fn settle(text: &str) -> Option<&str> {
    let mut fullest: Option<(&str, Value)> = None;
    for raw in Deserializer::from_str(text).into_iter::<&RawValue>() {
        let raw = raw.ok()?.get();
        let value: Value = serde_json::from_str(raw).ok()?;
        let adds_nothing =
            |known: &Value| is_placeholder(raw) || parse(&value).as_ref() == Some(known);
        match &fullest {
            _ if is_blank(&value) && !value.is_object() => {}
            Some((_, known)) if adds_nothing(known) => {}
            Some((_, known)) if !extends(&value, known) => return None,
            _ => fullest = Some((raw, value)),
        }
    }
    fullest.map(|(raw, _)| raw)
}

/// Puts back into the last event's list each call that the stream had finished. A call is known by
/// `id_key`, or else by its name and arguments, since some servers change ids.
pub(super) fn restore_calls(
    last: &mut Vec<Value>,
    finished: Vec<(usize, Value)>,
    id_key: &str,
) -> Result<(), Fault> {
    let content = |call: &Value| (call["name"].clone(), parse(&call["arguments"]));
    let ids: HashSet<Value> = finished
        .iter()
        .map(|(_, call)| call[id_key].clone())
        .collect();
    let mut by_id = HashMap::<Value, VecDeque<usize>>::new();
    let mut renamed = HashMap::<_, usize>::new();
    for (position, item) in last
        .iter()
        .enumerate()
        .filter(|(_, it)| it["type"] == "function_call")
    {
        if ids.contains(&item[id_key]) {
            by_id
                .entry(item[id_key].clone())
                .or_default()
                .push_back(position);
        } else {
            *renamed.entry(content(item)).or_default() += 1;
        }
    }
    let mut missing = Vec::new();
    for (position, call) in finished {
        if let Some(own) = by_id.get_mut(&call[id_key]).and_then(VecDeque::pop_front) {
            reconcile(&mut last[own], &call)?;
        } else if let Some(count @ 1..) = renamed.get_mut(&content(&call)) {
            *count -= 1;
        } else {
            missing.push((position, call));
        }
    }
    let mut given = std::mem::take(last).into_iter();
    for (position, call) in missing {
        last.extend(given.by_ref().take(position.saturating_sub(last.len())));
        last.push(call);
    }
    last.extend(given);
    Ok(())
}

fn reconcile(last: &mut Value, streamed: &Value) -> Result<(), Fault> {
    let read = |call: &Value| parse(&call["arguments"]).filter(|it| !is_blank(it));
    match (read(last), read(streamed)) {
        (None, Some(_)) if last["status"] != "incomplete" => {
            last["arguments"] = streamed["arguments"].clone()
        }
        (Some(ours), Some(theirs)) if !extends(&ours, &theirs) => return Err(Fault::two_readings()),
        _ => {}
    }
    Ok(())
}
