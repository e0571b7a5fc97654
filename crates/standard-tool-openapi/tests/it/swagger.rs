use serde_json::{Value, json};
use standard_tool::ErrorKind;
use standard_tool_openapi::OpenApi;

use crate::support::*;

/// A document whose one operation is `op`, with these keys at its top.
fn swagger(route: &str, mut operation: Value, mut top: Value) -> OpenApi {
    let (method, path) = route.split_once(' ').unwrap();
    operation["operationId"] = "op".into();
    top["swagger"] = "2.0".into();
    top["paths"][path][method] = operation;
    OpenApi::from_value(top).unwrap()
}

fn taking(route: &str, parameters: Value) -> OpenApi {
    swagger(route, json!({"parameters": parameters}), json!({}))
}

#[tokio::test]
async fn a_body_and_shared_parameters_become_arguments() {
    let server = Server::start().await;
    let name = json!({"type": "string", "x-nullable": true});
    let top = json!({
        "consumes": ["application/xml", "application/json"],
        "produces": ["application/xml", "application/json"],
        "definitions": {
            "Pet": {"required": ["name"], "properties": {"name": name, "kin": {"$ref": "#/definitions/Pet"}}},
        },
        "parameters": {"Id": {"name": "id", "in": "path", "type": "integer", "minimum": 1}},
        "securityDefinitions": {"key": {"type": "apiKey", "name": "key", "in": "query"}},
        "paths": {"/pets/{id}": {"parameters": [{"$ref": "#/parameters/Id"}]}},
    });
    let pet = json!({"$ref": "#/definitions/Pet"});
    let operation = json!({
        "parameters": [
            {"name": "key", "in": "query", "type": "string"},
            {"name": "pet", "in": "body", "required": true, "schema": pet},
        ],
        "responses": {"200": {"schema": pet}},
    });
    let api = swagger("put /pets/{id}", operation, top);
    let tools = server.tools(api.clone());
    assert_eq!(keys(&input(&tools)["properties"]), ["id", "kin", "name"]);
    assert_eq!(keys(&input(&tools)["$defs"]), ["Pet"]);

    let seen = server.sent(&tools, json!({"id": 4, "name": null})).await;
    assert_eq!(
        (seen.target.as_str(), seen.json()),
        ("/pets/4", json!({"name": null}))
    );
    assert_eq!(seen.header("content-type"), "application/json");
    assert!(seen.header("accept").starts_with("application/json"));
    server
        .refusal(&tools, json!({"id": 0, "name": "Rex"}))
        .await;
    server.refusal(&tools, json!({"id": 4})).await;

    let checked = call(
        &server.tools(api.check_output(true)),
        json!({"id": 4, "name": "Rex"}),
    )
    .await;
    assert_eq!(checked.unwrap_err().kind(), ErrorKind::InvalidOutput);
}

#[tokio::test]
async fn a_list_is_written_in_its_collection_format() {
    let server = Server::start().await;
    for (format, in_url, in_header) in [
        (Value::Null, "a,b", "a,b"),
        (json!("csv"), "a,b", "a,b"),
        (json!("ssv"), "a%20b", "a b"),
        (json!("tsv"), "a%09b", "a\tb"),
        (json!("pipes"), "a%7Cb", "a|b"),
    ] {
        let places = [
            ("p", "path"),
            ("q", "query"),
            ("h", "header"),
            ("f", "formData"),
        ];
        let list = |(name, place)| json!({"name": name, "in": place, "type": "array", "collectionFormat": format});
        let tools = server.tools(taking("post /{p}", json!(places.map(list))));
        let arguments = places
            .iter()
            .map(|(name, _)| (*name, json!(["a", "b"])))
            .collect();
        let seen = server.sent(&tools, arguments).await;
        assert_eq!(seen.target, format!("/{in_url}?q={in_url}"));
        assert_eq!(
            (seen.header("h"), seen.text()),
            (in_header, &*format!("f={in_url}"))
        );
    }
    let multi = json!([{"name": "q", "in": "query", "type": "array", "collectionFormat": "multi"}]);
    let seen = server
        .sent(&server.tools(taking("get /", multi)), json!({"q": [1, 2]}))
        .await;
    assert_eq!(seen.target, "/?q=1&q=2");
}

#[tokio::test]
async fn a_form_with_a_file_is_multipart() {
    let server = Server::start().await;
    let fields = json!([
        {"name": "photo", "in": "formData", "type": "file", "required": true, "description": "The front."},
        {"name": "age", "in": "formData", "type": "integer"},
    ]);
    let tools = server.tools(taking("post /", fields));
    assert_eq!(input(&tools)["required"], json!(["photo"]));
    assert_eq!(
        input(&tools)["properties"]["photo"]["description"],
        "The front."
    );
    let arguments = json!({"photo": {"data": "aGk=", "name": "a.txt"}, "age": 3});
    assert_eq!(
        server.sent(&tools, arguments).await.parts().await,
        ["age|||3", "photo|a.txt|application/octet-stream|hi"]
    );
}

#[tokio::test]
async fn the_server_is_made_of_scheme_host_and_base_path() {
    let server = Server::start().await;
    let host = server.url.trim_start_matches("http://");
    let at = |top| swagger("get /pets", json!({}), top);
    let fetched = |api: OpenApi| api.document_url(format!("{}/docs/swagger.json", server.url));
    for (api, expected) in [
        (
            at(json!({"schemes": ["http"], "host": host, "basePath": "/v2/"})),
            "/v2/pets",
        ),
        (
            fetched(at(json!({"schemes": ["https", "http"], "host": host}))),
            "/pets",
        ),
        (
            fetched(at(json!({"host": host, "basePath": "/v2"}))),
            "/v2/pets",
        ),
        (fetched(at(json!({"basePath": "/v2"}))), "/v2/pets"),
    ] {
        assert_eq!(server.sent(&tools(api), json!({})).await.target, expected);
    }
}

#[test]
fn what_cannot_be_written_is_skipped_with_its_reason() {
    let list = |more: (&str, Value)| json!([{"name": "q", "in": "query", "type": "array", more.0: more.1}]);
    for (parameters, expected) in [
        (
            json!([{"name": "a", "in": "body"}, {"name": "b", "in": "formData"}]),
            "both a body and form",
        ),
        (
            list(("collectionFormat", json!("dots"))),
            "`dots` is not a `collectionFormat`",
        ),
        (list(("items", json!({"type": "array"}))), "a list of lists"),
    ] {
        let reason = reason(taking("post /", parameters));
        assert!(reason.contains(expected), "{reason}");
    }
}

#[test]
fn copies_of_a_shared_parameter_count_against_the_limit() {
    let item = json!({"get": {"parameters": [{"$ref": "#/parameters/Big"}]}});
    let paths: Value = (0..100).map(|n| (format!("/{n}"), item.clone())).collect();
    let big = json!({"name": "a", "in": "query", "x-notes": "x".repeat(4 << 20)});
    let document = json!({"swagger": "2.0", "paths": paths, "parameters": {"Big": big}});
    let error = OpenApi::from_value(document).unwrap().import().unwrap_err();
    assert!(error.to_string().contains("more than 256 MiB"), "{error}");
}
