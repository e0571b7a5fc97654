//! Each case is refused twice: without its mark the refusal quotes the value, and with it not.

use serde_json::{Value, json};
use standard_tool_openapi::OpenApi;

use crate::support::*;

const SECRET: &str = "hunter2";

/// `operation` is given the keywords of a schema that is marked, and may refer to it as `Marked`.
async fn assert_kept_secret(operation: impl Fn(&Value) -> Value, arguments: Value) {
    let server = Server::start().await;
    let marks = [
        (json!({"title": "Not secret"}), true),
        (json!({"writeOnly": true}), false),
        (json!({"writeOnly": "true"}), false),
        (json!({"format": "password"}), false),
    ];
    for version in ["3.0.3", "3.1.0"] {
        for (mark, is_quoted) in &marks {
            let schemas = json!({"Pin": pin(), "Marked": mark});
            let mut document = document("post /", operation(mark), schemas);
            document["openapi"] = version.into();
            let tools = server.tools(OpenApi::from_value(document.clone()).unwrap());
            let refusal = server.refusal(&tools, arguments.clone()).await;
            assert_eq!(
                refusal.contains(SECRET),
                *is_quoted,
                "{refusal}\n{document}"
            );
        }
    }
}

fn pin() -> Value {
    json!({"type": "integer"})
}

fn with(mut schema: Value, mark: &Value) -> Value {
    let keywords = schema.as_object_mut().unwrap();
    keywords.extend(mark.as_object().unwrap().clone());
    schema
}

fn taking(schema: Value) -> Value {
    json!({"requestBody": body("application/json", schema)})
}

#[tokio::test]
async fn a_marked_field_or_parameter_is_not_quoted() {
    let schemas: [fn(&Value) -> Value; 6] = [
        |mark| with(pin(), mark),
        |mark| with(reference("Pin"), mark),
        |mark| with(json!({"allOf": [reference("Pin")], "nullable": true}), mark),
        |mark| json!({"allOf": [reference("Pin"), mark]}),
        |_| json!({"allOf": [pin(), reference("Marked")]}),
        |mark| json!({"oneOf": [with(pin(), mark), {"type": "null"}]}),
    ];
    for schema in schemas {
        let field = |mark: &Value| taking(json!({"properties": {"pin": schema(mark)}}));
        assert_kept_secret(field, json!({"pin": SECRET})).await;
        let header = |mark: &Value| json!({"parameters": [{"name": "pin", "in": "header", "schema": schema(mark)}]});
        assert_kept_secret(header, json!({"pin": SECRET})).await;
    }
    let parameter = json!({"name": "pin", "in": "query", "schema": pin()});
    let beside_schema = |mark: &Value| json!({"parameters": [with(parameter.clone(), mark)]});
    assert_kept_secret(beside_schema, json!({"pin": SECRET})).await;
}

#[tokio::test]
async fn a_mark_outlives_the_flattening_of_a_body() {
    fn login() -> Value {
        json!({"properties": {"pin": pin()}})
    }
    let bodies: [fn(&Value) -> Value; 7] = [
        |mark| with(login(), mark),
        |_| json!({"allOf": [login(), reference("Marked")]}),
        |mark| with(json!({"anyOf": [login(), {"type": "null"}]}), mark),
        |mark| json!({"allOf": [login(), {"properties": {"pin": mark}}]}),
        |mark| with(login(), &json!({"oneOf": [{"properties": {"pin": mark}}]})),
        |mark| {
            with(
                json!({"properties": {"a": {}}, "additionalProperties": pin()}),
                mark,
            )
        },
        |mark| {
            json!({
                "properties": {"a": {}},
                "additionalProperties": pin(),
                "allOf": [{"additionalProperties": mark}],
            })
        },
    ];
    for schema in bodies {
        assert_kept_secret(|mark| taking(schema(mark)), json!({"pin": SECRET})).await;
    }
}

#[tokio::test]
async fn a_marked_file_is_not_quoted() {
    let file = |mark: &Value| with(json!({"contentMediaType": "application/x-pem-file"}), mark);
    let part = |mark: &Value| {
        let schema = json!({"properties": {"key": file(mark)}});
        json!({"requestBody": body("multipart/form-data", schema)})
    };
    assert_kept_secret(part, json!({"key": SECRET})).await;
    let whole = |mark: &Value| json!({"requestBody": body("application/octet-stream", file(mark))});
    assert_kept_secret(whole, json!({"body": SECRET})).await;
}
