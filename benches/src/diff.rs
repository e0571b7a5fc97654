//! Large schemas for `diff`, in which a string gains a bound.

use std::time::Duration;

use serde_json::{Map, Value, json};
use standard_tool::BoxError;
use standard_tool_schema::compare::{Flow, compare};

use crate::shapes::{Shape, ensure, timed, word};

pub(crate) const SHAPES: &[Shape] = &[
    Shape {
        name: "`diff`, fields that all break",
        size: 5_000,
        run: all_fields,
    },
    Shape {
        name: "`diff`, a union of tagged branches",
        size: 5_000,
        run: one_branch,
    },
];

fn all_fields(size: usize) -> Result<Duration, BoxError> {
    time_breaks(size, |text| {
        let fields: Map<_, _> = (0..size).map(|n| (word(n), text.clone())).collect();
        json!({"type": "object", "properties": fields})
    })
}

fn one_branch(size: usize) -> Result<Duration, BoxError> {
    time_breaks(1, |text| {
        let branch = |n: usize| {
            let value = if n == 0 { text.clone() } else { json!({}) };
            let fields = json!({"kind": {"const": word(n)}, "value": value});
            json!({"type": "object", "properties": fields, "required": ["kind"]})
        };
        json!({"oneOf": Vec::from_iter((0..size).map(branch))})
    })
}

fn time_breaks(expected: usize, schema: impl Fn(Value) -> Value) -> Result<Duration, BoxError> {
    let old = schema(json!({"type": "string"}));
    let new = schema(json!({"type": "string", "maxLength": 2}));

    let (changes, time) = timed(|| compare(&old, &new, Flow::Input));
    let proved = changes.iter().filter(|change| change.example.is_some());
    ensure(proved.count() == expected, "some breaks have no example")?;
    Ok(time)
}
