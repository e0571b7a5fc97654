//! Numbers to try.

use serde_json::{Number, Value};

use crate::{
    compare::cases::Case,
    node::{self, Node},
    value::whole_number,
};

const BOUNDS: [&str; 4] = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"];

/// Offers numbers for a case until one is taken, with `count` more that differ from one another.
pub(super) fn offer(
    case: &Case<'_>,
    near: &[&Node],
    count: usize,
    take: &mut dyn FnMut(Value) -> bool,
) -> bool {
    let unit = case.all("multipleOf").find_map(Value::as_f64);
    let unit = unit.unwrap_or(1.0);
    let mut bounds = Vec::new();
    for node in case.parts.iter().chain(near) {
        let values = BOUNDS.iter().filter_map(|name| node::get(node, name));
        bounds.extend(values.filter_map(Value::as_number));
    }
    let mut edges: Vec<f64> = bounds.iter().filter_map(|bound| bound.as_f64()).collect();
    edges.push(0.0);
    edges.sort_by(f64::total_cmp);
    edges.dedup();

    let mut floats = vec![unit];
    for edge in &edges {
        let multiple = (edge / unit).floor();
        floats.extend([0.0, 1.0, -1.0, 2.0, -2.0].map(|steps| (multiple + steps) * unit));
    }
    for edge in &edges {
        floats.extend([*edge, edge + 0.5, edge - 0.5, edge + 0.001, edge - 0.001]);
    }
    floats.extend(edges.windows(2).map(|two| two[0].midpoint(two[1])));
    floats.extend(edges.iter().map(|edge| edge * 2.0));
    let runs = (1..=count).flat_map(|steps| {
        let offset = steps as f64 * unit;
        let edges = edges.iter();
        edges.flat_map(move |edge| [edge + offset, edge - offset])
    });
    // A float can't tell large integers from their neighbours.
    let integers = bounds.iter().filter_map(|bound| bound.as_i128());
    let neighbours = integers.flat_map(|bound| [bound, bound + 1, bound - 1]);

    let floats = floats.into_iter().filter_map(plain);
    floats
        .chain(neighbours.filter_map(Number::from_i128))
        .chain(runs.filter_map(plain))
        .any(|number| take(number.into()))
}

/// `5`, and not `5.0`.
fn plain(float: f64) -> Option<Number> {
    let number = Number::from_f64(float)?;
    Some(whole_number(&number).unwrap_or(number))
}
