//! Each kind of change to a schema, and its verdict.

use serde_json::{Value, json};

use super::{INPUT, OUTPUT, diff_each, summary, with_a};

/// Each row is `[old, new, summary]`. Every break must have an example.
#[track_caller]
fn expect(side: &str, rows: Value) {
    let rows = rows.as_array().unwrap();
    let pairs: Vec<_> = rows
        .iter()
        .map(|it| (it[0].clone(), it[1].clone()))
        .collect();
    let mut wrong = Vec::new();
    for (row, findings) in rows.iter().zip(diff_each(side, &pairs)) {
        let lacks_example = |it: &Value| it["kind"] == "breaking" && it["example"].is_null();
        if row[2] != summary(&findings) || findings.iter().any(lacks_example) {
            wrong.push(format!("{row}\n    got {}", json!(findings)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn open(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn tagged(tag: &str, size: Value) -> Value {
    open(json!({"kind": {"const": tag}, "size": size}), &["kind"])
}

fn tree(name: &str, label: Value) -> Value {
    let node = json!({"$ref": format!("#/$defs/{name}")});
    let fields = json!({"label": label, "children": {"type": "array", "items": node}});
    let mut root = with_a(node);
    root["$defs"] = json!({name: open(fields, &["label"])});
    root
}

#[test]
fn inputs_may_only_widen_and_outputs_only_narrow() {
    // The wide one, the narrow one, and where they differ.
    let rows = json!([
        [{"type": "number"}, {"type": "integer"}, "a"],
        [{"type": ["string", "null"]}, {"type": "string"}, "a"],
        [{}, {"type": "boolean"}, "a"],
        [{"enum": ["x", "y"]}, {"const": "x"}, "a"],
        [{"type": "string"}, {"enum": ["xxxx", "x"]}, "a"],
        [{"type": "string"}, {"type": "string", "maxLength": 65536}, "a"],
        [{"type": "string"}, {"type": "string", "minLength": 1}, "a"],
        [{"type": "string"}, {"type": "string", "pattern": "^[a-z]*$"}, "a"],
        [{"type": "string"}, {"type": "string", "format": "email"}, "a"],
        [{"type": "string", "format": "uri"}, {"type": "string", "format": "uri", "maxLength": 200}, "a"],
        [{"type": "string", "pattern": "^(?!0)[A-F]{2}-\\d+$"}, {"type": "string", "pattern": "^(?!0)[A-F]{2}-\\d+$", "maxLength": 30}, "a"],
        [{"type": "number", "minimum": 0}, {"type": "number", "exclusiveMinimum": 0}, "a"],
        [{"type": "number", "exclusiveMaximum": 0.2}, {"type": "number", "maximum": 0.1}, "a"],
        [{"type": "integer", "multipleOf": 5}, {"type": "integer", "multipleOf": 10}, "a"],
        [{"type": "integer", "maximum": 9007199254740993_u64}, {"type": "integer", "maximum": 9007199254740992_u64}, "a"],
        [{"type": "integer"}, {"type": "integer", "not": {"const": 77}}, "a"],
        [{"type": "array"}, {"type": "array", "maxItems": 100}, "a"],
        [{"type": "array"}, {"type": "array", "uniqueItems": true}, "a"],
        [{"type": "array", "uniqueItems": true}, {"type": "array", "uniqueItems": true, "maxItems": 300}, "a"],
        [{"type": "array"}, {"type": "array", "items": {"type": "string"}}, "a.*"],
        [{"prefixItems": [{}, {"type": "number"}]}, {"prefixItems": [{}, {"type": "integer"}]}, "a.1"],
        [{"type": "object"}, {"type": "object", "additionalProperties": false}, "a.*"],
        [{"type": "object"}, {"type": "object", "maxProperties": 5}, "a"],
        [{"type": "object"}, {"type": "object", "propertyNames": {"maxLength": 2}}, "a"],
        [{"type": "object"}, {"type": "object", "dependentRequired": {"x": ["y"]}}, "a"],
        [{"type": "object"}, {"type": "object", "if": {"properties": {"x": {"const": 7}}, "required": ["x"]}, "then": {"required": ["y"]}}, "a"],
        [{"patternProperties": {"^x-": {"type": "number"}}}, {"patternProperties": {"^x-": {"type": "integer"}}}, "a.*"],
        [open(json!({"b": {}}), &[]), open(json!({"b": {}}), &["b"]), "a.b"],
        [{"oneOf": [tagged("cat", json!({})), tagged("dog", json!({}))]}, tagged("dog", json!({})), "a"],
        [
            {"oneOf": [tagged("cat", json!({})), tagged("dog", json!({"type": "number"}))]},
            {"oneOf": [tagged("dog", json!({"type": "integer"})), tagged("cat", json!({}))]},
            "a.size"
        ],
    ]);
    for (side, root, narrowing, widening) in [
        (INPUT, "input", "breaking", "compatible"),
        (OUTPUT, "output", "compatible", "breaking"),
    ] {
        let mut both_ways = Vec::new();
        for row in rows.as_array().unwrap() {
            let (wide, narrow) = (with_a(row[0].clone()), with_a(row[1].clone()));
            let path = format!("{root}.{}", row[2].as_str().unwrap());
            both_ways.push(json!([wide, narrow, format!("{narrowing} {path}")]));
            both_ways.push(json!([narrow, wide, format!("{widening} {path}")]));
        }
        expect(side, both_ways.into());
    }
}

#[test]
fn fields_that_come_and_go() {
    let (none, b) = (|| json!({}), || json!({"b": {"type": "string"}}));
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let mut map_with_b = map.clone();
    map_with_b["properties"] = b();
    let inputs = json!([
        [closed(none(), &[]), closed(b(), &[]), "compatible input.b"],
        [open(none(), &[]), open(b(), &[]), "unproven input.b"],
        [open(none(), &[]), open(b(), &["b"]), "breaking input.b"],
        [closed(b(), &[]), closed(none(), &[]), "breaking input.b"],
        [open(b(), &["b"]), open(none(), &[]), "compatible input.b"],
        [map, map_with_b, "breaking input.b"],
    ]);
    expect(INPUT, inputs);
    let outputs = json!([
        [open(none(), &[]), open(b(), &["b"]), "compatible output.b"],
        [closed(none(), &[]), closed(b(), &[]), "breaking output.b"],
        [open(b(), &["b"]), open(none(), &[]), "breaking output.b"],
        [open(b(), &[]), open(none(), &[]), "breaking output.b"],
        [closed(b(), &[]), closed(none(), &[]), "breaking output.b"],
    ]);
    expect(OUTPUT, outputs);
}

#[test]
fn another_spelling_is_no_change() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let overlapping = |first: &str, second: &str| json!({"oneOf": [open(json!({first: text}), &[]), open(json!({second: text}), &[])]});
    let spellings = json!([
        [{"type": ["string", "null"]}, {"anyOf": [{"type": "null"}, text]}],
        [{"enum": ["x", "y"]}, {"oneOf": [{"const": "y"}, {"type": "string", "enum": ["x"]}]}],
        [{"type": "boolean"}, {"enum": [true, false]}],
        [{"type": "integer", "exclusiveMinimum": 0}, {"type": "integer", "minimum": 1.0}],
        [{"type": "string", "minLength": 0, "title": "A"}, {"allOf": [text], "title": "B"}],
        [{"type": "array", "items": {}}, {"type": "array", "minItems": 0, "uniqueItems": false}],
        [{"type": "object", "additionalProperties": true}, {"type": "object", "properties": {}}],
        [{"type": "array", "prefixItems": [text], "items": false}, {"type": "array", "prefixItems": [text], "maxItems": 1}],
        [
            open(json!({"x": text, "y": number}), &["x", "y"]),
            {"allOf": [open(json!({"y": number}), &["y"]), open(json!({"x": text}), &["x"])]}
        ],
        [open(json!({"x": {"type": ["string", "number"]}}), &["x"]), {"anyOf": [open(json!({"x": text}), &["x"]), open(json!({"x": number}), &["x"])]}],
        [overlapping("x", "y"), overlapping("y", "x")],
    ]);
    let mut rows = vec![
        json!([tree("Node", text.clone()), tree("Tree", text.clone()), ""]),
        json!([{"properties": {"a": text}}, open(json!({"a": text}), &[]), ""]),
        json!([
            {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"$ref": "#/definitions/A"}}, "definitions": {"A": {"items": [text], "description": "One."}}},
            {"properties": {"a": {"prefixItems": [text], "description": "One."}}},
            ""
        ]),
    ];
    for pair in spellings.as_array().unwrap() {
        let (one, other) = (with_a(pair[0].clone()), with_a(pair[1].clone()));
        rows.extend([json!([one, other, ""]), json!([other, one, ""])]);
    }
    expect(INPUT, rows.into());
}

#[test]
fn recursion_ends() {
    let (text, short) = (
        json!({"type": "string"}),
        json!({"type": "string", "maxLength": 3}),
    );
    let list = |value: &Value| open(json!({"value": value, "next": {"$ref": "#"}}), &[]);
    let endless = |value: &Value| open(json!({"value": value, "next": {"$ref": "#"}}), &["next"]);
    let rows = json!([
        [
            tree("A", text.clone()),
            tree("B", short.clone()),
            "breaking input.a.label"
        ],
        [
            tree("A", short.clone()),
            tree("B", text.clone()),
            "compatible input.a.label"
        ],
        [list(&text), list(&short), "breaking input.value"],
        [
            {"properties": {"next": {"$ref": "#"}}},
            {"properties": {"next": {"$ref": "#"}}, "type": "object"},
            "breaking input.next"
        ],
        // No value is that deep, so both accept nothing.
        [endless(&text), endless(&short), ""],
    ]);
    expect(INPUT, rows);
}

#[test]
fn a_wider_branch_can_narrow_a_one_of() {
    let one_of = |most: u8| {
        let low = json!({"type": "integer", "maximum": most});
        with_a(json!({"oneOf": [low, {"type": "integer", "minimum": 10}]}))
    };
    let findings = diff_each(INPUT, &[(one_of(9), one_of(10))]).remove(0);
    assert_eq!(summary(&findings), "breaking input.a");
    assert_eq!(findings[0]["example"], json!({"a": 10}));
}

#[test]
fn what_can_be_shown_neither_way_is_unproven() {
    let pattern = |pattern: &str| with_a(json!({"type": "string", "pattern": pattern}));
    let width = |format: &str| with_a(json!({"type": "integer", "format": format}));
    let rows = json!([
        [pattern("^[a-c]+$"), pattern("^[a-z]+$"), "unproven input.a"],
        [pattern("^[a-z]+$"), pattern("^[a-c]+$"), "breaking input.a"],
        [width("int64"), width("int32"), "unproven input.a"],
        [width("int32"), width("int64"), "compatible input.a"],
    ]);
    expect(INPUT, rows);
}

#[test]
fn each_example_shows_its_own_change() {
    let old = open(
        json!({"a": {"type": "integer"}, "b": {"type": "string"}}),
        &[],
    );
    let fields = json!({"a": {"type": "integer", "maximum": 9}, "b": {"type": "string", "description": "Bee."}, "c": {}});
    let findings = diff_each(INPUT, &[(old, open(fields, &["c"]))]).remove(0);
    let expected = json!([
        {"tool": "0", "path": "input.c", "kind": "breaking", "message": "is new, and required", "example": {}},
        {"tool": "0", "path": "input.a", "kind": "breaking", "message": "was an integer, and is now an integer (at most 9)", "example": {"a": 10}},
        {"tool": "0", "path": "input.b", "kind": "compatible", "message": "`description` is new: \"Bee.\"", "example": null},
    ]);
    assert_eq!(json!(findings), expected);
}
