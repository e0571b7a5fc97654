//! The JSON Schema Test Suite, from the folder that `STANDARD_TOOL_CORPUS` names.

use futures_executor::block_on;
use jsonschema::Draft;
use serde_json::{Value, json};
use standard_tool::{Json, RawSchema, StandardJsonSchema, StandardSchema, Target};
use standard_tool_schema::{Document, walk::subschemas_mut};

fn groups() -> Vec<Value> {
    let Some(corpus) = std::env::var_os("STANDARD_TOOL_CORPUS") else {
        panic!("STANDARD_TOOL_CORPUS is not set");
    };
    let mut groups = Vec::new();
    for folder in ["draft7", "draft2020-12"] {
        for file in std::path::Path::new(&corpus)
            .join("json-schema-suite")
            .join(folder)
            .read_dir()
            .unwrap()
        {
            let path = file.unwrap().path();
            // Here formats are enforced, and a custom vocabulary would have to be fetched.
            if !path.ends_with("format.json") && !path.ends_with("vocabulary.json") {
                let mut found: Vec<Value> =
                    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
                for group in found
                    .iter_mut()
                    .filter(|group| folder == "draft7" && group["schema"].is_object())
                {
                    group["schema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
                }
                groups.extend(found);
            }
        }
    }
    assert!(groups.len() > 500);
    groups
}

/// OpenAPI 3.0 is draft 4 with `nullable`, and with fewer forms.
fn as_draft_4(schema: &mut Value) {
    assert!(
        !schema["type"].is_array() && schema["type"] != "null" && schema.get("$ref").is_none(),
        "{schema}"
    );
    assert!(
        schema["type"] != "array" || schema["items"].is_object(),
        "{schema}"
    );
    if schema["nullable"] == true {
        schema["type"] = json!([schema["type"], "null"]);
    }
    subschemas_mut(schema).for_each(as_draft_4);
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn a_converted_schema_gives_the_original_verdicts_or_is_refused() {
    let targets = [
        (Target::DRAFT_2020_12, Draft::Draft202012),
        (Target::DRAFT_07, Draft::Draft7),
        (Target::OPENAPI_3_0, Draft::Draft4),
    ];
    let (mut wrong, mut loaded, mut converted) = (Vec::new(), 0, [0; 3]);
    for group in groups() {
        let Ok(schema) = RawSchema::new(group["schema"].clone()) else {
            assert!(
                group["schema"].to_string().contains("localhost:1234"),
                "only a remote reference may fail: {group}"
            );
            continue;
        };
        loaded += 1;
        let tests = group["tests"].as_array().unwrap();
        for test in tests {
            let verdict = schema.check(&test["data"]);
            if verdict.is_ok() != test["valid"]
                || verdict.is_err_and(|error| error.issues().is_empty())
            {
                wrong.push(format!(
                    "as written: {}: {}",
                    group["description"], test["description"]
                ));
            }
            if block_on(schema.validate(Json::from_text(test["data"].to_string()))).is_ok()
                != test["valid"]
            {
                wrong.push(format!(
                    "as text: {}: {}",
                    group["description"], test["description"]
                ));
            }
        }
        for (index, (target, draft)) in targets.iter().enumerate() {
            let Ok(mut result) = schema.input(target) else {
                continue;
            };
            converted[index] += 1;
            if *draft == Draft::Draft4 {
                as_draft_4(&mut result);
            }
            let options = jsonschema::options()
                .offline()
                .with_draft(*draft)
                .should_validate_formats(false);
            let validator = options
                .build(&result)
                .unwrap_or_else(|error| panic!("{target}: {result}: {error}"));
            // Draft 4 alone does not count 1.0 as an integer.
            let is_comparable = |test: &&Value| {
                *draft != Draft::Draft4 || test["data"] != 1.0 || test["data"].is_u64()
            };
            for test in tests
                .iter()
                .filter(is_comparable)
                .filter(|test| validator.is_valid(&test["data"]) != test["valid"])
            {
                wrong.push(format!(
                    "{target}: {}: {}: {result}",
                    group["description"], test["description"]
                ));
            }
        }
    }
    println!("{loaded} schemas; converted to 2020-12, draft-07, openapi-3.0: {converted:?}");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(
        converted.iter().all(|count| count * 10 >= loaded * 7),
        "refusing everything is no way to pass"
    );
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn a_schema_reads_the_same_taken_as_copied() {
    let own = [
        json!({"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"Unused": {}, "B": {"$ref": "#"}, "A": {"items": {"$ref": "#/$defs/B"}}}}),
        json!({"$ref": "#/$defs/a b", "$defs": {"a b": {"minItems": 2.0, "additionalItems": false}}}),
        json!({"$ref": "#/$defs/A/$defs/B", "$defs": {"A": {"$defs": {"B": true}}}}),
        json!({"$ref": "#/$defs/Missing"}),
    ];
    for schema in groups()
        .into_iter()
        .map(|group| group["schema"].clone())
        .chain(own)
    {
        let [copied, taken] = [Document::new(&schema), Document::take(schema.clone())]
            .map(|read| (read.root, read.definitions, read.unresolved));
        assert_eq!(copied, taken, "{schema}");
    }
}
