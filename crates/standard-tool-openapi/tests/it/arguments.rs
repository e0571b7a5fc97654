use serde_json::json;
use standard_tool::{Context, ErrorKind};

use crate::support::*;

#[tokio::test]
async fn a_shared_name_gets_its_location_in_front_and_is_sent_as_it_was() {
    let server = Server::start().await;
    let tools = server.tools(api(
        "put /items/{id}",
        json!({
            "parameters": [parameter("id", "header"), parameter("id", "query"), parameter("id", "path")],
            "requestBody": body("application/json", json!({"properties": {"id": {}, "body_id": {}}})),
        }),
    ));
    assert_eq!(
        keys(&input(&tools)["properties"]),
        ["body_id", "body_id_2", "header_id", "id", "query_id"]
    );

    let seen = server
        .sent(
            &tools,
            json!({"id": 1, "query_id": 2, "header_id": 3, "body_id_2": 4, "body_id": 5}),
        )
        .await;
    assert_eq!(
        (
            seen.method.as_str(),
            seen.target.as_str(),
            seen.header("id")
        ),
        ("PUT", "/items/1?id=2", "3")
    );
    assert_eq!(seen.json(), json!({"id": 4, "body_id": 5}));
}

#[tokio::test]
async fn a_body_that_is_no_object_is_one_argument_under_the_same_rule() {
    let server = Server::start().await;
    for (schema, value) in [
        (
            json!({"type": "array", "items": {"type": "integer"}}),
            json!([1, 2]),
        ),
        (json!({"type": "string"}), json!("text")),
        (
            json!({"type": "object", "additionalProperties": {"type": "integer"}}),
            json!({"a": 1}),
        ),
        (
            json!({"oneOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}}]}),
            json!({"b": 1}),
        ),
        (json!({"type": ["array", "null"]}), json!(null)),
    ] {
        let tools = server.tools(posting(schema.clone(), json!({})));
        assert_eq!(input(&tools)["required"], json!(["body"]));
        assert_eq!(
            server.sent(&tools, json!({"body": value})).await.json(),
            value
        );

        let operation = json!({"parameters": [parameter("body", "query")], "requestBody": body("application/json", schema)});
        let seen = server
            .sent(
                &server.tools(api("post /", operation)),
                json!({"body": "q", "body_body": value}),
            )
            .await;
        assert_eq!((seen.target.as_str(), seen.json()), ("/?body=q", value));
    }
}

#[test]
fn inherited_and_nullable_objects_are_flattened() {
    let schemas = json!({
        "Base": {"properties": {"name": {"type": "string"}}, "required": ["name"]},
        "Dog": {"allOf": [reference("Base"), {"properties": {"name": {"maxLength": 3}, "age": {}}, "required": ["tag"]}]},
    });
    let schema = input(&tools(posting(
        json!({"anyOf": [reference("Dog"), {"type": "null"}]}),
        schemas,
    )));
    assert_eq!(keys(&schema["properties"]), ["age", "name", "tag"]);
    assert!(accepts(&schema, json!({"name": "Rex", "tag": 1})));
    for refused in [
        json!({"name": "Rover", "tag": 1}),
        json!({"name": 1, "tag": 1}),
        json!({"name": "Rex"}),
    ] {
        assert!(!accepts(&schema, refused));
    }
}

#[test]
fn a_choice_is_flattened_only_if_it_adds_no_fields() {
    let with = |choice| {
        input(&tools(posting(
            json!({"properties": {"a": {}, "b": {}}, "oneOf": choice}),
            json!({}),
        )))
    };
    assert_eq!(
        keys(&with(json!([{"required": ["a"]}, {"required": ["b"]}]))["properties"]),
        ["a", "b"]
    );
    assert_eq!(
        keys(&with(json!([{"properties": {"c": {}}}, {"properties": {"d": {}}}]))["properties"]),
        ["body"]
    );
}

#[tokio::test]
async fn an_unknown_argument_is_refused_unless_the_body_asks_for_more() {
    let server = Server::start().await;
    let closed = server.tools(posting(json!({"properties": {"a": {}}}), json!({})));
    assert!(
        server
            .refusal(&closed, json!({"colour": 1}))
            .await
            .contains("colour")
    );

    let schema = json!({"properties": {"a": {}}, "additionalProperties": {"type": "integer"}});
    let open = server.tools(posting(schema, json!({})));
    assert_eq!(
        server.sent(&open, json!({"a": "x", "b": 1})).await.json(),
        json!({"a": "x", "b": 1})
    );
    assert!(
        server
            .refusal(&open, json!({"b": "x"}))
            .await
            .starts_with("b:")
    );
}

#[tokio::test]
async fn an_optional_body_is_left_out_or_whole() {
    let server = Server::start().await;
    let mut request = body(
        "application/json",
        json!({"properties": {"to": {}, "text": {}}, "required": ["to"]}),
    );
    request["required"] = false.into();
    let tools = server.tools(api("post /", json!({"requestBody": request})));

    let seen = server.sent(&tools, json!({})).await;
    assert_eq!(
        (
            seen.text(),
            seen.header("content-type"),
            seen.header("content-length")
        ),
        ("", "", "0")
    );
    assert!(
        server
            .refusal(&tools, json!({"text": "hi"}))
            .await
            .starts_with("to: is required")
    );
    assert!(
        input(&tools)["properties"]["to"]["description"]
            .as_str()
            .unwrap()
            .starts_with("Required if")
    );
}

#[tokio::test]
async fn a_required_body_is_sent_even_when_it_is_empty() {
    let server = Server::start().await;
    for schema in [
        json!({"properties": {"a": {}}}),
        json!({"type": "object", "additionalProperties": false}),
    ] {
        assert_eq!(
            server
                .sent(&server.tools(posting(schema, json!({}))), json!({}))
                .await
                .text(),
            "{}"
        );
    }
}

#[test]
fn an_operations_parameter_replaces_the_paths() {
    let mut document = document(
        "get /{id}",
        json!({"parameters": [{"name": "limit", "in": "query", "description": "At most", "schema": {"type": "integer"}}]}),
        json!({}),
    );
    document["components"]["parameters"] =
        json!({"Id": {"name": "id", "in": "path", "schema": {"type": "integer"}}});
    document["paths"]["/{id}"]["parameters"] = json!([{"$ref": "#/components/parameters/Id"}, {"name": "limit", "in": "query", "required": true}]);
    assert_eq!(
        input(&tools(
            standard_tool_openapi::OpenApi::from_value(document).unwrap()
        )),
        json!({
            "type": "object",
            "properties": {"id": {"type": "integer"}, "limit": {"type": "integer", "description": "At most"}},
            "required": ["id"],
            "additionalProperties": false,
        })
    );
}

fn accounts() -> standard_tool_openapi::OpenApi {
    let schema = json!({"properties": {"account": {}, "note": {}}, "required": ["account"], "additionalProperties": true});
    let parameters = [parameter("account", "path"), parameter("filter", "query")];
    api(
        "post /{account}",
        json!({"parameters": parameters, "requestBody": body("application/json", schema)}),
    )
}

#[tokio::test]
async fn a_pin_fills_every_place_and_cannot_be_overridden() {
    let server = Server::start().await;
    let tools = server.tools(accounts().pin("account", "acme"));
    assert!(!input(&tools).to_string().contains("acc"));

    let seen = server.sent(&tools, json!({"note": 1})).await;
    assert_eq!(
        (seen.target.as_str(), seen.json()),
        ("/acme", json!({"account": "acme", "note": 1}))
    );
    let seen = server.sent(&tools, json!({"account": "other"})).await;
    assert_eq!(
        (seen.target.as_str(), seen.json()),
        ("/acme", json!({"account": "acme"}))
    );
    assert!(
        server
            .refusal(&tools, json!({"filter": {"account": "other"}}))
            .await
            .contains("the host sets")
    );
}

#[tokio::test]
async fn a_pin_can_come_from_the_context() {
    struct Account(&'static str);
    let server = Server::start().await;
    let tools = server.tools(accounts().pin_with("account", |context| {
        Ok(context.require::<Account>()?.0.into())
    }));

    assert_eq!(
        call(&tools, json!({})).await.unwrap_err().kind(),
        ErrorKind::Internal
    );
    tools
        .execute("op", json!({}).into(), Context::new().with(Account("zed")))
        .await
        .unwrap();
    assert_eq!(
        server
            .take()
            .iter()
            .map(|seen| &seen.target)
            .collect::<Vec<_>>(),
        ["/zed"]
    );
}

#[test]
fn a_pin_that_cannot_hold_is_reported() {
    assert!(
        accounts()
            .pin("acount", 1)
            .import()
            .unwrap_err()
            .to_string()
            .starts_with("cannot pin `acount`")
    );

    let list = posting(
        json!({"type": "array", "items": {"properties": {"account": {}}}}),
        json!({}),
    );
    let error = list.pin("account", 1).import().unwrap_err().to_string();
    assert!(error.contains("`account` can't be pinned"), "{error}");
}
