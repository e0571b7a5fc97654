//! Reads `name=value` and `name:=JSON` by the schema of the field, never by the look of the value.

use std::collections::HashSet;

use serde_json::{Map, Value};
use standard_tool::__private::{Document, Shape, Types, nearest};

/// As deep as any argument may be.
const MAX_STEPS: usize = 127;
static ANYTHING: Value = Value::Bool(true);

/// Sets each pair in `input`, or says what is wrong with each bad one.
pub(crate) fn apply(
    pairs: &[String],
    schema: Option<&Value>,
    input: &mut Value,
) -> Result<(), String> {
    let mut reader = Reader {
        document: &Document::new(schema.unwrap_or(&ANYTHING)),
        seen: HashSet::new(),
    };
    let problems: Vec<String> = pairs
        .iter()
        .filter_map(|pair| reader.set(pair, input).err())
        .collect();
    if problems.is_empty() {
        Ok(())
    } else {
        Err(problems.join("; "))
    }
}

struct Reader<'a> {
    document: &'a Document,
    seen: HashSet<String>,
}

impl<'a> Reader<'a> {
    fn set(&mut self, pair: &str, input: &mut Value) -> Result<(), String> {
        let (name, text) = pair
            .split_once('=')
            .ok_or_else(|| format!("`{pair}` is not name=value or name:=JSON"))?;
        let (name, is_json) = name
            .strip_suffix(':')
            .map_or((name, false), |name| (name, true));
        let (path, shapes) = self.locate(name)?;
        let slot = path.iter().try_fold(input, |value, step| {
            if value.is_null() {
                *value = Map::new().into();
            }
            let fields = value
                .as_object_mut()
                .ok_or_else(|| format!("{name}: what should hold it is not an object"))?;
            Ok::<_, String>(fields.entry(*step).or_insert(Value::Null))
        })?;
        let is_repeat = !self.seen.insert(name.to_owned());
        let items = self.items(
            &shapes,
            if is_repeat {
                slot.as_array().map_or(1, Vec::len)
            } else {
                0
            },
        );
        let (is_list, only_list) = (
            !items.is_empty(),
            types(&shapes).without(Types::NULL) == Types::ARRAY,
        );
        let is_whole_list =
            || !types(&items).overlaps(Types::STRING | Types::ARRAY) && text.starts_with('[');
        let (value, is_item) = match is_json {
            true => {
                let value: Value = serde_json::from_str(text)
                    .map_err(|error| format!("{name}: not valid JSON: {error}"))?;
                let is_item = (is_repeat || (only_list && !value.is_null())) && !value.is_array();
                (value, is_item)
            }
            false if is_list && (is_repeat || only_list) && !is_whole_list() => {
                (read(text, &items), true)
            }
            false => (read(text, &shapes), false),
        };
        match (is_repeat, is_item && is_list, slot) {
            (false, false, slot) => *slot = value,
            (false, true, slot) => *slot = vec![value].into(),
            (true, true, Value::Array(list)) => list.push(value),
            (true, true, slot) => *slot = vec![slot.take(), value].into(),
            (true, false, _) => return Err(format!("{name}: is given twice, and takes one value")),
        }
        Ok(())
    }

    /// The keys that a name stands for, and what may be there. A dot steps inward, unless a field has it in its name.
    fn locate<'n>(&self, name: &'n str) -> Result<(Vec<&'n str>, Vec<Shape<'a>>), String> {
        let (mut path, mut rest) = (Vec::new(), Some(name));
        let mut shapes = self.document.shapes(&self.document.root);
        while let Some(remaining) = rest {
            shapes.retain(|shape| shape.types().overlaps(Types::OBJECT));
            if shapes.is_empty() || path.len() == MAX_STEPS {
                let way = if path.is_empty() {
                    "--input JSON".to_owned()
                } else {
                    format!("{}:=JSON", path.join("."))
                };
                return Err(format!(
                    "{name}: there are no fields here, so give the value as {way}"
                ));
            }
            let declares = |key: &str| shapes.iter().any(|shape| shape.property(key).is_some());
            let dots = remaining
                .match_indices('.')
                .map(|(at, _)| (&remaining[..at], Some(&remaining[at + 1..])));
            let (key, after) = [(remaining, None)]
                .into_iter()
                .chain(dots)
                .find(|(key, _)| declares(key))
                .unwrap_or((remaining, None));
            let mut fields: Vec<&Value> = shapes
                .iter()
                .filter_map(|shape| shape.property(key))
                .collect();
            if fields.is_empty() {
                fields = shapes.iter().flat_map(undeclared).collect();
            }
            if fields.is_empty() {
                return Err(unknown(name, key, &shapes));
            }
            shapes = fields
                .into_iter()
                .flat_map(|field| self.document.shapes(field))
                .collect();
            path.push(key);
            rest = after;
        }
        Ok((path, shapes))
    }

    /// What the element at `index` may be, where the value is an array.
    fn items(&self, shapes: &[Shape<'a>], index: usize) -> Vec<Shape<'a>> {
        let arrays = shapes
            .iter()
            .filter(|shape| shape.types().overlaps(Types::ARRAY));
        arrays
            .flat_map(|shape| self.document.shapes(shape.item(index).unwrap_or(&ANYTHING)))
            .collect()
    }
}

/// What an object takes under a key that it doesn't declare. Where it declares some and is silent on others, a stray
/// name on a command line is a typing mistake.
fn undeclared<'a>(shape: &Shape<'a>) -> Vec<&'a Value> {
    let patterned = shape
        .get("patternProperties")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::values);
    let silent = (shape.get("properties").is_none() && shape.get("patternProperties").is_none())
        .then_some(&ANYTHING);
    patterned
        .chain(
            shape
                .get("additionalProperties")
                .or(silent)
                .filter(|rest| **rest != false),
        )
        .collect()
}

fn unknown(name: &str, key: &str, shapes: &[Shape<'_>]) -> String {
    let declared = shapes
        .iter()
        .flat_map(Shape::properties)
        .map(|(name, _)| name);
    match nearest(key.split('.').next().unwrap_or(key), declared) {
        Some(nearest) => format!("{name}: unknown field, did you mean `{nearest}`?"),
        None => format!("{name}: unknown field, and `show` lists the fields"),
    }
}

fn types(shapes: &[Shape<'_>]) -> Types {
    shapes.iter().map(Shape::types).collect()
}

/// Text stays text wherever text is allowed. Text that fits nothing stays too, for the validator to describe.
fn read(text: &str, shapes: &[Shape<'_>]) -> Value {
    let as_text = Value::from(text);
    let takes = |value: &Value| {
        let takes = |shape: &Shape<'_>| {
            shape.types().overlaps(Types::of(value))
                && shape.literals().is_none_or(|all| all.contains(value))
        };
        shapes.iter().any(takes)
    };
    let is_near = |value: &Value| {
        takes(value) || (value.is_number() && types(shapes).overlaps(Types::NUMBER))
    };
    if takes(&as_text) {
        as_text
    } else {
        serde_json::from_str(text)
            .ok()
            .filter(is_near)
            .unwrap_or(as_text)
    }
}
