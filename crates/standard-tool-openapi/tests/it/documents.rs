use serde_json::{Value, json};
use standard_tool::{ErrorKind, StandardTool, ToolSet};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn with_paths(paths: Value) -> OpenApi {
    OpenApi::from_value(json!({"openapi": "3.0.3", "paths": paths})).unwrap()
}

const YAML: &str = "\
openapi: 3.0
x-shared: &shared {in: query, required: true}
paths:
  /:
    get:
      operationId: op
      description: |
        Two
        lines
      parameters:
        - <<: *shared
          name: on
          schema: {minimum: -9223372036854776000, enum: [no, 007, 1_000, 2024-01-01, 1, true, null]}
      responses:
        200: {description: OK}
";

#[test]
fn yaml_is_version_1_2_however_it_was_saved() {
    for text in [
        YAML.to_owned(),
        format!("\u{feff}{YAML}"),
        YAML.replace('\n', "\r\n"),
        format!("---\n{YAML}...\n"),
    ] {
        let tools = tools(OpenApi::from_text(&text).unwrap());
        assert_eq!(
            tools.find("op").unwrap().definition().description(),
            "Two\nlines"
        );
        assert_eq!(
            input(&tools)["properties"]["on"]["enum"],
            json!(["no", "007", "1_000", "2024-01-01", 1, true, null])
        );
        assert_eq!(
            input(&tools)["properties"]["on"]["minimum"],
            json!(-9.223372036854776e18)
        );
        assert_eq!(input(&tools)["required"], json!(["on"]));
    }
}

#[test]
fn a_document_that_cannot_be_read_says_why() {
    for (text, expected) in [
        ("swagger: '1.2'", "`1.2` is not supported"),
        ("openapi: 4.0.0", "`4.0.0` is not supported"),
        ("", "not an OpenAPI document"),
        ("[1]", "not an OpenAPI document"),
        (
            "{\"openapi\": \"3.1.0\",\n\"paths\": }",
            "not valid JSON: expected value at line 2",
        ),
        ("openapi: 3.1.0\npaths: [\n", "line 2"),
        ("openapi: 3.1.0\npaths: []", "`paths` must be an object"),
    ] {
        let message = OpenApi::from_text(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text:?}: {message}");
    }
}

#[test]
fn one_bad_operation_never_costs_the_others() {
    let posts = |schema| json!({"post": {"requestBody": body("application/json", schema)}});
    let paths = json!({
        "/a": posts(json!({"properties": {"pet": {"$ref": "pets.yaml#/Pet"}}})),
        "/b": posts(reference("Missing")),
        "/c": {"get": {"parameters": [{"in": "query"}]}, "put": {"operationId": "good"}},
        "/d": {"get": {"parameters": [{"name": "x", "in": "formData"}]}},
        "/e": {"get": {"parameters": [{"name": "x", "in": "path", "style": "deepObject"}]}},
        "/f": {"get": "nonsense"},
        "/g": {"$ref": "https://example.com/paths.yaml"},
        "/h/{x}": {"get": {"parameters": [{"name": "x", "in": "path", "style": "deepObject"}]}},
        "x-note": "not a path",
    });
    let import = with_paths(paths).import().unwrap();
    assert_eq!(names(import.tools()), ["get_e", "good"]);
    let mut skipped: Vec<_> = import.skipped().iter().map(ToString::to_string).collect();
    skipped.sort();
    let external = "is never fetched; bundle the document into one file first";
    assert_eq!(
        skipped,
        [
            &format!("/g: the external reference `https://example.com/paths.yaml` {external}"),
            "get_c: GET /c: a parameter has no name",
            "get_d: GET /d: the parameter `x` must be `in` the path, query, header or cookie",
            "get_f: GET /f: an operation must be an object",
            "get_h_x: GET /h/{x}: the parameter `x`: `deepObject` is not a style for a path",
            &format!(
                "post_a: POST /a: the request body: the external reference `pets.yaml#/Pet` {external}"
            ),
            "post_b: POST /b: the request body: the reference `#/components/schemas/Missing` points at nothing in the document",
        ]
    );
}

#[test]
fn a_broken_response_matters_only_when_output_is_checked() {
    let responses = json!({"responses": {"200": {"content": {"application/json": {"schema": reference("Missing")}}}}});
    assert_eq!(tools(api("get /", responses.clone())).len(), 1);
    assert!(
        reason(api("get /", responses).check_output(true))
            .starts_with("GET /: a response: the reference")
    );
}

#[test]
fn names_are_valid_distinct_and_short() {
    let long = "x".repeat(64);
    let id = |id: &str| json!({"get": {"operationId": id}});
    let tools = tools(with_paths(json!({
        "/1": id("pets.list all"), "/2": id("pets_list_all"), "/3": id("pets_list_all_2"),
        "/4": id(&long), "/5": id(&long), "/6": id(&format!("{long}a")), "/7": id(&format!("{long}b")),
        "/8": id("一覧"), "/pets/{id}/photo.png": {"delete": {}},
    })));
    let path = |name: &str| {
        tools
            .find(name)
            .unwrap()
            .definition()
            .description()
            .to_owned()
    };
    assert_eq!(
        ["pets_list_all", "pets_list_all_2", "pets_list_all_3"].map(path),
        ["GET /2", "GET /3", "GET /1"]
    );
    assert_eq!(
        [long.as_str(), &format!("{}_2", &long[..62]), "get_8"].map(path),
        ["GET /4", "GET /5", "GET /8"]
    );
    assert_eq!(
        path("delete_pets_id_photo_png"),
        "DELETE /pets/{id}/photo.png"
    );
    assert_eq!(
        (
            tools.len(),
            names(&tools).iter().map(|name| name.len()).max()
        ),
        (9, Some(64))
    );
}

#[test]
fn a_prefix_keeps_two_sources_apart() {
    let [first, second] = ["get /a", "get /b"].map(|route| tools(api(route, json!({}))));
    assert!(ToolSet::from_tools(first.iter().chain(second.iter()).cloned()).is_err());
    let both =
        ToolSet::from_tools(first.iter().chain(second.prefixed("b_").iter()).cloned()).unwrap();
    assert_eq!(names(&both), ["b_op", "op"]);
}

#[test]
fn the_method_sets_meta() {
    for (method, expected) in [
        ("get", [Some(true), Some(false), Some(true)]),
        ("head", [Some(true), Some(false), Some(true)]),
        ("post", [Some(false), Some(true), Some(false)]),
        ("put", [Some(false), Some(true), Some(true)]),
        ("patch", [Some(false), Some(true), Some(false)]),
        ("delete", [Some(false), Some(true), Some(true)]),
    ] {
        let tools = tools(api(&format!("{method} /"), json!({})));
        let meta = tools.find("op").unwrap().definition().meta();
        assert_eq!(
            [meta.read_only(), meta.destructive(), meta.idempotent()],
            expected,
            "{method}"
        );
    }
}

#[test]
fn the_summary_is_the_title_and_leads_the_description() {
    for (operation, expected) in [
        (
            json!({"summary": "List pets", "description": "Newest first."}),
            "List pets\n\nNewest first.",
        ),
        (
            json!({"summary": "List pets", "description": "List pets by age."}),
            "List pets by age.",
        ),
        (
            json!({"summary": "List pets", "deprecated": true}),
            "Deprecated. List pets",
        ),
    ] {
        let tools = tools(api("get /", operation));
        let definition = tools.find("op").unwrap().definition();
        assert_eq!(
            (definition.title(), definition.description()),
            (Some("List pets"), expected)
        );
    }
}

#[tokio::test]
async fn the_nearest_server_wins_and_keeps_its_path() {
    let server = Server::start().await;
    let port = server.url.rsplit(':').next().unwrap();
    let at = |base: &str| {
        let variables = json!({"port": {"default": port}, "base": {"default": base}});
        json!([{"url": "/relative"}, {"url": "http://127.0.0.1:{port}/{base}/", "variables": variables}])
    };
    let mut document = document("get /pets", json!({}), json!({}));
    for (scope, base) in [
        ("", "document"),
        ("/paths/~1pets", "path"),
        ("/paths/~1pets/get", "operation"),
    ] {
        document.pointer_mut(scope).unwrap()["servers"] = at(base);
        let tools = tools(OpenApi::from_value(document.clone()).unwrap());
        assert_eq!(
            server.sent(&tools, json!({})).await.target,
            format!("/{base}/pets")
        );
    }
    let tools = tools(
        OpenApi::from_value(document)
            .unwrap()
            .base_url(format!("{}/mine/v2", server.url)),
    );
    assert_eq!(server.sent(&tools, json!({})).await.target, "/mine/v2/pets");
}

#[tokio::test]
async fn without_a_server_tools_can_be_read_but_not_called() {
    let error = call(
        &tools(api("get /", json!({"servers": [{"url": "/v1"}]}))),
        json!({}),
    )
    .await
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(
        error
            .to_string()
            .ends_with("the server `/v1` is not a whole HTTP URL; set a base URL")
    );

    for url in ["localhost:8080", "file:///etc", ""] {
        assert!(
            api("get /", json!({}))
                .base_url(url)
                .import()
                .unwrap_err()
                .to_string()
                .contains("http://")
        );
    }
}
