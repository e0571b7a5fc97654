use serde_json::{Value, json};
use standard_tool::{Context, Meta, RawSchema, Tool, ToolSet, docs, tool_set};

fn set(description: &str, schema: Value) -> ToolSet {
    let builder = Tool::builder("draw", description)
        .title("Draw")
        .meta(Meta::new().with(Meta::DESTRUCTIVE, true));
    tool_set![
        builder
            .input_schema(RawSchema::new(schema).unwrap())
            .handler(|_: Value, _: Context| async { Ok(vec![1_u8]) })
    ]
    .unwrap()
}

/// Its keys are in alphabetical order, so the snapshots hold with and without `preserve_order`.
fn drawing() -> ToolSet {
    let circle = json!({"properties": {"kind": {"const": "circle"}, "radius": {"exclusiveMinimum": 0, "type": "number"}}, "required": ["kind", "radius"], "type": "object"});
    let dot =
        json!({"properties": {"kind": {"const": "dot"}}, "required": ["kind"], "type": "object"});
    let layer = json!({"description": "A layer.", "properties": {"children": {"items": {"$ref": "#/$defs/Layer"}, "type": "array"}}, "type": "object"});
    let ink = json!({"oneOf": [{"const": "red", "description": "Warm."}, {"const": "blue", "description": "Cold."}]});
    let schema = json!({
        "$defs": {"Ink": ink, "Layer": layer},
        "properties": {
            "at": {"prefixItems": [{"type": "number"}, {"type": "number"}], "type": "array"},
            "ink": {"$ref": "#/$defs/Ink", "default": "red", "description": "The `ink` to use."},
            "labels": {"additionalProperties": {"maxLength": 9, "pattern": "^a|b$", "type": "string"}, "type": "object"},
            "layer": {"anyOf": [{"$ref": "#/$defs/Layer"}, {"type": "null"}], "default": null},
            "shapes": {"items": {"oneOf": [circle, dot]}, "minItems": 1, "type": "array"},
        },
        "required": ["shapes"],
        "type": "object",
    });
    set("Draws shapes.", schema)
}

#[test]
fn markdown_has_nested_and_recursive_types() {
    insta::assert_snapshot!(docs::markdown(&drawing()));
}

#[test]
fn the_prompt_is_compact() {
    insta::assert_snapshot!(docs::prompt(&drawing()));
}

#[test]
fn hostile_text_stays_text() {
    let hostile =
        "<script>x</script>\n# Head\n![a](http://localhost/x) ``<b>` | end\nevil(a: string)";
    let tools = set(
        hostile,
        json!({"properties": {"a`|\nb": {"description": hostile}}}),
    );
    let page = docs::markdown(&tools);
    assert!(
        !page.contains('<') && !page.contains("\n# Head") && !page.contains("![a]"),
        "{page}"
    );
    let row = page.lines().find(|line| line.contains("a`")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 7, "{row}");
    assert_eq!(
        docs::prompt(&tools)
            .lines()
            .filter(|line| !line.starts_with(' '))
            .count(),
        1
    );
}

#[test]
fn a_field_shows_what_each_member_of_an_all_of_says_of_it() {
    let bounded = json!({"properties": {"n": {"minimum": 1}, "unit": {"enum": ["g", "kg"]}}});
    let typed = json!({"properties": {"n": {"type": "integer"}, "unit": {"enum": ["kg", "t"]}}});
    let page = docs::markdown(&set("Draws.", json!({"allOf": [bounded, typed]})));
    assert!(
        page.contains("| `n` | `integer` | no | at least 1 |"),
        "{page}"
    );
    assert!(page.contains(r#"| `unit` | `"kg"` |"#), "{page}");
}
