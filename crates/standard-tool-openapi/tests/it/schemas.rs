use serde_json::{Value, json};
use standard_tool::{StandardTool, Target};
use standard_tool_openapi::OpenApi;

use crate::support::*;

/// The schema of an argument that the document describes with `schema`.
fn converted(version: &str, schema: Value) -> Value {
    let parameters = json!({"parameters": [{"name": "x", "in": "query", "schema": schema}]});
    let mut document = document("get /", parameters, json!({"Id": {"type": "integer"}}));
    document["openapi"] = version.into();
    let mut whole = input(&tools(OpenApi::from_value(document).unwrap()));
    standard_tool::RawSchema::new(whole.clone()).unwrap();
    whole["properties"]["x"].take()
}

#[test]
fn the_spellings_of_3_0_become_2020_12() {
    let (id, or_null) = (
        json!({"$ref": "#/$defs/Id"}),
        json!([{"$ref": "#/$defs/Id"}, {"type": "null"}]),
    );
    let cases = [
        (
            json!({"type": "string", "nullable": true}),
            json!({"type": ["string", "null"]}),
        ),
        (
            json!({"enum": ["a"], "nullable": true}),
            json!({"enum": ["a", null]}),
        ),
        (
            json!({"allOf": [reference("Id")], "nullable": true, "title": "T"}),
            json!({"title": "T", "anyOf": or_null}),
        ),
        (
            json!({"anyOf": [reference("Id"), {"nullable": true}]}),
            json!({"anyOf": or_null}),
        ),
        (
            json!({"minimum": 1, "exclusiveMinimum": true}),
            json!({"exclusiveMinimum": 1}),
        ),
        (
            json!({"maximum": 1, "exclusiveMaximum": false}),
            json!({"maximum": 1}),
        ),
        (
            json!({"example": {"nullable": true}, "x-own": 1, "xml": {}}),
            json!({"examples": [{"nullable": true}]}),
        ),
        (
            json!({"properties": {"example": {}, "x-id": {}}}),
            json!({"properties": {"example": {}, "x-id": {}}}),
        ),
        (
            json!({"oneOf": [{"type": "number"}, reference("Id")]}),
            json!({"anyOf": [{"type": "number"}, id]}),
        ),
    ];
    for (schema, expected) in cases {
        assert_eq!(converted("3.0.3", schema.clone()), expected);
        assert_eq!(converted("3.1.0", schema), expected);
    }
}

#[test]
fn only_3_1_enforces_what_stands_beside_a_reference() {
    let schema = json!({"$ref": "#/components/schemas/Id", "minimum": 1, "description": "D"});
    assert_eq!(
        converted("3.0.3", schema.clone()),
        json!({"$ref": "#/$defs/Id", "description": "D"})
    );
    assert_eq!(
        converted("3.1.0", schema),
        json!({"$ref": "#/$defs/Id", "minimum": 1, "description": "D"})
    );
}

#[test]
fn a_malformed_keyword_costs_only_itself() {
    let schema = json!({
        "type": "string", "required": true, "maxLength": "ten", "minLength": 1.0, "pattern": "[a-", "multipleOf": 0,
        "description": 5, "items": "string", "enum": [], "$id": "https://example.com/other",
    });
    assert_eq!(
        converted("3.1.0", schema),
        json!({"type": "string", "minLength": 1})
    );
    assert_eq!(
        converted("3.1.0", json!({"pattern": "^a$"})),
        json!({"pattern": "^a$"})
    );
}

#[test]
fn a_loosely_written_pattern_of_names_is_enforced() {
    let schema = json!({"type": "object", "patternProperties": {"^{x}": {"type": "string"}}});
    let schema = standard_tool::RawSchema::new(converted("3.1.0", schema)).unwrap();
    assert!(schema.is_valid(&json!({"{x}": "a"})) && !schema.is_valid(&json!({"{x}": 1})));
}

#[test]
fn capitals_and_quoted_numbers_are_read_as_they_were_meant() {
    let schema = json!({"type": ["Integer", null], "maximum": "10", "maxItems": "2"});
    assert_eq!(
        converted("3.1.0", schema),
        json!({"type": ["integer", "null"], "maximum": 10, "maxItems": 2})
    );
    for kind in ["Object", "struct"] {
        let body = posting(json!({"type": kind, "properties": {"a": {}}}), json!({}));
        assert_eq!(keys(&input(&tools(body))["properties"]), ["a"]);
    }
}

fn users() -> OpenApi {
    let schemas = json!({
        "Id": {"type": "integer", "readOnly": true},
        "Base": {"properties": {"created": {}, "name": {}}, "required": ["created", "name"]},
        "User": {
            "properties": {
                "id": reference("Id"),
                "password": {"writeOnly": true},
                "friends": {"type": "array", "items": reference("User")},
                "team": {"allOf": [reference("Base"), {"properties": {"created": {"readOnly": true}}}]},
                "boss": {"allOf": [reference("User"), {"required": ["id"]}]},
            },
            "required": ["id", "password"],
        },
        "Problem": {"type": "object"},
        "Unused": {"type": "object"},
    });
    let response = |name| json!({"content": {"application/json": {"schema": reference(name)}}});
    let operation = json!({
        "requestBody": body("application/json", reference("User")),
        "responses": {"201": response("User"), "400": response("Problem"), "default": response("Problem")},
    });
    OpenApi::from_value(document("post /", operation, schemas)).unwrap()
}

#[test]
fn read_only_fields_leave_the_input_at_every_depth() {
    let schema = input(&tools(users()));
    assert_eq!(
        keys(&schema["properties"]),
        ["boss", "friends", "password", "team"]
    );
    assert_eq!(
        keys(&schema["$defs"]["User"]["properties"]),
        ["boss", "friends", "password", "team"]
    );
    assert!(!schema.to_string().contains("created"));

    let user = json!({"password": 1});
    assert!(accepts(
        &schema,
        json!({"password": 1, "friends": [user], "team": {"name": 1}, "boss": user})
    ));
    assert!(!accepts(&schema, json!({"password": 1, "friends": [{}]})));
    assert!(!accepts(&schema, json!({"password": 1, "team": {}})));
}

#[test]
fn write_only_fields_leave_the_output() {
    let schema = tools(users().check_output(true))
        .find("op")
        .unwrap()
        .output_json_schema()
        .unwrap()
        .unwrap();
    assert!(!schema.to_string().contains("password"));
    assert!(accepts(&schema, json!({"id": 1, "friends": [{"id": 2}]})));
    assert!(!accepts(&schema, json!({"id": 1, "friends": [{}]})));
}

#[test]
fn a_schema_carries_only_the_definitions_that_it_reaches() {
    let tools = tools(users().check_output(true));
    assert_eq!(keys(&input(&tools)["$defs"]), ["User"]);
    assert_eq!(
        keys(
            &tools
                .find("op")
                .unwrap()
                .output_json_schema()
                .unwrap()
                .unwrap()["$defs"]
        ),
        ["Base", "Id", "User"]
    );
}

#[test]
fn other_drafts_are_available() {
    let tools = tools(users());
    let schema = tools
        .find("op")
        .unwrap()
        .definition()
        .input_schema()
        .unwrap()
        .input(&Target::DRAFT_07)
        .unwrap();
    assert_eq!(keys(&schema["definitions"]), ["User"]);
}

#[test]
fn a_parent_may_list_the_children_that_extend_it() {
    let child = |field: &str| json!({"allOf": [reference("Pet"), {"properties": {field: {}}, "required": [field]}]});
    let pet = json!({"properties": {"name": {}}, "required": ["name"], "oneOf": [reference("Cat"), reference("Dog")]});
    let schemas = json!({"Pet": pet, "Cat": child("purrs"), "Dog": child("barks")});

    let any_pet = input(&tools(posting(reference("Pet"), schemas.clone())));
    assert!(accepts(&any_pet, json!({"body": {"name": 1, "barks": 1}})));
    assert!(!accepts(&any_pet, json!({"body": {"name": 1}})));
    assert_eq!(
        keys(&input(&tools(posting(reference("Cat"), schemas)))["properties"]),
        ["name", "purrs"]
    );
}

#[test]
fn references_may_be_escaped_recursive_or_alike_in_name() {
    let schemas = json!({
        "a b/c": {"type": "integer"},
        "a_b_c": {"type": "string"},
        "Tree": {"$recursiveAnchor": true, "type": "array", "items": {"$recursiveRef": "#"}},
    });
    let fields =
        json!({"x": reference("a%20b~1c"), "y": reference("a_b_c"), "z": reference("Tree")});
    let schema = input(&tools(posting(json!({"properties": fields}), schemas)));
    assert!(accepts(&schema, json!({"x": 1, "y": "1", "z": [[[]]]})));
    for refused in [json!({"x": "1"}), json!({"y": 1}), json!({"z": [[1]]})] {
        assert!(!accepts(&schema, refused));
    }
}
