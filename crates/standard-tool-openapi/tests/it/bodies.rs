use serde_json::{Value, json};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn sending(media_type: &str, media: Value) -> OpenApi {
    api(
        "post /",
        json!({"requestBody": {"required": true, "content": {media_type: media}}}),
    )
}

#[tokio::test]
async fn a_form_repeats_lists_writes_objects_as_json_and_follows_its_encoding() {
    let server = Server::start().await;
    let media = json!({
        "schema": {"properties": {"a": {}, "b": {}, "c": {}, "d": {}, "e": {}, "f": {}}},
        "encoding": {"d": {"style": "deepObject"}, "e": {"explode": false}},
    });
    let tools = server.tools(sending("application/x-www-form-urlencoded", media));
    let arguments =
        json!({"a": "+1 &é", "b": [1, true], "c": {"k": 1}, "d": {"k": 1}, "e": [1, 2], "f": null});
    let seen = server.sent(&tools, arguments).await;
    assert_eq!(
        seen.header("content-type"),
        "application/x-www-form-urlencoded"
    );
    assert_eq!(
        seen.text(),
        "a=%2B1%20%26%C3%A9&b=1&b=true&c=%7B%22k%22%3A1%7D&d%5Bk%5D=1&e=1,2"
    );
}

#[tokio::test]
async fn multipart_carries_files_text_and_json() {
    let server = Server::start().await;
    let media = json!({
        "schema": {"properties": {
            "photo": {"type": "string", "format": "binary"},
            "extras": {"type": "array", "items": {"type": "string", "contentMediaType": "application/octet-stream"}},
            "either": {"anyOf": [{"type": "string", "contentEncoding": "binary"}, {"type": "string"}]},
            "tags": {}, "meta": {"type": "object"}, "ids": {},
        }},
        "encoding": {"extras": {"contentType": "image/*, image/gif"}, "ids": {"contentType": "application/json"}},
    });
    let tools = server.tools(sending("multipart/form-data", media));
    let arguments = json!({
        "photo": {"data": "AP8NCg==", "name": "a\"\r\n.png", "mime_type": "image/png"},
        "extras": [{"data": "YQ"}, {"data": "Y\ng=="}],
        "either": "an id", "tags": ["x y", 2], "meta": {"data": "k"}, "ids": [1, 2],
    });
    assert_eq!(
        server.sent(&tools, arguments).await.parts().await,
        [
            "either|||an id",
            "extras|extras|image/gif|a",
            "extras|extras|image/gif|b",
            "ids||application/json|[1,2]",
            r#"meta||application/json|{"data":"k"}"#,
            r"photo|a%22%0D%0A.png|image/png|\x00\xff\r\n",
            "tags|||2",
            "tags|||x y",
        ]
    );

    assert_eq!(
        server
            .refusal(&tools, json!({"photo": {"data": "?"}}))
            .await,
        "photo: the file's `data` must be Base64"
    );
    server
        .refusal(
            &tools,
            json!({"photo": {"data": "", "mime_type": "a/b\r\nX: 1"}}),
        )
        .await;
    server.refusal(&tools, json!({"photo": "/etc/hosts"})).await;
}

#[tokio::test]
async fn files_are_found_inside_a_choice_of_multipart_bodies() {
    let schemas = json!({
        "Upload": {"type": "string", "format": "binary"},
        "ByFile": {"properties": {"file": reference("Upload")}, "required": ["file"]},
    });
    let choice =
        json!({"oneOf": [reference("ByFile"), {"properties": {"url": {}}, "required": ["url"]}]});
    let document = document(
        "post /",
        json!({"requestBody": body("multipart/form-data", choice)}),
        schemas,
    );
    let server = Server::start().await;
    let tools = server.tools(standard_tool_openapi::OpenApi::from_value(document).unwrap());
    let seen = server
        .sent(&tools, json!({"body": {"file": {"data": "YQ=="}}}))
        .await;
    assert_eq!(seen.parts().await, ["file|file|application/octet-stream|a"]);
}

#[tokio::test]
async fn raw_bodies_are_text_or_a_file() {
    let server = Server::start().await;
    let cases = [
        (
            "text/csv",
            json!({"schema": {"type": "string"}}),
            json!("a,é"),
            "text/csv",
            "a,é".as_bytes(),
        ),
        (
            "application/xml",
            json!({}),
            json!("<a/>"),
            "application/xml",
            b"<a/>",
        ),
        (
            "application/pdf",
            json!({}),
            json!({"data": "AP8="}),
            "application/pdf",
            b"\x00\xff",
        ),
        (
            "image/*",
            json!({}),
            json!({"data": "AP8=", "mime_type": "image/png"}),
            "image/png",
            b"\x00\xff",
        ),
        (
            "*/*",
            json!({"schema": {"type": "array"}}),
            json!([1]),
            "application/json",
            b"[1]",
        ),
        (
            "application/merge-patch+json",
            json!({}),
            json!({"a": null}),
            "application/merge-patch+json",
            br#"{"a":null}"#,
        ),
    ];
    for (media_type, media, value, content_type, bytes) in cases {
        let seen = server
            .sent(
                &server.tools(sending(media_type, media)),
                json!({"body": value}),
            )
            .await;
        assert_eq!(
            (seen.header("content-type"), seen.body.as_slice()),
            (content_type, bytes)
        );
    }
}

#[tokio::test]
async fn one_media_type_decides_both_the_schema_and_the_request() {
    let server = Server::start().await;
    let offering = |json: Value| {
        let multipart = json!({"properties": {"file": {"format": "binary"}}});
        let content = json!({
            "application/xml": {"schema": {"properties": {"xml": {}}}},
            "multipart/form-data": {"schema": multipart},
            "application/json; charset=utf-8": {"schema": json},
        });
        server.tools(api("post /", json!({"requestBody": {"content": content}})))
    };
    let seen = server
        .sent(
            &offering(json!({"properties": {"url": {}}})),
            json!({"url": 1}),
        )
        .await;
    assert_eq!(
        (seen.header("content-type"), seen.text()),
        ("application/json; charset=utf-8", r#"{"url":1}"#)
    );

    let tools = offering(json!({"properties": {"file": {"format": "binary"}}}));
    assert_eq!(
        server
            .sent(&tools, json!({"file": {"data": "YQ=="}}))
            .await
            .parts()
            .await
            .len(),
        1
    );
}

#[test]
fn a_body_that_cannot_be_written_is_reported() {
    for (media_type, kind) in [
        ("application/xml", "object"),
        ("multipart/form-data", "array"),
    ] {
        assert_eq!(
            reason(sending(media_type, json!({"schema": {"type": kind}}))),
            format!(
                "POST /: the request body: writing its schema as `{media_type}` is not supported"
            )
        );
    }
}

#[tokio::test]
async fn a_patch_is_labelled_as_what_it_is() {
    let server = Server::start().await;
    let offering = |json_patch: Value, merge_patch: Value| {
        let content = json!({
            "application/json-patch+json": {"schema": json_patch},
            "application/strategic-merge-patch+json": {"schema": merge_patch},
            "application/merge-patch+json": {"schema": merge_patch},
        });
        server.tools(api("patch /", json!({"requestBody": {"content": content}})))
    };
    let pet = json!({"properties": {"name": {}}});
    let step = json!({"properties": {"op": {}}});
    for (tools, arguments, expected) in [
        (
            offering(json!({}), json!({})),
            json!({"body": {"a": 1}}),
            "merge",
        ),
        (offering(json!({}), json!({})), json!({"body": []}), "json"),
        (
            offering(pet.clone(), pet.clone()),
            json!({"name": 1}),
            "merge",
        ),
        (
            offering(json!({"type": "array"}), pet.clone()),
            json!({"body": []}),
            "json",
        ),
        (offering(step, pet), json!({"op": "add"}), "json"),
    ] {
        let seen = server.sent(&tools, arguments).await;
        assert_eq!(
            seen.header("content-type"),
            format!("application/{expected}-patch+json")
        );
    }
}

#[tokio::test]
async fn from_3_1_on_a_multipart_field_without_a_type_is_a_file() {
    let server = Server::start().await;
    let properties = json!({
        "photo": {"description": "The front."},
        "scans": {"type": "array", "items": {}},
        "details": {},
    });
    let mut upload = body("multipart/form-data", json!({"properties": properties}));
    upload["content"]["multipart/form-data"]["encoding"] = json!({
        "photo": {"contentType": "image/png"},
        "details": {"contentType": "application/json"},
    });
    let mut document = document("post /", json!({"requestBody": upload}), json!({}));
    let tools = server.tools(OpenApi::from_value(document.clone()).unwrap());
    let photo = &input(&tools)["properties"]["photo"];
    assert_eq!(keys(&photo["properties"]), ["data", "mime_type", "name"]);
    assert_eq!(photo["description"], "The front.");

    let file = json!({"data": "aGk="});
    let arguments = json!({"photo": file, "scans": [file], "details": file});
    assert_eq!(
        server.sent(&tools, arguments).await.parts().await,
        [
            r#"details||application/json|{"data":"aGk="}"#,
            "photo|photo|image/png|hi",
            "scans|scans|application/octet-stream|hi",
        ]
    );
    server
        .refusal(&tools, json!({"photo": {"path": "a.png"}}))
        .await;

    document["openapi"] = "3.0.3".into();
    let tools = server.tools(OpenApi::from_value(document).unwrap());
    assert_eq!(
        input(&tools)["properties"]["photo"],
        json!({"description": "The front."})
    );
}
