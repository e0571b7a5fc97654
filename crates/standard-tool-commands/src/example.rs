//! The arguments of the example call that `show` prints.

use serde_json::{Value, json};
use standard_tool::{
    __private::{Document, Shape, Types},
    Tool,
};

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
    let mut value = sampler.value(&document.root);
    let first = document
        .shapes(&document.root)
        .first()
        .and_then(|shape| shape.properties().first().copied());
    if let (true, Some((name, schema))) = (value == json!({}), first) {
        value = json!({name: sampler.value(schema)});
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

impl Sampler<'_> {
    fn value(&mut self, schema: &Value) -> Value {
        let shapes = self.document.shapes(schema);
        let shape = shapes
            .iter()
            .find(|shape| shape.types() != Types::NULL)
            .filter(|_| self.left > 0);
        let Some(shape) = shape else {
            return Value::Null;
        };
        self.left -= 1;
        let given = [
            shape.get("examples").and_then(|all| all.get(0)),
            shape.get("default"),
            shape.literals().and_then(<[_]>::first),
        ];
        if let Some(given) = given.into_iter().flatten().find(|value| !value.is_null()) {
            return given.clone();
        }
        let count = |keyword: &str| {
            shape
                .get(keyword)
                .and_then(Value::as_u64)
                .map_or(0, |n| n.min(200) as usize)
        };
        let types = if shape.types() == Types::ANY && shape.get("properties").is_none() {
            Types::STRING
        } else {
            shape.types()
        };
        match types.names().first().copied() {
            Some("object") => {
                let mut field =
                    |name: &str| self.value(shape.property(name).unwrap_or(&Value::Bool(true)));
                shape.required().map(|name| (name, field(name))).collect()
            }
            Some("array") => match (
                shape.get("prefixItems").and_then(Value::as_array),
                shape.get("items"),
            ) {
                (Some(slots), _) => slots.iter().map(|slot| self.value(slot)).collect(),
                (None, items) => (0..count("minItems"))
                    .map(|_| self.value(items.unwrap_or(&Value::Bool(true))))
                    .collect(),
            },
            Some("string") => text(shape, count("minLength")).into(),
            Some("boolean") => true.into(),
            _ => number(shape),
        }
    }
}

fn text(shape: &Shape<'_>, shortest: usize) -> String {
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
