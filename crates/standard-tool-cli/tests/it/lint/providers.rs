//! What a provider refuses.

use serde_json::{Value, json};

use super::{finds, fixed_city, fixes, lint, summary, with_city, with_schema};

const OPENAI_STRICT: &str = "--to openai-responses --strict";
const CLAUDE_STRICT: &str = "--to anthropic --strict";
const OPENAPI: &str = "--to gemini-openapi";

fn open(mut tool: Value) -> Value {
    let root = tool["inputSchema"].as_object_mut().unwrap();
    root.remove("additionalProperties");
    tool
}

#[test]
fn a_shared_finding_appears_once_with_its_providers() {
    let tool = with_city(json!({"type": "array"}));
    let findings = finds(&tool, "", &["array-items at city"]);
    assert_eq!(
        findings[0]["providers"],
        json!(["openai-responses", "openai-chat"])
    );
    fixes(
        tool.clone(),
        "--to openai-chat --to openai-chat",
        &["array-items at city"],
    );
    finds(&tool, "--to anthropic --to gemini --to ollama", &[]);
}

#[test]
fn the_root_is_a_plain_object() {
    fixes(with_schema(json!({"properties": {}})), "", &["root-schema"]);
    let bare = with_schema(json!({"type": "object"}));
    finds(&bare, "--to anthropic", &[]);
    fixes(bare, "--to openai-chat", &["root-schema"]);
    finds(
        &with_schema(json!({"type": "string"})),
        "",
        &["root-schema"],
    );

    let mut either = with_city(json!({"type": "string"}));
    either["inputSchema"]["anyOf"] = json!([{"required": ["city"]}]);
    fixes(either, "--to anthropic --to openai-chat", &["root-schema"]);
}

#[test]
fn a_forbidden_key_is_renamed_where_it_is_required_too() {
    let properties = json!({"filter[id]": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["filter[id]"]});
    let flags = "--to anthropic --to gemini-openapi";
    let tool = fixes(with_schema(schema), flags, &["forbidden-key at filter[id]"]);
    assert_eq!(tool["inputSchema"]["required"], json!(["filter_id"]));
}

#[test]
fn an_older_drafts_tuple_is_refused_by_some() {
    let mut tool = with_city(
        json!({"type": "array", "items": [{"type": "number"}], "additionalItems": false}),
    );
    tool["inputSchema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    finds(&tool, "--to openai-chat", &[]);
    let tool = fixes(tool, "--to anthropic --to gemini", &["old-draft at city"]);
    assert_eq!(tool["inputSchema"]["properties"]["city"]["items"], false);
    assert_eq!(tool["inputSchema"].get("$schema"), None);
}

#[test]
fn each_strict_mode_has_its_own_keywords() {
    let bounded = json!({"type": "integer", "maximum": 5, "default": 1});
    finds(&with_city(bounded.clone()), OPENAI_STRICT, &[]);
    finds(&with_city(bounded.clone()), "--to anthropic", &[]);
    fixed_city(bounded, CLAUDE_STRICT, "unsupported-keyword");

    let link = json!({"type": "string", "format": "uri"});
    finds(&with_city(link.clone()), CLAUDE_STRICT, &[]);
    fixed_city(link, OPENAI_STRICT, "unsupported-value");

    let either = json!({"oneOf": [{"type": "string"}, {"type": "integer"}]});
    assert!(fixed_city(either, OPENAI_STRICT, "unsupported-keyword")["anyOf"].is_array());
    // What is under `not` goes with it.
    fixed_city(
        json!({"type": "string", "not": {}}),
        OPENAI_STRICT,
        "unsupported-keyword",
    );
    fixed_city(json!({}), CLAUDE_STRICT, "untyped");
    fixed_city(
        json!({"enum": [[1], [2]]}),
        "--to anthropic --strict --allow array-items",
        "unsupported-value",
    );
    let letters = json!({"type": "string", "pattern": "^\\p{L}+$"});
    fixed_city(letters, "--to openai-chat", "unsupported-value");
}

#[test]
fn strict_objects_are_closed_and_on_openai_require_everything() {
    let schema =
        json!({"type": "object", "properties": {"unit": {"type": "string", "enum": ["C"]}}});
    fixes(with_schema(schema.clone()), CLAUDE_STRICT, &["not-closed"]);
    let expected = ["not-closed", "optional-property at unit"];
    let tool = fixes(with_schema(schema), OPENAI_STRICT, &expected);
    let unit = json!({"type": ["string", "null"], "enum": ["C", null]});
    assert_eq!(tool["inputSchema"]["properties"]["unit"], unit);
}

#[test]
fn references_and_cycles() {
    let mut tree = with_city(json!({"$ref": "#/$defs/Tree"}));
    let kids = json!({"type": "array", "items": {"$ref": "#/$defs/Tree"}});
    tree["inputSchema"]["$defs"] = json!({"Tree": {
        "type": "object", "properties": {"kids": kids}, "required": ["kids"], "additionalProperties": false,
    }});
    finds(&tree, "--to gemini --to anthropic --to llama-cpp", &[]);
    finds(&tree, CLAUDE_STRICT, &["recursion at city.kids.*"]);
    finds(&tree, "--to ollama", &["dropped-keyword at city"]);
    fixes(
        tree.clone(),
        OPENAI_STRICT,
        &["unsupported-reference at city"],
    );
    tree["inputSchema"]["$defs"]["Tree"]["properties"]["kids"]["minItems"] = 1.into();
    finds(&tree, "--to gemini", &["recursion at city.kids.*"]);
}

#[test]
fn geminis_openapi_dialect_is_checked_only_on_request() {
    let tool = with_city(json!({"type": ["string", "null"], "minLength": 1}));
    finds(&tool, "", &[]);
    let tool = fixes(
        tool,
        OPENAPI,
        &["unsupported-keyword", "unsupported-value at city"],
    );
    let branches =
        json!([{"description": "Where.", "type": "string", "minLength": 1}, {"type": "null"}]);
    assert_eq!(
        tool["inputSchema"]["properties"]["city"],
        json!({"anyOf": branches})
    );

    for listed in [json!({"enum": [1, 2]}), json!({"enum": ["", "a"]})] {
        fixes(
            open(with_city(listed)),
            OPENAPI,
            &["unsupported-value at city"],
        );
    }
    fixes(
        open(with_city(json!({"const": "a"}))),
        OPENAPI,
        &["unsupported-keyword at city"],
    );
}

#[test]
fn local_servers_lose_structure_or_the_grammar() {
    assert_eq!(
        fixed_city(json!({"const": 1}), "--to ollama", "dropped-keyword"),
        json!({"enum": [1]})
    );
    let under_items = json!({"type": "array", "items": {"const": 1}});
    finds(&with_city(under_items), "--to ollama", &[]);

    let digits = json!({"type": "string", "pattern": "^\\d+$"});
    assert_eq!(
        fixed_city(digits, "--to llama-cpp", "unsupported-value")["pattern"],
        "^[0-9]+$"
    );
    fixed_city(
        json!({"type": "string", "maxLength": 65535}),
        "--to llama-cpp",
        "unsupported-value",
    );
    finds(
        &with_city(json!({"type": "number", "minimum": 0.5})),
        "--to llama-cpp",
        &[],
    );
}

#[test]
fn limits_hold_for_a_schema_and_for_the_request() {
    let fields = (0..13).map(|n| (format!("field{n}"), json!({"type": "string"})));
    let schema = json!({"type": "object", "properties": fields.collect::<Value>(), "additionalProperties": false});
    finds(&with_schema(schema), CLAUDE_STRICT, &["too-complex"]);

    let many = |count| {
        let named = |n| {
            let mut tool = with_city(json!({"type": "string"}));
            tool["name"] = format!("t{n}").into();
            tool
        };
        (0..count).map(named).collect::<Value>()
    };
    assert!(lint(&many(128), "").is_empty() && lint(&many(20), "--strict").is_empty());
    for (count, flags, providers) in [
        (129, "", json!(["openai-chat"])),
        (21, "--strict", json!(["anthropic", "bedrock"])),
    ] {
        let findings = lint(&many(count), flags);
        assert_eq!(summary(&findings), ["too-many-tools"]);
        assert_eq!(
            (&findings[0]["tool"], &findings[0]["providers"]),
            (&json!(""), &providers)
        );
    }
}

#[test]
fn moonshot_takes_a_schema_without_a_type_but_not_true_or_a_bare_enum() {
    let flags = "--to moonshot";
    finds(&with_city(json!({})), flags, &[]);
    finds(
        &with_city(json!({"enum": ["a"]})),
        flags,
        &["untyped at city"],
    );
    let found = summary(&lint(&json!([with_city(json!(true))]), flags));
    assert!(found.contains(&"untyped at city".to_owned()), "{found:?}");
}
