//! Sets one field deep in a request, and keeps all that is around it.

use serde_json::{Map, Value};
use standard_tool_schema::node;

/// Null removes the field.
pub(super) fn set(place: &mut Value, path: &[&str], value: &Value) {
    let Some((key, rest)) = path.split_first() else {
        *place = value.clone();
        return;
    };
    let mut fields = match place.take() {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    // Gemini takes either spelling of a name, and refuses a request that has both.
    let is_it = |name: &&String| name.replace('_', "").eq_ignore_ascii_case(key);
    let key = fields.keys().find(is_it).map_or(*key, String::as_str);
    let key = key.to_owned();
    if rest.is_empty() && value.is_null() {
        node::remove(&mut fields, &key);
    } else {
        set(fields.entry(key).or_insert(Value::Null), rest, value);
    }
    *place = fields.into();
}
