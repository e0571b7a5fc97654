//! Each document here is small, and would cost without bound if its limit were missing.

use serde_json::{Map, Value, json};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn refusal(text: &str) -> String {
    OpenApi::from_text(text).unwrap_err().to_string()
}

/// An operation whose argument `x` is the first of `length` schemas, each made from a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> OpenApi {
    let mut schemas: Map<_, _> = (0..length)
        .map(|n| (format!("S{n}"), link(reference(&format!("S{}", n + 1)))))
        .collect();
    schemas.insert(format!("S{length}"), json!({"type": "string"}));
    posting(
        json!({"properties": {"x": reference("S0")}}),
        schemas.into(),
    )
}

#[test]
fn yaml_aliases_cannot_multiply() {
    let level = |n: usize| {
        format!(
            "a{}: &a{} [{}]\n",
            n + 1,
            n + 1,
            format!("*a{n},").repeat(10)
        )
    };
    let nodes = format!(
        "openapi: 3.1.0\na0: &a0 x\n{}",
        (0..12).map(level).collect::<String>()
    );
    let bytes = format!(
        "openapi: 3.1.0\na: &a {}\nb: [{}]",
        "x".repeat(100_000),
        "*a,".repeat(10_000)
    );
    for text in [nodes, bytes] {
        assert!(
            refusal(&text).starts_with("the document's YAML aliases expand"),
            "{}",
            refusal(&text)
        );
    }
    assert!(OpenApi::from_text("openapi: 3.1.0\na: &a [*a]").is_err());
    assert!(
        OpenApi::from_text(&format!(
            "openapi: 3.1.0\na: &a {{b: 1}}\nb: [{}]",
            "*a,".repeat(5_000)
        ))
        .is_ok()
    );
}

#[test]
fn nesting_is_limited_alike_in_json_and_yaml() {
    let lists = |depth: usize| format!("{}{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    let json = |depth| format!(r#"{{"openapi": "3.1.0", "x": {}}}"#, lists(depth));
    let flow = |depth| format!("openapi: 3.1.0\nx: {}", lists(depth));
    let block = |depth: usize| {
        format!(
            "openapi: 3.1.0\n{}",
            (0..depth.min(1_000))
                .map(|n| format!("{}x:\n", " ".repeat(n)))
                .collect::<String>()
        )
    };
    for write in [&json as &dyn Fn(usize) -> String, &flow, &block] {
        OpenApi::from_text(&write(100)).unwrap().import().unwrap();
        for depth in [101, 100_000] {
            assert_eq!(
                refusal(&write(depth)),
                "the document is nested more than 100 levels deep"
            );
        }
    }
}

#[tokio::test]
async fn the_deepest_schema_that_is_allowed_works() {
    let schema = (0..88).fold(
        json!({"type": "string"}),
        |items, _| json!({"type": "array", "items": items}),
    );
    let server = Server::start().await;
    assert_eq!(
        server
            .sent(
                &server.tools(posting(schema, json!({}))),
                json!({"body": [[]]})
            )
            .await
            .text(),
        "[[]]"
    );
}

#[test]
fn a_loop_that_never_reaches_a_value_is_reported() {
    for looping in [
        reference("A"),
        json!({"allOf": [reference("B")]}),
        json!({"anyOf": [{}, {"not": reference("B")}]}),
    ] {
        let schemas = json!({"A": looping, "B": reference("A")});
        for schema in [reference("A"), json!({"properties": {"x": reference("A")}})] {
            assert!(reason(posting(schema, schemas.clone())).contains("form a loop"));
        }
    }
    let itself = json!({"$ref": "#/paths/~1/get/parameters/0"});
    assert!(reason(api("get /", json!({"parameters": [itself]}))).contains("form a loop"));
    assert!(reason(api("get /", json!({"$ref": "#/paths/~1/get"}))).contains("form a loop"));
}

#[test]
fn a_chain_of_bare_references_is_limited() {
    assert!(accepts(
        &input(&tools(chain(30, |next| next))),
        json!({"x": "text"})
    ));
    assert!(reason(chain(20_000, |next| next)).contains("a chain of more than 32"));
    assert!(
        reason(chain(20_000, |next| json!({"allOf": [next]}))).contains("a chain of more than 32")
    );
}

#[tokio::test]
async fn a_long_chain_through_properties_is_fine() {
    let server = Server::start().await;
    let tools = server.tools(chain(
        5_000,
        |next| json!({"type": "object", "properties": {"next": next}}),
    ));
    server.sent(&tools, json!({"x": {"next": {}}})).await;
    assert!(
        server
            .refusal(&tools, json!({"x": {"next": 1}}))
            .await
            .starts_with("x.next:")
    );
}

#[test]
fn references_cannot_multiply_for_one_value() {
    for keyword in ["allOf", "anyOf"] {
        let reason = reason(chain(30, |next| json!({keyword: [next, next]})));
        assert!(
            reason.contains("expands to more than 10000 schemas"),
            "{reason}"
        );
    }
    // Through properties they stay references, and cost nothing.
    let schema = input(&tools(chain(
        60,
        |next| json!({"properties": {"left": next, "right": next}}),
    )));
    assert!(schema.to_string().len() < 10_000);
}

#[test]
fn one_schema_has_a_size_limit() {
    let large = |next| json!({"description": "x".repeat(1 << 20), "items": next});
    assert_eq!(tools(chain(7, large)).len(), 1);
    assert!(reason(chain(9, large)).contains("larger than 8 MiB"));
}

#[test]
fn operations_cannot_multiply_a_shared_component() {
    let paths: Map<_, _> = (0..5_000)
        .map(|n| (format!("/{n}"), json!({"$ref": "#/x-item"})))
        .collect();
    let item = json!({"get": {"description": "x".repeat(1 << 20)}});
    let api =
        OpenApi::from_value(json!({"openapi": "3.1.0", "paths": paths, "x-item": item})).unwrap();
    assert!(
        api.import()
            .unwrap_err()
            .to_string()
            .contains("expands to more than 256 MiB")
    );
}
