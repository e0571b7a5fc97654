//! A request carries what its caller meant, or is not sent.

use http::StatusCode;
use serde_json::{Value, json};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn with(route: &str, mut parameter: Value, version: &str) -> OpenApi {
    parameter["name"] = "a".into();
    parameter["schema"] = parameter.get("schema").cloned().unwrap_or(json!({}));
    let mut document = document(route, json!({"parameters": [parameter]}), json!({}));
    document["openapi"] = version.into();
    OpenApi::from_value(document).unwrap()
}

#[tokio::test]
async fn a_value_that_would_vanish_is_refused_where_it_matters() {
    let server = Server::start().await;
    let tools = |route, parameter| server.tools(with(route, parameter, "3.1.0"));
    for style in [
        json!({}),
        json!({"explode": false}),
        json!({"style": "deepObject"}),
        json!({"style": "pipeDelimited"}),
    ] {
        for value in [
            json!([]),
            json!(null),
            json!([null]),
            json!({}),
            json!({"b": null}),
        ] {
            let (arguments, mut parameter) = (json!({"a": value}), style.clone());
            parameter["in"] = "query".into();
            assert_eq!(
                server
                    .sent(&tools("get /", parameter.clone()), arguments.clone())
                    .await
                    .target,
                "/"
            );
            assert!(
                server
                    .refusal(&tools("delete /", parameter.clone()), arguments.clone())
                    .await
                    .contains("leave it out")
            );
            parameter["required"] = true.into();
            assert!(
                server
                    .refusal(&tools("get /", parameter), arguments)
                    .await
                    .contains("requires this")
            );
        }
    }
    let filter = tools(
        "delete /",
        json!({"in": "query", "schema": {"default": null}}),
    );
    server
        .refusal(&filter, json!({"a": {"owner": "ada", "ids": []}}))
        .await;
    assert_eq!(server.sent(&filter, json!({"a": null})).await.target, "/");
    for place in ["header", "cookie"] {
        server
            .refusal(
                &tools("get /", json!({"in": place, "required": true})),
                json!({"a": null}),
            )
            .await;
    }
    for media_type in ["application/x-www-form-urlencoded", "multipart/form-data"] {
        let form = body(
            media_type,
            json!({"required": ["ids"], "properties": {"ids": {}}}),
        );
        let tools = server.tools(api("post /", json!({"requestBody": form})));
        server.refusal(&tools, json!({"ids": []})).await;
        server.refusal(&tools, json!({"ids": null})).await;
    }
}

#[tokio::test]
async fn a_write_that_a_proxy_gave_up_on_may_have_taken_effect() {
    for (route, status, says_so) in [
        ("post /", 502, true),
        ("delete /", 504, true),
        ("get /", 504, false),
        ("post /", 400, false),
    ] {
        let server = Server::answering(move |_| StatusCode::from_u16(status).unwrap()).await;
        let error = call(&server.tools(api(route, json!({}))), json!({}))
            .await
            .unwrap_err();
        assert_eq!(
            error.to_string().contains("may have taken effect"),
            says_so,
            "{route} {status}"
        );
    }
}

#[tokio::test]
async fn an_exploded_object_nests_as_spring_and_fastapi_read_it() {
    let server = Server::start().await;
    let tools = server.tools(with("get /", json!({"in": "query"}), "3.1.0"));
    let value = json!({"lines": [{"qty": 1}], "range": {"min": 2}, "tags": ["x", "y"]});
    assert_eq!(
        server.sent(&tools, json!({"a": value})).await.target,
        "/?lines%5B0%5D.qty=1&range.min=2&tags=x&tags=y"
    );
}

#[tokio::test]
async fn version_3_2_has_raw_cookies_reserved_paths_and_json_lines() {
    let server = Server::start().await;
    let cookie = server.tools(with(
        "get /",
        json!({"in": "cookie", "style": "cookie"}),
        "3.2.0",
    ));
    assert_eq!(
        server
            .sent(&cookie, json!({"a": "5% b,c"}))
            .await
            .header("cookie"),
        "a=5% b,c"
    );
    server.refusal(&cookie, json!({"a": "1; admin=1"})).await;

    let path = |version| {
        server.tools(with(
            "get /f/{a}",
            json!({"in": "path", "allowReserved": true}),
            version,
        ))
    };
    assert_eq!(
        server
            .sent(&path("3.2.0"), json!({"a": "x/y:z?#"}))
            .await
            .target,
        "/f/x/y:z%3F%23"
    );
    assert_eq!(
        server
            .sent(&path("3.1.0"), json!({"a": "x/y"}))
            .await
            .target,
        "/f/x%2Fy"
    );
    server
        .refusal(&path("3.2.0"), json!({"a": "x/%2E./admin"}))
        .await;

    let content = json!({"application/jsonl": {"itemSchema": {"required": ["n"]}}});
    let lines = server.tools(api("post /", json!({"requestBody": {"content": content}})));
    assert_eq!(
        server
            .sent(&lines, json!({"body": [{"n": "a\nb"}, {"n": 2}]}))
            .await
            .text(),
        "{\"n\":\"a\\nb\"}\n{\"n\":2}\n"
    );
    assert_eq!(
        server.refusal(&lines, json!({"body": [{}]})).await,
        "body.0.n: is required"
    );

    let header = server.tools(with("get /", json!({"in": "header"}), "3.2.0"));
    assert!(
        server
            .refusal(&header, json!({"a": "é"}))
            .await
            .contains("not ASCII")
    );
}

#[tokio::test]
async fn azures_overloads_are_operations() {
    let server = Server::start().await;
    let operation = json!({"operationId": "op", "parameters": [parameter("comp", "query")]});
    let document = json!({"openapi": "3.0.0", "paths": {}, "x-ms-paths": {"/a?overload=2": {"get": operation}}});
    let tools = server.tools(OpenApi::from_value(document).unwrap());
    assert_eq!(
        server.sent(&tools, json!({"comp": "list"})).await.target,
        "/a?comp=list"
    );
}

#[tokio::test]
async fn a_parent_takes_its_subtypes_at_any_depth() {
    let server = Server::start().await;
    for (mapping, tag) in [
        (json!({"m-bolt": "#/components/schemas/Metric"}), "m-bolt"),
        (json!({}), "Metric"),
    ] {
        let extending = |parent, field: &str| json!({"allOf": [reference(parent)], "required": [field], "properties": {field: {}}, "additionalProperties": false});
        let schemas = json!({
            "Part": {
                "required": ["kind"], "additionalProperties": false,
                "properties": {"kind": {"type": "string"}, "spare": {"allOf": [reference("Part")], "nullable": true}},
                "discriminator": {"propertyName": "kind", "mapping": mapping},
            },
            "Alias": reference("Part"),
            "Bolt": extending("Alias", "thread"),
            "Metric": extending("Bolt", "pitch"),
        });
        let metric = json!({"kind": tag, "thread": "M6", "pitch": 1, "spare": {"kind": "Bolt", "thread": "M4"}});
        for parent in ["Part", "Bolt"] {
            let tools = server.tools(posting(reference(parent), schemas.clone()));
            assert_eq!(
                server.sent(&tools, json!({"body": metric})).await.json(),
                metric
            );
            let without_pitch = json!({"body": {"kind": tag, "thread": "M6"}});
            assert!(
                server
                    .refusal(&tools, without_pitch)
                    .await
                    .contains("pitch")
            );
            server
                .sent(&tools, json!({"body": {"kind": parent, "thread": "M6"}}))
                .await;
        }
        let leaf = server.tools(posting(reference("Metric"), schemas.clone()));
        assert_eq!(server.sent(&leaf, metric.clone()).await.json(), metric);
        assert!(
            posting(reference("Part"), schemas)
                .pin("pitch", 1)
                .import()
                .is_err()
        );
    }
}

#[test]
fn a_misplaced_or_mistyped_enum_is_mended() {
    for (schema, good, bad) in [
        (
            json!({"type": "array", "enum": ["a"]}),
            json!(["a"]),
            json!(["b"]),
        ),
        (
            json!({"type": "array", "items": {"type": "integer"}, "enum": ["1"]}),
            json!([1]),
            json!([2]),
        ),
        (
            json!({"type": "string", "enum": [1, true]}),
            json!("true"),
            json!("2"),
        ),
        (
            json!({"type": "array", "enum": [["a"]]}),
            json!(["a"]),
            json!(["a", "a"]),
        ),
    ] {
        let schema = input(&tools(with(
            "get /",
            json!({"in": "query", "required": true, "schema": schema}),
            "3.0.0",
        )));
        assert!(
            accepts(&schema, json!({"a": good})) && !accepts(&schema, json!({"a": bad})),
            "{schema}"
        );
    }
}

#[test]
fn an_operation_that_no_call_could_pass_is_skipped_with_the_reason() {
    let object = |required: Value| json!({"type": "object", "required": ["b"], "properties": {"b": required}});
    for (schema, why) in [
        (
            json!({"allOf": [{"type": "string"}, {"type": "object"}]}),
            "no type in common",
        ),
        (
            json!({"type": "integer", "enum": ["x"]}),
            "no value of its `enum`",
        ),
        (
            object(json!({"type": "integer", "minimum": 2, "maximum": 1})),
            "in `b`, its `minimum` is above",
        ),
        (
            json!({"allOf": [object(json!({})), {"additionalProperties": false}]}),
            "forbids it",
        ),
        (reference("Loop"), "requires itself"),
    ] {
        let schemas = json!({"Loop": object(reference("Loop"))});
        let said = reason(posting(object(schema.clone()), schemas.clone()));
        assert!(
            said.contains("required argument `b`") && said.contains(why),
            "{said}"
        );
        assert_eq!(
            tools(posting(json!({"properties": {"b": schema}}), schemas)).len(),
            1
        );
    }
}
