//! What is wrong with a schema whoever reads it.

use serde_json::json;

use super::{finds, fixed_city, fixes, text, with_city, with_schema};

const CLAUDE: &str = "--to anthropic";

#[test]
fn what_loading_mends_or_refuses_is_an_error_with_the_right_spelling() {
    let cases = [
        (json!({"type": "String"}), json!({"type": "string"})),
        (json!({"type": "int"}), json!({"type": "integer"})),
        (
            json!({"type": ["str", "null"]}),
            json!({"type": ["string", "null"]}),
        ),
        (json!({"minLength": "1"}), json!({"minLength": 1})),
        (
            json!({"type": "string", "title": null}),
            json!({"type": "string"}),
        ),
        (json!({"properties": []}), json!({"properties": {}})),
        (
            json!({"items": "string"}),
            json!({"items": {"type": "string"}}),
        ),
        (json!({"enum": "a"}), json!({"enum": ["a"]})),
        (
            json!({"type": "string", "pattern": "("}),
            json!({"type": "string"}),
        ),
        (
            json!({"minimum": 1, "exclusiveMinimum": true}),
            json!({"exclusiveMinimum": 1}),
        ),
    ];
    for (written, meant) in cases {
        assert_eq!(fixed_city(written, CLAUDE, "invalid-schema"), meant);
    }
    let loose = json!({"pattern": "[\\w-.]"});
    assert_eq!(
        fixed_city(loose, CLAUDE, "loose-pattern")["pattern"],
        "[\\w\\-.]"
    );
}

#[test]
fn a_required_flag_moves_to_the_object() {
    let properties = json!({"a/b": {"type": "string", "required": true}});
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    let tool = fixes(
        with_schema(schema),
        "--to gemini",
        &["invalid-schema at a/b"],
    );
    assert_eq!(tool["inputSchema"]["required"], json!(["a/b"]));
}

#[test]
fn every_fault_is_found_and_a_definition_is_named_by_its_first_use() {
    let mut tool = with_city(json!({"type": "array", "items": {"$ref": "#/$defs/Stop"}}));
    tool["inputSchema"]["$defs"] = json!({
        "Stop": {"type": "object", "required": ["to"], "properties": {"to": {"type": "text"}}},
        "Unused": {"$ref": "#/definitions/Stop"},
    });
    tool["outputSchema"] = json!({"properties": {"n": {"type": "float"}}});
    let expected = [
        "invalid-schema at city.*.to",
        "invalid-schema at Unused",
        "invalid-schema at output.n",
    ];
    fixes(tool, CLAUDE, &expected);
}

#[test]
fn a_reference_to_another_document_is_an_error() {
    let tool = with_city(json!({"$ref": "city.json"}));
    finds(&tool, CLAUDE, &["invalid-schema at city"]);
}

#[test]
fn a_required_name_must_be_declared_for_the_same_value() {
    let object = |required| json!({"properties": {"zip": {"type": "string"}}, "required": required, "additionalProperties": false});
    let fixed = fixed_city(object(json!(["Zip"])), CLAUDE, "undeclared-required");
    assert_eq!(fixed["required"], json!(["zip"]));
    let strays = with_city(object(json!(["north", "zip", "south"])));
    let tool = fixes(strays, CLAUDE, &["undeclared-required at city"; 2]);
    assert_eq!(
        tool["inputSchema"]["properties"]["city"],
        with_city(object(json!(["zip"])))["inputSchema"]["properties"]["city"]
    );

    let mut either = object(json!([]));
    either["anyOf"] = json!([{"required": ["zip"]}, {"maxProperties": 0}]);
    let tool = with_city(either);
    finds(&tool, CLAUDE, &[]);
    let findings = finds(
        &tool,
        "--to anthropic --to gemini",
        &["undeclared-required at city"],
    );
    assert_eq!(findings[0]["providers"], json!(["gemini"]));
    fixes(tool, "--to gemini", &["undeclared-required at city"]);

    let map = json!({"additionalProperties": {"type": "string"}, "required": ["en"]});
    finds(&with_city(map), CLAUDE, &[]);
}

#[test]
fn defaults_and_examples_are_held_to_their_own_schema() {
    let quoted = json!({"type": "integer", "default": "5"});
    assert_eq!(fixed_city(quoted, CLAUDE, "invalid-default")["default"], 5);
    let null = json!({"type": "string", "default": null});
    assert_eq!(
        fixed_city(null, CLAUDE, "invalid-default"),
        json!({"type": "string"})
    );

    let mut tool = with_city(json!({"$ref": "#/definitions/Size", "examples": [0, 2, 9]}));
    tool["inputSchema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    tool["inputSchema"]["definitions"] = json!({"Size": {"enum": [1, 2]}});
    let tool = fixes(tool, CLAUDE, &["invalid-example at city"; 2]);
    assert_eq!(
        tool["inputSchema"]["properties"]["city"]["examples"],
        json!([2])
    );
}

#[test]
fn a_secret_default_is_not_repeated() {
    let secret = json!({"type": "integer", "writeOnly": true, "default": "90210"});
    let findings = finds(&with_city(secret), CLAUDE, &["invalid-default at city"]);
    assert!(!findings[0].to_string().contains("90210"));
}

#[test]
fn a_property_may_have_a_keywords_name() {
    let field = json!({"type": "string", "description": "A word."});
    let properties = json!({"type": field, "default": field, "required": field, "oneOf": field});
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    finds(&with_schema(schema), "", &[]);
}

#[test]
fn an_open_object_matters_where_a_field_is_optional() {
    let open = |required| json!({"type": "object", "properties": {"dry_run": {"type": "boolean"}}, "required": required});
    finds(&with_schema(open(json!(["dry_run"]))), "", &[]);
    let tool = with_schema(open(json!([])));
    fixes(tool.clone(), "", &["open-object"]);
    finds(&tool, "--to anthropic --strict", &["not-closed"]);
    finds(
        &tool,
        "--to anthropic --strict --allow not-closed",
        &["open-object"],
    );
    finds(&tool, "--to gemini-openapi", &[]);

    // Closing the inner part alone would refuse `zip`.
    let extended = json!({"allOf": [open(json!([]))], "properties": {"zip": {"type": "string"}}});
    let closed = fixed_city(extended, CLAUDE, "open-object");
    assert_eq!(closed["properties"]["dry_run"], json!({}));
    assert_eq!(closed["allOf"][0].get("additionalProperties"), None);
}

#[test]
fn only_a_parameter_that_leaves_a_guess_needs_a_description() {
    let properties = json!({
        "customer_id": {"type": "string"},
        "mode": {"enum": ["fast", "slow"]},
        "options": {"type": "string", "description": "Flags for grep."},
        "arg1": {"type": "string"},
        "settings": {"type": "object"},
    });
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    let expected = ["unclear-parameter at arg1", "unclear-parameter at settings"];
    finds(&with_schema(schema), CLAUDE, &expected);
}

#[test]
fn invisible_characters_are_named_unless_they_are_spelling() {
    let mut tool = with_city(json!({"description": "Where.\u{e0049}\u{e0067}"}));
    tool["description"] = "Does\u{200b} it.\u{202e}".into();
    let expected = ["invisible-characters", "invisible-characters at city"];
    let findings = finds(&tool, CLAUDE, &expected);
    assert_eq!(
        text(&findings[0], "fix"),
        "delete U+200B, U+202E from `/description`"
    );

    for spelling in [
        "👩\u{200d}💻",
        "❤\u{fe0f}\u{200d}🔥",
        "1\u{fe0f}\u{20e3}",
        "می\u{200c}روم",
        "a\r\n\tb",
    ] {
        finds(&with_city(json!({"description": spelling})), CLAUDE, &[]);
    }
    let run_of_selectors = json!({"description": "❤\u{fe0f}\u{e0101}\u{e0102}"});
    finds(
        &with_city(run_of_selectors),
        CLAUDE,
        &["invisible-characters at city"],
    );
}
