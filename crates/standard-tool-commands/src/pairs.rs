//! Reads `name=value` and `name:=JSON` by the schema of the field, never by the look of the value.

use std::collections::HashSet;

use serde_json::{Map, Value};
use standard_tool_schema::{
    Document, Shape, Shapes, Types, digits, node::ANYTHING, value::MAX_DEPTH, words::nearest,
};

pub(crate) const OPEN_HINT: &str = "--open lets undeclared fields pass";

/// Sets each pair in `input`, or says what is wrong with each bad one. A long number is set as a
/// [stand-in](digits).
pub(crate) fn apply(
    pairs: &[String],
    schema: Option<&Value>,
    is_open: bool,
    input: &mut Value,
) -> Result<(), String> {
    let mut reader = Reader {
        document: &Document::new(schema.unwrap_or(&ANYTHING)),
        is_open,
        seen: HashSet::new(),
    };
    let mut problems = Vec::new();
    for pair in pairs {
        if let Err(problem) = reader.set(pair, input) {
            problems.push(problem);
        }
    }
    if problems.is_empty() {
        return Ok(());
    }
    if !is_open && apply(pairs, schema, true, &mut input.clone()).is_ok() {
        problems.push(OPEN_HINT.to_owned());
    }
    Err(problems.join("; "))
}

/// The value of one field of the root, as `name=text` would set it.
pub(crate) fn read_field(name: &str, text: &str, schema: &Value) -> Value {
    let mut input = Value::Null;
    match apply(&[format!("{name}={text}")], Some(schema), false, &mut input) {
        Ok(()) if input.get(name).is_some() => input[name].take(),
        _ => text.into(),
    }
}

struct Reader<'a> {
    document: &'a Document,
    /// Whether a name that is not declared is meant as it is.
    is_open: bool,
    /// The names that have been given.
    seen: HashSet<String>,
}

/// What stands after the `=`.
enum Given {
    /// The field's whole value.
    Whole(Value),
    /// One more item of an array.
    Item(Value),
}

/// What a field may be, and what the next item may be if it is an array.
struct Field<'a> {
    shapes: Shapes<'a>,
    next_item: Shapes<'a>,
    is_repeat: bool,
}

impl<'a> Reader<'a> {
    fn set(&mut self, pair: &str, input: &mut Value) -> Result<(), String> {
        let Some((name, text)) = pair.split_once('=') else {
            return Err(format!("`{pair}` is not name=value or name:=JSON"));
        };
        let is_json = name.ends_with(':');
        let name = name.strip_suffix(':').unwrap_or(name);
        let (path, shapes) = self.locate(name)?;
        let Some(slot) = make_way(input, &path) else {
            return Err(format!("{name}: what should hold it is not an object"));
        };

        let is_repeat = !self.seen.insert(name.to_owned());
        let index = if is_repeat {
            slot.as_array().map_or(1, Vec::len)
        } else {
            0
        };
        let field = Field {
            next_item: self
                .document
                .item_of_any(&shapes.of_type(Types::ARRAY), index),
            shapes,
            is_repeat,
        };
        let given = if is_json {
            let value =
                digits::read(text).map_err(|error| format!("{name}: not valid JSON: {error}"))?;
            field.read_json(value)
        } else {
            field.read_text(text)
        };
        match (given, is_repeat, slot) {
            (Given::Whole(value), false, slot) => *slot = value,
            (Given::Whole(_), true, _) => {
                return Err(format!("{name}: is given twice, and takes one value"));
            }
            (Given::Item(item), false, slot) => *slot = vec![item].into(),
            (Given::Item(item), true, Value::Array(items)) => items.push(item),
            (Given::Item(item), true, first) => *first = vec![first.take(), item].into(),
        }
        Ok(())
    }

    /// The keys that a name stands for, and what may be there.
    fn locate<'n>(&self, name: &'n str) -> Result<(Vec<&'n str>, Shapes<'a>), String> {
        let mut path = Vec::new();
        let mut shapes = self.document.shapes(&self.document.root);
        let mut rest = Some(name);
        while let Some(remaining) = rest {
            let objects = shapes.of_type(Types::OBJECT);
            if objects.is_empty() || path.len() == MAX_DEPTH {
                let way = if path.is_empty() {
                    "--input JSON".to_owned()
                } else {
                    format!("{}:=JSON", path.join("."))
                };
                return Err(format!(
                    "{name}: there are no fields here, so give the value as {way}"
                ));
            }
            let (key, after) = first_key(remaining, &objects);
            shapes = self
                .field(&objects, key)
                .ok_or_else(|| unknown(name, key, &objects))?;
            path.push(key);
            rest = after;
        }
        Ok((path, shapes))
    }

    /// What may be under a key, unless no object has a place for it.
    fn field(&self, objects: &[&Shape<'a>], key: &str) -> Option<Shapes<'a>> {
        let declaring: Vec<_> = objects
            .iter()
            .copied()
            .filter(|object| object.declares(key))
            .collect();
        if !declaring.is_empty() {
            return Some(self.document.field_of_any(&declaring, key));
        }
        let others: Shapes<'a> = objects
            .iter()
            .flat_map(|object| self.further_keys(object))
            .collect();
        (!others.is_empty()).then_some(others)
    }

    /// What an object asks for under the keys that it doesn't declare. Where it describes some
    /// keys and is silent on the rest, a stray name on a command line is a typing mistake.
    fn further_keys(&self, object: &Shape<'a>) -> Shapes<'a> {
        let describes_some = object.has("properties") || object.has("patternProperties");
        let takes_strays = self.is_open || object.has("additionalProperties") || !describes_some;
        let is_asked_for = |shape: &Shape<'_>| takes_strays || !shape.parts().is_empty();
        self.document
            .other_fields(object)
            .into_iter()
            .filter(is_asked_for)
            .collect()
    }
}

impl Field<'_> {
    /// Whether a lone value is meant as an item: the name came before, or only an array will do.
    fn wants_item(&self) -> bool {
        let is_only_array = self.shapes.types().without(Types::NULL) == Types::ARRAY;
        !self.next_item.is_empty() && (self.is_repeat || is_only_array)
    }

    fn read_json(&self, value: Value) -> Given {
        let is_whole = value.is_array() || (value.is_null() && !self.is_repeat);
        if self.wants_item() && !is_whole {
            Given::Item(value)
        } else {
            Given::Whole(value)
        }
    }

    fn read_text(&self, text: &str) -> Given {
        let may_be_item = self
            .next_item
            .types()
            .overlaps(Types::STRING | Types::ARRAY);
        let is_whole_list = text.starts_with('[') && !may_be_item;
        if self.wants_item() && !is_whole_list {
            Given::Item(read(text, &self.next_item))
        } else {
            Given::Whole(read(text, &self.shapes))
        }
    }
}

/// The first key of a name, and what follows. A dot steps inward, unless a field has it in its name.
fn first_key<'n>(name: &'n str, objects: &[&Shape<'_>]) -> (&'n str, Option<&'n str>) {
    let is_declared = |key: &str| objects.iter().any(|object| object.declares(key));
    if !is_declared(name) {
        for (dot, _) in name.match_indices('.') {
            if is_declared(&name[..dot]) {
                return (&name[..dot], Some(&name[dot + 1..]));
            }
        }
    }
    (name, None)
}

/// The place at the end of a path, with an object made for each step that has none yet.
fn make_way<'v>(mut value: &'v mut Value, path: &[&str]) -> Option<&'v mut Value> {
    for key in path {
        if value.is_null() {
            *value = Map::new().into();
        }
        value = value.as_object_mut()?.entry(*key).or_insert(Value::Null);
    }
    Some(value)
}

fn unknown(name: &str, key: &str, objects: &[&Shape<'_>]) -> String {
    let declared = objects.iter().flat_map(|object| object.property_names());
    match nearest(key.split('.').next().unwrap_or(key), declared) {
        Some(nearest) => format!("{name}: unknown field, did you mean `{nearest}`?"),
        None => format!("{name}: unknown field, and `show` lists the fields"),
    }
}

/// Text stays text wherever text is allowed. Text that fits nothing stays too, for the validator
/// to describe.
fn read(text: &str, shapes: &Shapes<'_>) -> Value {
    let fits = |value: &Value| shapes.iter().any(|shape| shape.admits(value));
    let is_near = |value: &Value| value.is_number() && shapes.types().overlaps(Types::NUMBER);
    let as_text = Value::from(text);
    if fits(&as_text) {
        return as_text;
    }
    match serde_json::from_str(text) {
        Ok(value) if fits(&value) || is_near(&value) => digits::read(text).unwrap_or(value),
        _ => as_text,
    }
}
