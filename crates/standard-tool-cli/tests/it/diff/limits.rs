//! Schemas that are large, deep or explosive.

use serde_json::{Map, Value, json};

use super::{INPUT, diff_each, summary, with_a};

/// The findings when a string within `schema` gains a bound.
fn when_bounded(schema: impl Fn(Value) -> Value) -> Vec<Value> {
    let old = schema(json!({"type": "string"}));
    let new = schema(json!({"type": "string", "maxLength": 2}));
    diff_each(INPUT, &[(old, new)]).remove(0)
}

#[test]
fn one_change_is_found_among_thousands_of_fields_and_branches() {
    let findings = when_bounded(|text| {
        let field = |n: usize| (format!("f{n}"), json!({"type": "integer"}));
        let mut fields: Map<_, _> = (0..3000).map(field).collect();
        fields.insert("last".to_owned(), text);
        json!({"type": "object", "required": Vec::from_iter(fields.keys()), "properties": fields})
    });
    assert_eq!(summary(&findings), "breaking input.last");

    let findings = when_bounded(|text| {
        let branch = |n: usize| {
            let value = if n == 700 { text.clone() } else { json!({}) };
            json!({"type": "object", "properties": {"kind": {"const": n}, "value": value}, "required": ["kind"]})
        };
        with_a(json!({"oneOf": Vec::from_iter((0..1000).map(branch))}))
    });
    assert_eq!(summary(&findings), "breaking input.a.value");
}

#[test]
fn long_lists_of_values_are_compared() {
    let up_to = |end: usize| with_a(json!({"enum": Vec::from_iter(0..end)}));
    let pairs = [(up_to(5000), up_to(5001)), (up_to(5001), up_to(5000))];
    let findings = diff_each(INPUT, &pairs).concat();
    assert_eq!(summary(&findings), "compatible input.a, breaking input.a");
    assert_eq!(findings[1]["example"], json!({"a": 5000}));
}

/// Each definition has two fields of the next, so the paths double at each level.
fn doubling(levels: usize, required: &[&str], last: Value) -> Value {
    let mut definitions = Map::new();
    for level in 0..levels {
        let next = json!({"$ref": format!("#/$defs/D{}", level + 1)});
        let fields = json!({"x": next, "y": next});
        let object = json!({"type": "object", "properties": fields, "required": required});
        definitions.insert(format!("D{level}"), object);
    }
    definitions.insert(format!("D{levels}"), last);
    json!({"$ref": "#/$defs/D0", "$defs": definitions})
}

#[test]
fn a_shared_type_is_compared_once() {
    let findings = when_bounded(|text| doubling(60, &[], text));
    assert_eq!(
        summary(&findings),
        format!("breaking input{}", ".x".repeat(60))
    );
}

#[test]
fn a_break_whose_example_is_too_large_or_too_deep_is_unproven() {
    for (levels, required) in [(40, ["x", "y"].as_slice()), (600, &[])] {
        let findings = when_bounded(|text| doubling(levels, required, text));
        assert_eq!(findings.len(), 1);
        assert_eq!(findings[0]["kind"], "unproven");
    }
    let long = with_a(json!({"type": "string", "maxLength": 1_u64 << 40}));
    let findings = diff_each(INPUT, &[(with_a(json!({"type": "string"})), long)]);
    assert_eq!(summary(&findings[0]), "unproven input.a");
}

#[test]
fn too_many_alternatives_are_unproven_and_hide_no_other_field() {
    let findings = when_bounded(|text| {
        let union = |n: usize| json!({"anyOf": [{"required": [format!("x{n}")]}, {"properties": {format!("y{n}"): text}}]});
        json!({"properties": {"a": {"allOf": Vec::from_iter((0..40).map(union))}, "b": text}})
    });
    assert_eq!(summary(&findings), "breaking input.b, unproven input.a");
    assert!(findings[1]["message"].as_str().unwrap().contains("limit"));
}

#[test]
fn work_past_the_limit_is_unproven() {
    // Every branch has all the fields, so the work is their product.
    let schema = |description: &str| {
        let field = |n: usize| (format!("f{n}"), json!({}));
        let branch = |n: usize| json!({"required": [format!("f{n}")]});
        json!({
            "description": description,
            "properties": Map::from_iter((0..1000).map(field)),
            "anyOf": Vec::from_iter((0..1000).map(branch)),
            "maxProperties": description.len(),
        })
    };
    let findings = diff_each(INPUT, &[(schema("Before."), schema("After."))]).remove(0);
    assert_eq!(summary(&findings), "unproven input, compatible input");
    assert!(findings[0]["message"].as_str().unwrap().contains("limit"));
}
