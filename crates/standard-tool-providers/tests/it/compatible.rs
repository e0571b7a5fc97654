//! `portable`, `moonshot`, `xai` and `vllm`, and what `gemini-openapi` shares with them.

use serde_json::{Value, json};
use standard_tool::ToolSet;
use standard_tool_providers::BindErrorKind;

use crate::{case, echo, object, provider};

fn declared(target: &str, field: Value) -> Value {
    case(target, object(json!({"v": field}))).schema()["properties"]["v"].clone()
}

#[test]
fn nothing_stands_beside_a_union() {
    let field = json!({"type": ["string", "integer", "null"], "description": "D", "default": 1});
    assert_eq!(
        declared("portable", field.clone()),
        json!({"anyOf": [{"type": "string", "description": "D"}, {"type": "integer", "default": 1}, {"type": "null"}]})
    );
    assert_eq!(
        declared("gemini-openapi", field),
        json!({"anyOf": [{"type": "STRING", "description": "D", "nullable": true}, {"type": "INTEGER", "default": 1}]})
    );
}

#[test]
fn portable_keeps_bounds_and_restates_them() {
    let schema = json!({"type": "number", "maximum": 1, "minimum": 0});
    // The sentences follow the keywords, which are in this order with or without `preserve_order`.
    assert_eq!(
        declared("portable", schema),
        json!({"type": "number", "minimum": 0, "maximum": 1, "description": "At most 1. At least 0."})
    );
}

#[test]
fn portable_names_suit_every_provider_and_a_clients_prefix() {
    let tools = ["1st", "a.b", &"x".repeat(53), &"y".repeat(52)]
        .map(|name| echo(name, json!({"type": "object"})));
    let tools = ToolSet::from_tools(tools).unwrap();
    let fitted = provider("portable").fit(&tools).unwrap();
    let names: Vec<&str> = fitted.iter().map(|tool| tool.name()).collect();
    assert!(
        names[0].starts_with("_1st_") && names[1].starts_with("a_b_"),
        "{names:?}"
    );
    assert_eq!((names[2].len(), names[3]), (52, &*"y".repeat(52)));
    assert!(
        provider("portable")
            .keep_names(true)
            .fit(&tools)
            .unwrap()
            .find("a.b")
            .is_ok()
    );
}

#[test]
fn a_list_with_a_slash_is_restated_and_still_enforced() {
    for target in ["xai", "portable"] {
        let case = case(
            target,
            object(json!({"v": {"enum": ["image/png", "text"]}})),
        );
        assert_eq!(
            case.schema()["properties"]["v"],
            json!({"type": "string", "description": r#"One of ["image/png","text"]."#})
        );
        assert!(
            case.decode(json!({"v": "image/png"})).is_ok()
                && case.decode(json!({"v": "x"})).is_err()
        );
    }
    let forbidden = declared("xai", json!({"type": "string", "not": {"const": "a/b"}}));
    assert_eq!(
        forbidden,
        json!({"type": "string", "description": r#"Must not match {"const":"a/b"}."#})
    );
}

#[test]
fn moonshot_gets_a_type_for_each_list_and_no_null_among_numbers() {
    assert_eq!(
        declared("moonshot", json!({"enum": [1, 2, null]})),
        json!({"anyOf": [{"type": "integer", "enum": [1, 2]}, {"type": "null"}]})
    );
}

#[test]
fn a_grammar_gets_no_length_for_a_string() {
    for target in ["vllm", "portable"] {
        assert_eq!(
            declared(target, json!({"type": "string", "maxLength": 9})),
            json!({"type": "string", "description": "At most 9 characters."})
        );
    }
}

#[test]
fn a_local_search_without_deferred_tools_is_an_error() {
    let error = provider("anthropic")
        .local_search(true)
        .bind(&ToolSet::new())
        .unwrap_err();
    assert_eq!(error.kind(), BindErrorKind::Unsupported);
    assert!(error.to_string().contains("`defer`"), "{error}");
}
