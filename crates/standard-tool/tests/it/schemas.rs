use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, ConversionError, DerivedSchema, Error, ErrorKind, Issue, Json, RawSchema,
    StandardJsonSchema, StandardSchema, Target, Tool,
};

use crate::{issues, run};

/// Reads "42" and gives 42, after a wait. It only speaks draft-07.
struct Digits;

impl StandardSchema for Digits {
    fn vendor(&self) -> &str {
        "test"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            futures_timer::Delay::new(std::time::Duration::from_millis(1)).await;
            let number = value
                .into_value()?
                .as_str()
                .and_then(|text| text.parse::<u64>().ok());
            Ok(
                json!(number.ok_or_else(|| Error::invalid_input([Issue::new("must be digits")]))?)
                    .into(),
            )
        })
    }
}

fn only_draft_07(target: &Target, name: &str) -> Result<Value, ConversionError> {
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": name});
    (*target == Target::DRAFT_07)
        .then_some(schema)
        .ok_or_else(|| ConversionError::unknown_target(target))
}

impl StandardJsonSchema for Digits {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        only_draft_07(target, "string")
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        only_draft_07(target, "integer")
    }
}

#[test]
fn the_handler_and_the_caller_get_transformed_values() {
    let tool = Tool::builder("double", "Doubles.")
        .input_schema(Digits)
        .output_schema(Digits)
        .handler(|n: u64, _: Context| async move {
            Ok(if n == 0 {
                "none".into()
            } else {
                (n * 2).to_string()
            })
        });
    assert_eq!(
        block_on(tool.call(json!("21"), Context::new())).unwrap(),
        42
    );
    assert_eq!(
        run(&tool, "21").unwrap_err().to_string(),
        "input validation failed: must be digits"
    );
    assert_eq!(
        run(&tool, r#""0""#).unwrap_err().to_string(),
        "output validation failed: must be digits; the call ran, and may have taken effect"
    );
    let modern = "https://json-schema.org/draft/2020-12/schema";
    assert_eq!(
        tool.input_json_schema().unwrap(),
        Some(json!({"$schema": modern, "type": "string"}))
    );
    assert_eq!(
        tool.output_json_schema().unwrap(),
        Some(json!({"$schema": modern, "type": "integer"}))
    );
}

#[test]
fn a_side_without_a_schema_passes_through() {
    let builder = Tool::builder("echo", "Echoes.")
        .without_input_schema()
        .without_output_schema();
    let tool = builder.handler(|value: Value, _: Context| async { Ok(value) });
    assert_eq!(tool.input_json_schema().unwrap(), None);
    for text in ["[1]", "null", r#""a""#] {
        assert_eq!(run(&tool, text).unwrap().to_string(), text);
    }
}

#[test]
fn each_draft_is_enforced() {
    let cases = [
        (
            "http://json-schema.org/draft-04/schema#",
            json!({"type": "integer", "minimum": 1, "exclusiveMinimum": true}),
            "2.0",
            "1",
        ),
        (
            "http://json-schema.org/draft-06/schema#",
            json!({"const": 1, "if": true, "then": false}),
            "1",
            "2",
        ),
        (
            "https://json-schema.org/draft-07/schema",
            json!({"items": [{"type": "string"}], "additionalItems": false}),
            r#"["a"]"#,
            r#"["a", 1]"#,
        ),
        (
            "https://json-schema.org/draft/2019-09/schema",
            json!({"$recursiveAnchor": true, "type": "array", "items": {"$recursiveRef": "#"}}),
            "[[]]",
            "[[1]]",
        ),
        (
            "https://json-schema.org/draft/2020-12/schema",
            json!({"prefixItems": [{"format": "date"}]}),
            r#"["2026-01-01"]"#,
            r#"["soon"]"#,
        ),
    ];
    for (dialect, mut schema, good, bad) in cases {
        schema["$schema"] = dialect.into();
        let tool = Tool::builder("t", "t")
            .input_schema(RawSchema::new(schema).unwrap())
            .handler(|_: Value, _| async { Ok(()) });
        assert!(run(&tool, good).is_ok(), "{dialect}");
        assert_eq!(issues(&tool, bad).len(), 1, "{dialect}");
    }
}

#[test]
fn a_slip_with_one_meaning_is_mended() {
    let three_spellings = json!({"patternProperties": {"^{": {"minimum": 1}, r"^\{": {"maximum": 5}, r"\A{": {"multipleOf": 3}}});
    let cases = [
        (
            json!({"type": "string", "description": null, "examples": "a", "enum": null, "items": null}),
            json!("a"),
            json!(1),
        ),
        (
            json!({"required": ["a", "a"], "$id": "#/properties/x"}),
            json!({"a": 1}),
            json!({}),
        ),
        (
            json!({"properties": {"a": {"type": "any", "required": true}, "b": {"required": false}}}),
            json!({"a": 1}),
            json!({}),
        ),
        (
            json!({"pattern": r"^[\w-.]{2,3}$"}),
            json!("a-."),
            json!("a,"),
        ),
        (
            json!({"pattern": r"\A{{\p{L}+}}\Z"}),
            json!("{{é}}"),
            json!("{é}"),
        ),
        (
            json!({"patternProperties": {r"\A{x}": {"type": "string"}}}),
            json!({"{x}": "a"}),
            json!({"{x}": 1}),
        ),
        (three_spellings.clone(), json!({"{": 3}), json!({"{": 0})),
        (three_spellings.clone(), json!({"{": 3}), json!({"{": 6})),
        (three_spellings, json!({"{": 3}), json!({"{": 2})),
    ];
    for (written, good, bad) in cases {
        let schema = RawSchema::new(written.clone()).unwrap();
        assert!(
            schema.is_valid(&good) && !schema.is_valid(&bad),
            "{written}"
        );
        assert!(
            jsonschema::meta::is_valid(&schema.input(&Target::DRAFT_2020_12).unwrap()),
            "{written}"
        );
    }
    let sound = json!({"pattern": r"^\{[{\w-]{1,}\u{41}\\A\}$", "const": null, "properties": {"required": true, "title": {}}});
    assert_eq!(
        RawSchema::new(sound.clone())
            .unwrap()
            .input(&Target::DRAFT_2020_12)
            .unwrap(),
        sound
    );
}

#[test]
fn a_keyword_set_to_null_is_mended_when_it_is_the_only_slip() {
    let keywords = "items prefixItems additionalItems contains properties patternProperties additionalProperties \
        dependencies anyOf not required enum format pattern minimum maxLength title examples deprecated \
        multipleOf exclusiveMinimum uniqueItems minProperties dependentRequired";
    for keyword in keywords.split(' ') {
        let schema = RawSchema::new(json!({"type": "array", keyword: null})).expect(keyword);
        assert!(
            schema.is_valid(&json!([1])) && !schema.is_valid(&json!(1)),
            "{keyword}"
        );
    }
}

#[test]
fn a_broken_schema_says_where() {
    let message = |schema| RawSchema::new(schema).unwrap_err().to_string();
    assert!(
        message(json!({"properties": {"a": {"minimum": "one"}}}))
            .contains("at /properties/a/minimum")
    );
    assert!(message(json!({"pattern": "("})).contains("regex"));
    assert!(message(json!({"$ref": "#/$defs/Missing"})).contains("Missing"));
}

#[test]
fn a_reference_is_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/schema.json", listener.local_addr().unwrap());
    assert!(
        RawSchema::new(json!({"$ref": url}))
            .unwrap_err()
            .to_string()
            .contains(&url)
    );
    assert!(listener.accept().is_err());
}

#[test]
fn a_derived_schema_also_refuses_what_only_the_type_can() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Host {
        address: std::net::SocketAddr,
    }
    let error =
        block_on(DerivedSchema::for_input::<Host>().validate(json!({"address": "x"}).into()))
            .unwrap_err();
    assert_eq!(
        (error.kind(), error.issues()[0].path()),
        (ErrorKind::InvalidInput, &["address".into()][..])
    );
}

#[test]
fn a_schema_that_is_accepted_also_runs() {
    let broken = [
        json!({"pattern": "("}),
        json!({"patternProperties": {"(": true}}),
        json!({"propertyNames": {"pattern": "["}}),
        json!({"$ref": "#/$defs/A", "$defs": {"A": {"items": {"pattern": "("}}}}),
        json!({"$ref": "#/$defs/Missing"}),
        json!({"multipleOf": 0}),
    ];
    let odd = [
        json!({"pattern": "(a{1000}){1000}{1000}"}),
        json!({"$ref": "#"}),
        json!({"minLength": 1e30, "maxItems": u64::MAX, "multipleOf": 1e-320}),
        json!({"contentEncoding": "base65", "contentMediaType": "?", "format": "?"}),
    ];
    // Twice, since what is known about a pattern is remembered.
    for _ in 0..2 {
        for schema in &broken {
            assert!(RawSchema::new(schema.clone()).is_err(), "{schema}");
        }
        for schema in &odd {
            assert!(
                RawSchema::new(schema.clone())
                    .unwrap()
                    .check(&json!(null))
                    .is_ok(),
                "{schema}"
            );
        }
    }
}

#[test]
fn text_is_held_to_every_required_field() {
    let fields = json!({"a": {"type": "integer"}, "b": true, "c": true});
    for beside in [
        json!({}),
        json!({"allOf": [{"maxProperties": 4}]}),
        json!({"additionalProperties": {"type": "null"}}),
    ] {
        let mut schema = beside;
        (schema["properties"], schema["required"]) = (fields.clone(), json!(["a", "b", "c"]));
        let builder = Tool::builder("t", "t").input_schema(RawSchema::new(schema).unwrap());
        let tool = builder
            .handler(|input: Value, _: Context| async { Ok(input) })
            .open();
        assert!(run(&tool, r#"{"a": 1, "b": 2, "c": 3, "d": null}"#).is_ok());
        assert_eq!(
            crate::issues(&tool, r#"{"a": 1, "b": 2, "b": 3}"#),
            ["c: is required"]
        );
        assert_eq!(
            crate::issues(&tool, r#"{"a": "1", "b": 2, "c": 3}"#).len(),
            1
        );
    }
}

#[test]
fn what_another_language_makes_of_a_schema_is_mended() {
    let cases = [
        (json!({"type": "String"}), json!({"type": "string"})),
        (
            json!({"type": ["INTEGER", null, "integer"]}),
            json!({"type": ["integer", "null"]}),
        ),
        (json!({"type": null}), json!({})),
        (
            json!({"minimum": "1", "multipleOf": " 0.5"}),
            json!({"minimum": 1, "multipleOf": 0.5}),
        ),
        (
            json!({"minimum": "1", "exclusiveMinimum": true}),
            json!({"exclusiveMinimum": 1}),
        ),
        (
            json!({"maxLength": "3", "minItems": "2.0"}),
            json!({"maxLength": 3, "minItems": 2}),
        ),
        (
            json!({"uniqueItems": "true", "additionalProperties": "False"}),
            json!({"uniqueItems": true, "additionalProperties": false}),
        ),
        (
            json!({"properties": [], "required": {}}),
            json!({"properties": {}, "required": []}),
        ),
        (
            json!({"properties": {"a": [], "b": null}}),
            json!({"properties": {"a": {}, "b": {}}}),
        ),
        (
            json!({"additionalProperties": [], "anyOf": [[]]}),
            json!({"additionalProperties": {}, "anyOf": [{}]}),
        ),
        (
            json!({"patternProperties": {"^{": []}}),
            json!({"patternProperties": {r"^\{": {}}}),
        ),
        (json!([]), json!({})),
    ];
    let written_for = |schema: &Value, target: &Target| {
        let mut written = RawSchema::new(schema.clone())
            .unwrap()
            .input(target)
            .unwrap();
        written.as_object_mut().unwrap().remove("$schema");
        written
    };
    for (mut written, meant) in cases {
        assert_eq!(written_for(&written, &Target::DRAFT_2020_12), meant);
        if written.is_object() {
            written["$schema"] = "http://json-schema.org/draft-07/schema#".into();
            assert_eq!(written_for(&written, &Target::DRAFT_07), meant);
        }
    }
    for unclear in [
        json!({"type": "text"}),
        json!({"minimum": "1,5"}),
        json!({"properties": ["a"]}),
    ] {
        assert!(RawSchema::new(unclear.clone()).is_err(), "{unclear}");
    }
}

#[test]
fn an_identifier_that_is_no_address_costs_no_reference() {
    for id in ["A person", "#/properties/a", "Person", "urn:example:person"] {
        let schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "$id": id,
            "items": {"$ref": "#/definitions/List<a b>"},
            "definitions": {"List<a b>": {"type": "string"}},
        });
        let schema = RawSchema::new(schema).expect(id);
        assert!(
            schema.is_valid(&json!(["a"])) && !schema.is_valid(&json!([1])),
            "{id}"
        );
    }
}
