use serde_json::{Value, json};
use standard_tool::{DerivedSchema, RawSchema, StandardJsonSchema, Target};

fn convert(schema: Value, target: &Target) -> Result<Value, String> {
    RawSchema::new(schema)
        .unwrap()
        .input(target)
        .map_err(|error| error.to_string())
}

#[test]
fn draft_07_gets_its_own_spellings() {
    let schema = json!({"prefixItems": [{"$ref": "#/$defs/N", "maximum": 3}], "items": false, "$defs": {"N": {"type": "number"}}});
    let expected = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "items": [{"maximum": 3, "allOf": [{"$ref": "#/definitions/N"}]}],
        "additionalItems": false,
        "definitions": {"N": {"type": "number"}},
    });
    assert_eq!(convert(schema, &Target::DRAFT_07).unwrap(), expected);
}

#[test]
fn openapi_gets_nullable_and_no_references() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Point {
        x: Option<bool>,
    }
    let schema = DerivedSchema::for_input::<Vec<Point>>()
        .input(&Target::OPENAPI_3_0)
        .unwrap();
    let x = json!({"type": "boolean", "nullable": true, "default": null});
    assert_eq!(
        schema,
        json!({"type": "array", "items": {"type": "object", "properties": {"x": x}}})
    );
}

#[test]
fn what_a_target_cannot_express_is_refused_with_the_reason() {
    assert!(
        convert(json!({"items": {"$ref": "#"}}), &Target::OPENAPI_3_0)
            .unwrap_err()
            .contains("recursive")
    );
    assert!(
        convert(json!({"prefixItems": [true]}), &Target::OPENAPI_3_0)
            .unwrap_err()
            .contains("prefixItems")
    );
    assert!(
        convert(
            json!({"contains": true, "minContains": 2}),
            &Target::DRAFT_07
        )
        .unwrap_err()
        .contains("minContains")
    );
    assert_eq!(
        convert(json!({}), &Target::new("draft-03")).unwrap_err(),
        "cannot write the schema as draft-03: the target is unknown; use draft-2020-12, draft-07 or openapi-3.0"
    );
}

#[test]
fn a_schema_is_left_alone_for_its_own_draft() {
    let schema = json!({"$defs": {"unused": {"$anchor": "a"}}, "x-note": 1});
    assert_eq!(
        convert(schema.clone(), &Target::DRAFT_2020_12).unwrap(),
        schema
    );
}
