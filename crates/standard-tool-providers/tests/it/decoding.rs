use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, Json, Rejection, tool, tool_set};

use crate::{case, object, provider, targets, unrepaired};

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
    let exact = unrepaired("ollama", schema);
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
            .contains("id: arrived as a float")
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
    let sent = json!({"pair": {"item1": {"special": "null"}, "item2": "a"}});
    assert_eq!(
        crate::case("openai-chat:strict", schema).decode(sent),
        Ok(json!({"pair": [null, "a"]}))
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

#[test]
fn null_for_an_optional_field_that_takes_none_means_absent() {
    let ttl = json!({"type": "object", "properties": {"ttl": {"$ref": "#/$defs/N"}}});
    let fields =
        json!({"list": {"type": "array", "items": {"allOf": [ttl]}}, "ttl": {"enum": [1]}});
    let schema =
        json!({"type": "object", "properties": fields, "$defs": {"N": {"type": "integer"}}});
    let sent = json!({"list": [{"ttl": null}], "ttl": null});
    for target in targets() {
        assert_eq!(
            case(&target, schema.clone()).decode(sent.clone()),
            Ok(json!({"list": [{}]})),
            "{target}"
        );
    }
    assert!(
        unrepaired("openai-chat", schema)
            .decode(sent)
            .unwrap_err()
            .contains("ttl: must be")
    );
}

#[test]
fn any_other_null_is_passed_on_or_refused() {
    let integer = json!({"type": "integer"});
    let fields = json!({
        "id": integer,
        "note": {"type": ["string", "null"]},
        "map": {"type": "object", "additionalProperties": integer},
        "list": {"type": "array", "items": integer},
    });
    let case = case(
        "anthropic",
        json!({"type": "object", "properties": fields, "required": ["id"]}),
    );
    assert_eq!(
        case.decode(json!({"id": 1, "note": null})),
        Ok(json!({"id": 1, "note": null}))
    );
    for sent in [
        json!({"id": null}),
        json!({"id": 1, "map": {"a": null}}),
        json!({"id": 1, "list": [null]}),
    ] {
        assert!(
            case.decode(sent)
                .unwrap_err()
                .ends_with("must be an integer, got null")
        );
    }
}

#[test]
fn text_that_is_nearly_json_is_read_where_it_has_one_reading() {
    let schema =
        json!({"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "array"}}});
    let (repairing, exact) = (
        case("openai-chat", schema.clone()),
        unrepaired("openai-chat", schema),
    );
    for (text, meant) in [
        ("{\"a\": \"x\r\n\ty\"}", json!({"a": "x\r\n\ty"})),
        (
            r#"{"a": "\",]", "b": [1, ], }"#,
            json!({"a": "\",]", "b": [1]}),
        ),
        ("```json\n{\"a\": \"```\"}\n```", json!({"a": "```"})),
        (r#"{"b": "[\"x\ny\"]"}"#, json!({"b": ["x\ny"]})),
    ] {
        assert_eq!(repairing.decode(Json::from_text(text)), Ok(meant));
        assert!(exact.decode(Json::from_text(text)).is_err(), "{text}");
    }
    for unclear in [
        r#"{"a": "C:\dir"}"#,
        r#"{"b": [,]}"#,
        r#"{"b": [1,,]}"#,
        "{\"a\": \"x,\n\"b\": []}",
        "{} {}",
    ] {
        let refusal = repairing.decode(Json::from_text(unclear)).unwrap_err();
        assert!(refusal.contains("not valid JSON"), "{unclear}: {refusal}");
    }
}

#[test]
fn text_that_was_cut_is_never_completed() {
    let case = case("openai-chat", json!({"type": "object"}));
    let whole = "```json\n{\"a\": \"x\ny\", \"b\": [1, {\"c\": 2,},],}\n```";
    assert!(case.decode(Json::from_text(whole)).is_ok());
    for text in [
        whole,
        whole
            .trim_start_matches("```json\n")
            .trim_end_matches("\n```"),
    ] {
        for end in 1..text.len() {
            assert!(
                case.decode(Json::from_text(&text[..end])).is_err(),
                "{}",
                &text[..end]
            );
        }
    }
}

#[test]
fn what_comes_as_json_text_is_repaired_too() {
    let fields =
        json!({"text": {"type": "string"}, "n": {"type": "integer"}, "next": {"$ref": "#"}});
    let schema = json!({"type": "object", "properties": fields});
    let sent = json!({"next": "{\"text\": \"x\ny\", \"n\": \"5\", \"next\": null}"});
    let meant = json!({"next": {"text": "x\ny", "n": 5}});
    assert_eq!(
        case("anthropic:strict", schema.clone()).decode(sent.clone()),
        Ok(meant)
    );
    assert!(unrepaired("anthropic:strict", schema).decode(sent).is_err());
}

#[test]
fn the_advice_on_a_long_integer_works() {
    let schema = |types: Value| object(json!({"id": {"type": types}}));
    let send = |id: &str| Json::from_text(format!(r#"{{"id": {id}}}"#));
    let (fits, too_long) = ("10000000000000000000", "123456789012345678901");
    let cases = [
        (case("gemini", schema(json!("integer"))), "1e19", fits, true),
        (
            unrepaired("gemini", schema(json!("integer"))),
            "1e19",
            fits,
            false,
        ),
        (
            case("openai-chat:strict", schema(json!("integer"))),
            "1e19",
            fits,
            false,
        ),
        (
            case("openai-chat:strict", schema(json!(["integer", "string"]))),
            "1.23456789012345678901e20",
            too_long,
            true,
        ),
    ];
    for (case, first_try, digits, as_string) in cases {
        let advice = case.decode(send(first_try)).unwrap_err();
        assert!(
            advice.ends_with(if as_string {
                "as a string"
            } else {
                "no point or exponent"
            }),
            "{advice}"
        );
        let second_try = if as_string {
            format!("\"{digits}\"")
        } else {
            digits.to_owned()
        };
        assert!(
            case.decode(send(&second_try))
                .unwrap()
                .to_string()
                .contains(digits)
        );
    }
}

#[test]
fn text_is_repaired_where_a_schema_only_implies_an_object() {
    let schema = json!({"type": "object", "properties": {"a": {"properties": {"b": {}}}}});
    let tool = standard_tool::Tool::builder("t", "A test.")
        .input_schema(standard_tool::RawSchema::new(schema).unwrap())
        .handler(|_: Value, _| async { Ok(()) });
    let tools = tool_set![tool].unwrap();
    let bound = standard_tool_providers::Anthropic::new()
        .strict(true)
        .bind(&tools)
        .unwrap();
    let call = bound.call(None, "t", Json::from_text(r#"{"a": "{\"b\": 1}"}"#));
    assert_eq!(call.arguments().ok(), Some(&json!({"a": {"b": 1}})));
}
