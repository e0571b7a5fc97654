//! The arguments of the example call that `show` prints.

use serde_json::{Value, json};
use standard_tool::Tool;
use standard_tool_schema::{Document, Shape, Shapes, Types};

/// An example stops growing after this many values, which also ends any recursion.
const MAX_VALUES: usize = 100;

/// The required fields, or else the first one, quoted for a shell.
pub(crate) fn arguments(tool: &Tool) -> Vec<String> {
    let Ok(Some(schema)) = tool.input_json_schema() else {
        return Vec::new();
    };
    let document = Document::new(&schema);
    let mut sampler = Sampler {
        document: &document,
        left: MAX_VALUES,
    };
    let shapes = document.shapes(&document.root);
    let mut value = sampler.value(&shapes);
    if value == json!({})
        && let Some(shape) = shapes.first()
        && let Some(&name) = shape.property_names().first()
    {
        value[name] = sampler.value(&document.field(shape, name));
    }
    let is_plain =
        |name: &String| !name.is_empty() && !name.contains(['=', ':']) && !name.starts_with('-');
    let Some(fields) = value
        .as_object()
        .filter(|fields| fields.keys().all(is_plain))
    else {
        return vec![
            "--input".to_owned(),
            shell_words::quote(&value.to_string()).into_owned(),
        ];
    };
    let pair = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{}={}", shell_words::quote(name), shell_words::quote(text)),
        _ => format!(
            "{}:={}",
            shell_words::quote(name),
            shell_words::quote(&value.to_string())
        ),
    };
    fields.iter().map(pair).collect()
}

struct Sampler<'a> {
    document: &'a Document,
    left: usize,
}

impl<'a> Sampler<'a> {
    fn value(&mut self, shapes: &Shapes<'a>) -> Value {
        let shape = shapes.iter().find(|shape| shape.types() != Types::NULL);
        let (Some(shape), 1..) = (shape, self.left) else {
            return Value::Null;
        };
        self.left -= 1;
        if let Some(given) = given_value(shape) {
            return given.clone();
        }
        match shape.intended_types() {
            Types::ANY => text(shape).into(),
            types if types.overlaps(Types::OBJECT) => self.object(shape),
            types if types.overlaps(Types::ARRAY) => self.array(shape),
            types if types.overlaps(Types::STRING) => text(shape).into(),
            types if types.overlaps(Types::NUMBER) => number(shape),
            _ => true.into(),
        }
    }

    fn object(&mut self, shape: &Shape<'a>) -> Value {
        let mut object = json!({});
        for name in shape.required() {
            object[name] = self.value(&self.document.field(shape, name));
        }
        object
    }

    fn array(&mut self, shape: &Shape<'a>) -> Value {
        let length = match shape.slot_count() {
            0 => least(shape, "minItems"),
            slots => slots,
        };
        (0..length)
            .map(|index| self.value(&self.document.item(shape, index)))
            .collect()
    }
}

/// The schema's own example, its default, or its first listed value.
fn given_value<'a>(shape: &Shape<'a>) -> Option<&'a Value> {
    let example = shape.get("examples").and_then(|all| all.get(0));
    let listed = shape.literals().and_then(|all| all.first().copied());
    [example, shape.get("default"), listed]
        .into_iter()
        .flatten()
        .find(|value| !value.is_null())
}

/// A lower bound on a length, as far as an example follows it.
fn least(shape: &Shape<'_>, keyword: &str) -> usize {
    let bound = shape.get(keyword).and_then(Value::as_u64);
    bound.map_or(0, |bound| bound.min(200) as usize)
}

fn text(shape: &Shape<'_>) -> String {
    let shortest = least(shape, "minLength");
    let longest = shape
        .get("maxLength")
        .and_then(Value::as_u64)
        .map_or(4, |longest| longest.min(4) as usize);
    match shape.get("format").and_then(Value::as_str) {
        Some("date-time") => "2026-01-31T09:30:00Z".to_owned(),
        Some("date") => "2026-01-31".to_owned(),
        Some("time") => "09:30:00Z".to_owned(),
        Some("email") => "ada@example.com".to_owned(),
        Some("uri" | "url") => "https://example.com".to_owned(),
        Some("uuid") => "00000000-0000-4000-8000-000000000000".to_owned(),
        _ => format!("{:x<shortest$.longest$}", "text"),
    }
}

fn number(shape: &Shape<'_>) -> Value {
    let bound = |keyword: &str| shape.get(keyword).and_then(Value::as_f64);
    let least = bound("minimum").or(bound("exclusiveMinimum").map(|above| above + 1.0));
    let greatest = bound("maximum").or(bound("exclusiveMaximum").map(|below| below - 1.0));
    let chosen = bound("multipleOf")
        .unwrap_or(1.0)
        .max(least.unwrap_or(f64::MIN))
        .min(greatest.unwrap_or(f64::MAX));
    if chosen.fract() == 0.0 {
        json!(chosen as i64)
    } else {
        json!(chosen)
    }
}
