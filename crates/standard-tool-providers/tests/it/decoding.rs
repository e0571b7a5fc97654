use futures_executor::block_on;
use serde_json::json;
use standard_tool::{Context, Json, Rejection, ToolSet, tool, tool_set};

use crate::{Case, case, echo, object, provider};

#[test]
fn an_error_names_fields_as_the_model_saw_them() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "integer", "maximum": 1}], "items": false, "minItems": 1});
    let schema = json!({"type": "array", "items": object(json!({"by name": {"type": "object", "additionalProperties": pair}}))});
    let case = case("anthropic:strict", schema);
    let error = |sent| {
        case.decode(sent)
            .unwrap_err()
            .replace("input validation failed: ", "")
    };
    let pairs = json!([{"key": "a", "value": {"item1": 1}}, {"key": "b", "value": {"item1": 2}}]);
    assert_eq!(
        error(json!({"input": [{"by_name": pairs}]})),
        "input.0.by_name.1.value.item1: must be at most 1, got 2"
    );
    assert_eq!(
        error(json!({"input": [{}]})),
        "input.0.by_name: is required"
    );
    assert_eq!(
        error(json!({"input": [{"by_name": [pairs[0], pairs[0]]}]})),
        "input.0.by_name.1.key: repeats an earlier key"
    );
    assert_eq!(error(json!({})), "input: is required");
}

#[test]
fn so_does_an_error_from_the_handler() {
    /// Refuses.
    #[tool(name = "t")]
    fn refuse(#[serde(rename = "a b")] field: u8) -> Result<(), Rejection> {
        Err(Rejection::invalid_input(format!("{field} is unlucky for `a b`")).with_path(["a b"]))
    }
    let bound = provider("anthropic")
        .bind(&tool_set![refuse_tool()].unwrap())
        .unwrap();
    let outcome = block_on(
        bound
            .call(None, "t", json!({"a_b": 13}).into())
            .run(Context::new()),
    );
    assert_eq!(
        outcome.result().unwrap_err().to_string(),
        "input validation failed: a_b: 13 is unlucky for `a_b`"
    );
}

#[test]
fn only_what_is_unambiguous_is_repaired() {
    let map = json!({"type": "object", "additionalProperties": {"type": "boolean"}});
    let fields = json!({"list": {"type": "array", "items": {"type": "integer"}}, "id": {"type": ["integer", "string"]}, "map": map, "any": {}});
    let schema = json!({"type": "object", "properties": fields});
    let repairing = case("ollama", schema.clone());
    let sent = json!({"list": "[1, \"5\"]", "id": "5", "any": "[1]", "map": "[{\"key\": \"k\", \"value\": \"true\"}]"});
    assert_eq!(
        repairing.decode(sent),
        Ok(json!({"list": [1, 5], "id": "5", "any": "[1]", "map": {"k": true}}))
    );
    for wrong in ["5", "[1.5]", "[1,", "one"] {
        assert!(repairing.decode(json!({"list": wrong})).is_err(), "{wrong}");
    }
    let exact = Case(
        provider("ollama")
            .repair(false)
            .bind(&ToolSet::from_tools([echo("t", schema)]).unwrap())
            .unwrap(),
    );
    assert_eq!(
        exact.decode(json!({"list": "[1]"})).unwrap_err(),
        r#"input validation failed: list: must be an array, got "[1]""#
    );
}

#[test]
fn a_tag_decides_what_is_repaired() {
    let variant =
        |tag: &str, kind: &str| object(json!({"tag": {"const": tag}, "v": {"type": kind}}));
    let case = case(
        "anthropic",
        object(json!({"u": {"oneOf": [variant("s", "string"), variant("n", "integer")]}})),
    );
    assert_eq!(
        case.decode(json!({"u": {"tag": "s", "v": "5"}})).unwrap()["u"]["v"],
        "5"
    );
    assert_eq!(
        case.decode(json!({"u": {"tag": "n", "v": "5"}})).unwrap()["u"]["v"],
        5
    );
}

#[test]
fn an_integer_stays_exact_or_is_refused() {
    let case = case(
        "gemini",
        json!({"type": "object", "properties": {"id": {"type": "integer"}, "x": {"type": "number"}}}),
    );
    let decode = |text: &str| {
        case.0
            .call(None, "t", Json::from_text(text))
            .arguments()
            .map(ToString::to_string)
            .map_err(ToString::to_string)
    };
    assert_eq!(
        decode(r#"{"id": 9007199254740993}"#).unwrap(),
        r#"{"id":9007199254740993}"#
    );
    assert_eq!(
        decode(r#"{"id": "9007199254740993"}"#).unwrap(),
        r#"{"id":9007199254740993}"#
    );
    assert_eq!(decode(r#"{"id": 5.0}"#).unwrap(), r#"{"id":5}"#);
    assert!(
        decode(r#"{"id": 9007199254740993.0}"#)
            .unwrap_err()
            .contains("id: arrived as the float")
    );
    assert!(decode(r#"{"x": 1e300}"#).is_ok());
}

#[test]
fn the_original_form_is_accepted_too() {
    let case = case(
        "gemini-openapi",
        object(
            json!({"map": {"type": "object", "additionalProperties": {"type": "integer"}}, "free": {"type": "object"}}),
        ),
    );
    let sent = json!({"map": {"a": 1}, "free": {"b": 2}});
    assert_eq!(case.decode(sent.clone()), Ok(sent));
}

#[test]
fn a_null_item_keeps_its_place_in_a_tuple() {
    let slots = json!([{"type": ["integer", "null"], "default": null}, {"type": "string"}]);
    let schema = object(json!({"pair": {"type": "array", "prefixItems": slots, "items": false}}));
    let case = case("anthropic:strict", schema.clone());
    assert_eq!(
        case.decode(json!({"pair": {"item1": null, "item2": "a"}})),
        Ok(json!({"pair": [null, "a"]}))
    );
    assert_eq!(
        case.field("pair")["properties"]["item1"]["type"],
        json!(["integer", "null"])
    );
    assert_eq!(
        crate::case("openai-chat:strict", schema).found(crate::FindingKind::Narrowed),
        ["pair.item1"]
    );
}

#[test]
fn a_root_with_fields_keeps_the_alternatives_that_are_no_objects() {
    let schema = json!({"properties": {"a": {"type": "string"}}, "anyOf": [{"type": "integer"}, {"required": ["a"]}]});
    for target in crate::targets() {
        assert_eq!(
            case(&target, schema.clone()).decode(json!({"input": 2})),
            Ok(json!(2)),
            "{target}"
        );
    }
}

#[test]
fn a_listed_object_belongs_to_the_branch_that_lists_it() {
    let listed = json!({"enum": [{"x_y": 1}], "properties": {"z": {"type": "string"}}});
    let other = json!({"type": "object", "properties": {"x y": {"type": "string"}}});
    let case = case("bedrock", object(json!({"u": {"anyOf": [other, listed]}})));
    assert_eq!(
        case.decode(json!({"u": {"x_y": 1}})),
        Ok(json!({"u": {"x_y": 1}}))
    );
}

#[test]
fn a_listed_value_fits_what_is_declared_beside_it() {
    let tuple = json!({"enum": [[1]], "type": "array", "prefixItems": [{"type": "integer"}], "items": false});
    let fields = json!({"enum": [{"x y": 1}], "properties": {"x y": {"type": "integer"}}, "required": ["x y"]});
    for (target, schema) in [("ollama", tuple), ("bedrock", fields)] {
        let (case, listed) = (
            case(target, object(json!({"a": schema}))),
            json!({"a": schema["enum"][0]}),
        );
        assert!(
            standard_tool::RawSchema::new(case.schema().clone())
                .unwrap()
                .is_valid(&listed),
            "{}",
            case.schema()
        );
        assert_eq!(case.decode(listed.clone()), Ok(listed));
    }
}

#[test]
fn a_field_has_the_type_that_any_member_of_an_all_of_gives_it() {
    let typed =
        json!({"properties": {"n": {"type": "integer"}, "list": {"items": {"type": "integer"}}}});
    let bounded = json!({"properties": {"n": {"minimum": 1}, "list": {"items": {"minimum": 1}}}});
    let by_rest = json!({"properties": {"list": typed["properties"]["list"]}, "additionalProperties": {"type": "integer"}});
    for members in [[&typed, &bounded], [&bounded, &typed], [&by_rest, &bounded]] {
        let case = case("anthropic", object(json!({"v": {"allOf": members}})));
        assert_eq!(
            case.decode(json!({"v": {"n": "5", "list": ["6", 7.0]}})),
            Ok(json!({"v": {"n": 5, "list": [6, 7]}})),
        );
    }
}
