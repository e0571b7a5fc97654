//! What each protocol's clients are shown and sent.

use serde_json::{Value, json};
use standard_tool::{Attachment, Definition, Error, ErrorKind, Meta, Output, Tool};

use crate::support::{NEW, OLD, call, echo, giving, list, schema, server, start};

async fn mirror(both: Value) -> String {
    let definition = Definition::new("t", "")
        .with_input_schema(schema(both.clone()))
        .with_output_schema(schema(both));
    start(server([echo(definition)])).await
}

#[tokio::test]
async fn a_definition_is_listed_whole() {
    let meta = Meta::new()
        .with(Meta::READ_ONLY, true)
        .with("team", "billing")
        .with("mcp", json!({"icons": 5}));
    let url = start(server([echo(
        Definition::new("t", "Does t.")
            .with_title("T")
            .with_meta(meta),
    )]))
    .await;
    let expected = json!([{
        "name": "t", "title": "T", "description": "Does t.", "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": true}, "_meta": {"team": "billing"},
    }]);
    assert_eq!(list(&url, NEW).await, expected);
    assert_eq!(list(&url, OLD).await, expected);
}

#[tokio::test]
async fn other_roots_are_wrapped_and_keep_their_meaning() {
    let id = "https://example.com/list";
    for (root, good, bad) in [
        (json!({"type": "string"}), json!("a"), json!(1)),
        (json!({"enum": [1, 2]}), json!(1), json!(3)),
        (
            json!({"type": "array", "items": {"$ref": "#"}}),
            json!([[[]]]),
            json!([{"input": []}]),
        ),
        (
            json!({"$id": id, "type": "array", "items": {"$ref": id}}),
            json!([[]]),
            json!([1]),
        ),
        (
            json!({"$ref": "#/$defs/A", "$defs": {"A": {"type": "array", "items": {"$ref": "#"}}}}),
            json!([[]]),
            json!([1]),
        ),
        (
            json!({"anyOf": [{"type": "object"}, {"type": "array", "items": {"$ref": "#/anyOf/0"}}]}),
            json!([{}]),
            json!([[]]),
        ),
    ] {
        let url = mirror(root.clone()).await;
        let (old, new) = (
            list(&url, OLD).await[0].take(),
            list(&url, NEW).await[0].take(),
        );
        for (shown, key) in [
            (&old["inputSchema"], "input"),
            (&new["inputSchema"], "input"),
            (&old["outputSchema"], "result"),
        ] {
            assert_eq!(shown["type"], "object");
            assert!(
                schema(shown.clone()).check(&json!({key: good})).is_ok(),
                "{shown}"
            );
            assert!(
                schema(shown.clone()).check(&json!({key: bad})).is_err(),
                "{shown}"
            );
        }
        assert!(
            schema(new["outputSchema"].clone()).check(&good).is_ok(),
            "{root}"
        );
        assert_eq!(
            call(&url, OLD, "t", json!({"input": good})).await["structuredContent"],
            json!({"result": good})
        );
        assert_eq!(
            call(&url, NEW, "t", json!({"input": good})).await["structuredContent"],
            good
        );
        for wrong in [json!({"input": bad}), json!({})] {
            let result = call(&url, OLD, "t", wrong).await;
            assert_eq!(
                result["_meta"]["standard-tool/error"]["issues"][0]["path"][0], "input",
                "{result}"
            );
        }
    }
}

#[tokio::test]
async fn a_union_of_objects_is_not_wrapped() {
    let url =
        mirror(json!({"oneOf": [{"type": "object", "required": ["a"]}, {"type": "object", "required": ["b"]}]})).await;
    let entry = list(&url, OLD).await[0].take();
    assert_eq!(
        (
            &entry["inputSchema"]["type"],
            &entry["outputSchema"]["type"]
        ),
        (&json!("object"), &json!("object"))
    );
    assert_eq!(
        call(&url, OLD, "t", json!({"a": 1})).await["structuredContent"],
        json!({"a": 1})
    );
}

#[tokio::test]
async fn no_property_schema_is_a_boolean() {
    let inner = json!({"properties": {"deep": true}, "default": {"properties": {"data": true}}});
    let url = mirror(
        json!({"type": "object", "properties": {"any": true, "none": false, "inner": inner}}),
    )
    .await;
    let inner = json!({"properties": {"deep": {}}, "default": {"properties": {"data": true}}});
    let entry = list(&url, OLD).await[0].take();
    for side in ["inputSchema", "outputSchema"] {
        assert_eq!(
            entry[side]["properties"],
            json!({"any": {}, "none": {"not": {}}, "inner": inner})
        );
    }
}

#[tokio::test]
async fn media_takes_a_form_that_the_protocol_has() {
    let media = Output::new(Value::Null)
        .with_media(Attachment::audio(*b"abc", "audio/wav"))
        .with_media(Attachment::link("file:///a").with_metadata("annotations", "not an object"));
    let url = start(server([giving("t", media)])).await;
    for (version, types) in [
        (NEW, ["audio", "resource_link"]),
        ("2025-06-18", ["audio", "resource_link"]),
        ("2025-03-26", ["audio", "text"]),
        ("2024-11-05", ["resource", "text"]),
    ] {
        let result = call(&url, version, "t", json!({})).await;
        let sent: Vec<_> = result["content"]
            .as_array()
            .unwrap()
            .iter()
            .map(|block| &block["type"])
            .collect();
        assert_eq!(sent, types, "{version}");
        assert_eq!(result.get("structuredContent"), None);
    }
}

#[tokio::test]
async fn a_failure_has_no_structured_content_that_breaks_the_output_schema() {
    let failing = |definition| {
        Tool::from_definition(definition, |_, _| async {
            Err(Error::new(ErrorKind::Failed, "no").with_data(json!({"status": 409})))
        })
    };
    let typed = Definition::new("typed", "")
        .with_output_schema(schema(json!({"type": "object", "required": ["a"]})));
    let url = start(server([
        failing(typed),
        failing(Definition::new("untyped", "")),
    ]))
    .await;
    assert_eq!(
        call(&url, OLD, "untyped", json!({})).await["structuredContent"],
        json!({"status": 409})
    );
    let result = call(&url, OLD, "typed", json!({})).await;
    assert_eq!(result.get("structuredContent"), None);
    assert_eq!(
        result["_meta"]["standard-tool/error"],
        json!({"kind": "failed", "data": {"status": 409}})
    );
}

#[tokio::test]
async fn a_value_held_as_text_is_sent_as_one_held_as_a_tree() {
    for text in [
        r#"{"result":{"a":"\"result\":{"}}"#,
        "[1]",
        "2",
        r#""a""#,
        "{not JSON",
    ] {
        let as_text = Output::new(standard_tool::Json::from_text(text));
        let tools = [
            ("text", as_text.clone()),
            ("tree", Output::new(as_text.into_value())),
        ]
        .map(|(name, output)| {
            let any =
                Definition::new(format!("typed_{name}"), "").with_output_schema(schema(json!({})));
            let typed = output.clone();
            [
                giving(name, output),
                Tool::from_definition(any, |_, _| async { Ok(typed) }),
            ]
        });
        let url = start(server(tools.concat())).await;
        for version in [NEW, OLD] {
            for prefix in ["", "typed_"]
                .into_iter()
                .filter(|prefix| prefix.is_empty() || text != "{not JSON")
            {
                let result =
                    async |name| call(&url, version, &format!("{prefix}{name}"), json!({})).await;
                assert_eq!(
                    result("text").await,
                    result("tree").await,
                    "{text} {version} {prefix}"
                );
            }
        }
    }
}
