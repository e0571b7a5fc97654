use serde_json::{Value, json};
use standard_tool::{Context, StandardTool};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn with_query(media_type: &str, media: Value) -> OpenApi {
    let whole = json!({"name": "filter", "in": "querystring", "content": {media_type: media}});
    api("get /", json!({"parameters": [whole]}))
}

#[tokio::test]
async fn any_method_is_sent_or_skipped_by_name() {
    let server = Server::start().await;
    let item = json!({
        "query": {"operationId": "find"},
        "additionalOperations": {"COPY": {"operationId": "copy"}, "CONNECT": {}, "A B": {}},
        "purge": {"responses": {}},
    });
    let api = OpenApi::from_value(json!({"openapi": "3.2.0", "paths": {"/a": item}})).unwrap();
    let import = api.base_url(&server.url).import().unwrap();
    let mut skipped: Vec<_> = import.skipped().iter().map(|one| one.name()).collect();
    skipped.sort_unstable();
    assert_eq!(skipped, ["/a", "a_b_a", "connect_a"]);

    for (name, method, is_read) in [("find", "QUERY", true), ("copy", "COPY", false)] {
        let tools = import.tools();
        tools
            .execute(name, json!({}).into(), Context::new())
            .await
            .unwrap();
        assert_eq!(server.take()[0].method, method);
        assert_eq!(
            tools.find(name).unwrap().definition().meta().read_only(),
            Some(is_read)
        );
    }
}

#[tokio::test]
async fn a_parameter_may_be_the_whole_query() {
    let server = Server::start().await;
    let form = json!({"schema": {"type": "object"}, "encoding": {"b": {"explode": false}}});
    for (media_type, media, value, expected) in [
        (
            "application/x-www-form-urlencoded",
            form,
            json!({"a": "x&y", "b": [1, 2]}),
            "/?a=x%26y&b=1,2",
        ),
        (
            "application/json",
            json!({}),
            json!({"a": 1}),
            "/?%7B%22a%22%3A1%7D",
        ),
        ("text/plain", json!({}), json!("a=b c"), "/?a%3Db%20c"),
    ] {
        let tools = server.tools(with_query(media_type, media));
        let seen = server.sent(&tools, json!({"filter": value})).await;
        assert_eq!((seen.target.as_str(), seen.text()), (expected, ""));
        assert_eq!(server.sent(&tools, json!({})).await.target, "/");
    }
    assert!(reason(with_query("image/png", json!({}))).contains("`image/png`"));
}

#[tokio::test]
async fn a_whole_query_cannot_set_what_the_host_does() {
    let server = Server::start().await;
    let media = json!({"schema": {"properties": {"tenant": {}}}});
    let api = with_query("application/x-www-form-urlencoded", media);
    let tools = tools(api.clone().base_url(format!("{}?key=1", server.url)));
    server
        .refusal(&tools, json!({"filter": {"key": "mine"}}))
        .await;
    let error = api.pin("tenant", "ours").import().unwrap_err();
    assert!(error.to_string().contains("can't be pinned"), "{error}");
}

#[test]
fn a_media_type_may_be_a_reference_and_a_reference_may_name_the_document() {
    let own = "https://pets.example/openapi";
    let media = json!({"$ref": format!("{own}#/components/mediaTypes/Count")});
    let operation = json!({"requestBody": {"content": {"application/json": media}}});
    let mut document = document("post /", operation, json!({}));
    document["$self"] = own.into();
    document["components"]["mediaTypes"] = json!({"Count": {"schema": {"type": "integer"}}});
    let tools = tools(OpenApi::from_value(document).unwrap());
    assert_eq!(
        input(&tools)["properties"],
        json!({"body": {"type": "integer"}})
    );
}
