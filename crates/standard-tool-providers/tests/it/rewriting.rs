use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{ToolSet, tool, tool_set};
use standard_tool_providers::FindingKind::*;
use standard_tool_schema::walk::any_keyword;

use crate::{case, echo, object, provider, targets};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(dead_code)]
enum Stop {
    City { name: String, nights: Option<u32> },
    Point { at: (f64, f64) },
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Pace {
    Slow,
    Fast,
}

/// Plans a trip.
#[tool]
fn plan(
    /// In order.
    #[schemars(length(min = 2))]
    stops: Vec<Stop>,
    /// How to travel.
    pace: Option<Pace>,
    budget: BTreeMap<String, u32>,
    last: Option<Stop>,
) -> String {
    format!("{stops:?} {pace:?} {budget:?} {last:?}")
}

#[test]
#[cfg_attr(
    not(feature = "preserve-order"),
    ignore = "the snapshots hold the written order"
)]
fn what_each_provider_gets() {
    for target in [
        "openai-responses",
        "openai-chat:strict",
        "anthropic:strict",
        "gemini",
        "gemini-openapi",
        "gemini-interactions",
        "bedrock",
        "ollama",
        "llama-cpp",
        "llama-cpp:strict",
    ] {
        let bound = provider(target)
            .bind(&tool_set![plan_tool()].unwrap())
            .unwrap();
        insta::assert_snapshot!(
            target.replace(':', "-"),
            format!("{:#}\n\n{}", bound.declarations(), bound.report())
        );
    }
}

#[test]
fn an_ordinary_rust_tool_is_never_narrowed_and_is_strict() {
    for target in targets() {
        let bound = provider(&target)
            .bind(&tool_set![plan_tool()].unwrap())
            .unwrap();
        assert!(
            bound
                .report()
                .iter()
                .all(|finding| finding.kind() <= Loosened),
            "{target}: {}",
            bound.report()
        );
        assert!(
            !bound.declarations().to_string().contains("JSON"),
            "{target} needs no JSON text"
        );
        assert_eq!(
            bound.declarations(),
            provider(&target)
                .bind(&tool_set![plan_tool()].unwrap())
                .unwrap()
                .declarations()
        );
    }
}

#[test]
fn a_schema_that_fits_is_sent_as_it_is() {
    let deep = json!({"oneOf": [{"not": {"const": 1}}, {"if": {"minimum": 1}, "then": false}], "x-note": 1});
    let schema =
        object(json!({"deep": deep, "map": {"type": "object", "patternProperties": {"^a": true}}}));
    for target in ["openai-responses", "openai-chat", "anthropic", "bedrock"] {
        let case = case(target, schema.clone());
        assert_eq!(
            (case.schema(), case.0.report().len()),
            (&schema, 0),
            "{target}"
        );
    }
}

#[test]
fn widths_and_unused_definitions_are_dropped() {
    let mut schema = object(json!({"n": {"type": "integer", "format": "uint32"}}));
    schema["$defs"] = json!({"Unused": {"type": "string"}});
    assert_eq!(
        *case("anthropic", schema).schema(),
        object(json!({"n": {"type": "integer"}}))
    );
}

#[test]
fn null_and_absence_stay_apart_unless_null_is_the_default() {
    let fields = json!({"bio": {"type": ["string", "null"]}, "note": {"type": ["string", "null"], "default": null}});
    let schema = json!({"type": "object", "properties": fields});
    let openai = case("openai-responses:strict", schema.clone());
    assert!(openai.found(Narrowed).is_empty());
    for (bio, expected) in [
        (json!({"special": "omit"}), json!({})),
        (json!({"special": "null"}), json!({"bio": null})),
        (json!("null"), json!({"bio": "null"})),
    ] {
        let sent = json!({"bio": bio, "note": null});
        assert!(openai.declares(&sent));
        assert_eq!(openai.decode(sent), Ok(expected));
    }
    let bare = json!({"bio": null, "note": null});
    assert!(!openai.declares(&bare));
    assert_eq!(
        openai.decode(bare).unwrap_err(),
        r#"input validation failed: bio: is unclear, so send {"special":"omit"} to leave it out, or {"special":"null"} for null"#
    );
    let claude = case("anthropic:strict", schema);
    assert!(claude.found(Narrowed).is_empty());
    assert_eq!(
        claude.decode(json!({"bio": null})),
        Ok(json!({"bio": null})),
        "it has a way to say absent"
    );
}

#[test]
fn a_special_null_stands_beside_a_shared_definition_and_a_field_of_its_own_name() {
    let link = json!({"$ref": "#/$defs/Link"});
    let fields = json!({"special": {"type": "string"}, "next": link});
    let definition =
        json!({"type": ["object", "null"], "properties": fields, "required": ["special"]});
    let schema = json!({"type": "object", "properties": {"head": link}, "required": ["head"], "$defs": {"Link": definition}});
    let case = case("openai-chat:strict", schema);
    let last = |next: Value| json!({"head": {"special": "omit", "next": {"special": "null", "next": next}}});
    assert!(case.declares(&json!({"head": null})) && !case.declares(&last(Value::Null)));
    let sent = last(json!({"special_": "null"}));
    assert!(case.declares(&sent));
    assert_eq!(case.decode(sent), Ok(last(Value::Null)));
}

#[test]
fn an_encoding_never_poses_as_its_neighbour() {
    let either = json!({"anyOf": [{"type": "string"}, {"type": "object"}]});
    let case = case("openai-chat:strict", object(json!({"v": either})));
    assert!(case.found(Narrowed).is_empty());
    assert_eq!(case.decode(json!({"v": "{}"})), Ok(json!({"v": "{}"})));
    assert_eq!(
        case.decode(json!({"v": {"entries": "{\"a\":1}"}})),
        Ok(json!({"v": {"a": 1}}))
    );
}

#[test]
fn a_branch_that_nothing_fits_is_dropped_and_makes_no_json_text() {
    for never in [json!({"not": {}}), json!({"not": true}), json!(false)] {
        let optional =
            json!({"anyOf": [{"anyOf": [never, {"type": "integer"}]}, {"type": "null"}]});
        let case = case("openai-chat:strict", object(json!({"v": optional})));
        assert_eq!(
            *case.field("v"),
            json!({"anyOf": [{"type": "integer"}, {"type": "null"}]})
        );
        assert!(case.found(Loosened).is_empty());
    }
}

#[test]
fn alternatives_that_would_look_alike_get_a_key_each() {
    let either = json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "array", "items": {"type": "object"}}]});
    for target in ["openai-chat:strict", "anthropic:strict", "gemini-openapi"] {
        let case = case(target, object(json!({"v": either})));
        assert!(case.found(Narrowed).is_empty(), "{target}");
        assert_eq!(
            case.decode(json!({"v": {"form1": ["{}"]}})),
            Ok(json!({"v": ["{}"]}))
        );
        assert_eq!(
            case.decode(json!({"v": {"form2": ["{}"]}})),
            Ok(json!({"v": [{}]}))
        );
        let refusal = case.decode(json!({"v": {"form2": ["{"]}})).unwrap_err();
        assert!(refusal.contains("v.form2"), "{refusal}");
    }
}

#[test]
fn a_property_that_only_a_condition_declares_can_be_sent() {
    let mut schema = object(json!({"country": {"type": "string"}}));
    schema["allOf"] = json!([{"if": {"properties": {"country": {"const": "US"}}}, "then": object(json!({"state": {"type": "string"}}))}]);
    let case = case("openai-chat:strict", schema);
    assert_eq!(case.field("state")["type"], json!(["string", "null"]));
    assert!(
        case.decode(json!({"country": "US", "state": null}))
            .unwrap_err()
            .ends_with("state: is required")
    );
}

#[test]
fn gemini_gets_a_way_out_of_each_cycle_and_keeps_the_structure() {
    let expression =
        json!({"oneOf": [{"type": "number"}, object(json!({"negate": {"$ref": "#/$defs/E"}}))]});
    let case = case(
        "gemini",
        json!({"type": "object", "properties": {"e": {"$ref": "#/$defs/E"}}, "$defs": {"E": expression}}),
    );
    assert_eq!(
        case.schema()["$defs"]["E"]["anyOf"][1]["required"],
        json!([])
    );
    assert!(
        case.decode(json!({"e": {"negate": {}}}))
            .unwrap_err()
            .ends_with("e.negate.negate: is required")
    );
}

#[test]
fn a_schema_past_the_size_of_strict_mode_goes_without() {
    let deep = (0..11).fold(json!({"type": "string"}), |inner, _| {
        object(json!({"in": inner}))
    });
    let wide = object(json!({"code": {"enum": (0..1001).collect::<Vec<_>>()}}));
    for (schema, reason) in [(deep, "10 levels"), (wide, "1000 enum values")] {
        let case = case("openai-responses:strict", schema.clone());
        assert_eq!(
            (&case.entry()["strict"], case.schema()),
            (&json!(false), &schema)
        );
        assert!(
            case.0.report()[0].kind() == NotStrict && case.0.report()[0].message().contains(reason)
        );
    }
    assert_eq!(
        case("gemini:strict", json!({"type": "object"})).found(NotStrict),
        [""]
    );
}

#[test]
fn a_tool_has_the_same_name_in_any_set() {
    let long = "x".repeat(70);
    let names = [
        "files.read",
        "files/read",
        "files_read",
        "3d",
        "天气",
        &format!("{long}a"),
        &format!("{long}b"),
    ];
    let declared = |names: &[&str]| -> BTreeMap<String, String> {
        let bound = provider("openai-responses")
            .bind(&ToolSet::from_tools(names.iter().map(|name| echo(name, json!({})))).unwrap())
            .unwrap();
        let pair = |name: &&str| {
            let sent = bound.declaration(name).unwrap()["name"].as_str().unwrap();
            assert_eq!(bound.call(None, sent, Value::Null.into()).tool(), *name);
            (name.to_string(), sent.to_owned())
        };
        names.iter().map(pair).collect()
    };
    let all = declared(&names);
    assert_eq!(
        all,
        names
            .iter()
            .rev()
            .flat_map(|name| declared(&[name]))
            .collect()
    );
    assert_eq!(
        (all["files_read"].as_str(), all["files.read"].as_str()),
        ("files_read", "files_read_feef31")
    );
    assert_ne!(
        declared(&["files.read", &all["files.read"]])["files.read"],
        all["files.read"],
        "a real name comes first"
    );
}

#[test]
fn a_number_is_one_value_however_it_is_written() {
    let both = |one: Value, other: Value| object(json!({"n": {"allOf": [one, other]}}));
    for (schema, sent) in [
        (
            both(json!({"enum": [1, 2]}), json!({"enum": [1.0, 3]})),
            json!(1),
        ),
        (both(json!({"const": 1}), json!({"const": 1.0})), json!(1)),
        (
            both(json!({"const": 0}), json!({"enum": [-0.0, 3]})),
            json!(0),
        ),
        (
            both(json!({"enum": [[1]]}), json!({"enum": [[1.0]]})),
            json!("[1]"),
        ),
    ] {
        let case = case("openai-chat:strict", schema);
        assert!(case.declares(&json!({"n": sent})), "{}", case.schema());
        assert!(case.decode(json!({"n": sent})).is_ok());
    }
    let twice = object(json!({"n": {"oneOf": [{"const": 1}, {"enum": [1.0, 2]}]}}));
    assert_eq!(case("openai-chat:strict", twice).found(Loosened), ["n"]);
}

#[test]
fn a_renamed_key_is_renamed_in_every_keyword_that_names_keys() {
    let text = json!({"type": "string"});
    let inner = json!({"type": "object", "properties": {"in ner": text}});
    let mentions = [
        json!({"dependentRequired": {"a b": ["c d"]}}),
        json!({"dependentSchemas": {"a b": {"required": ["c d"]}}}),
        json!({"if": {"properties": {"a b": {"const": "x"}}}, "then": {"required": ["c d"]}}),
        json!({"not": {"properties": {"o": {"required": ["in ner"]}}}}),
        json!({"oneOf": [{"required": ["a b"]}, {"required": ["c d"]}]}),
        json!({"propertyNames": {"enum": ["a b", "c d", "o"]}}),
        json!({"default": {"a b": "x"}, "examples": [{"c d": "x"}]}),
    ];
    for mut schema in mentions {
        schema["type"] = "object".into();
        schema["properties"] = json!({"a b": text, "c d": text, "o": inner});
        for target in ["anthropic", "anthropic:strict", "gemini-openapi"] {
            let declared = case(target, object(json!({"v": schema})))
                .schema()
                .to_string();
            for old in ["a b", "c d", "in ner"] {
                let beside_its_stand_in = 1;
                assert_eq!(
                    declared.matches(old).count(),
                    beside_its_stand_in,
                    "{target}: {declared}"
                );
            }
        }
    }
}

#[test]
fn a_dependency_between_renamed_keys_still_holds_for_the_model() {
    let fields = json!({"a b": {}, "c d": {}});
    let needs = json!({"a b": ["c d", "not declared"]});
    let case = case(
        "anthropic",
        json!({"type": "object", "properties": fields, "dependentRequired": needs}),
    );
    assert!(!case.declares(&json!({"a_b": 1})));
    let sent = json!({"a_b": 1, "c_d": 2, "not declared": 3});
    assert!(case.declares(&sent));
    assert_eq!(
        case.decode(sent),
        Ok(json!({"a b": 1, "c d": 2, "not declared": 3}))
    );
}

#[test]
fn a_pattern_that_openai_cannot_read_is_restated_and_enforced() {
    let unreadable = [
        r"^\p{L}+$",
        r"^[^\P{L}]+$",
        "^(?!1)",
        "^a(?<=a)",
        r"^(a)\1?",
        r"^\u{61}",
        "^(?<x>a)",
    ];
    for target in [
        "openai-responses",
        "openai-chat",
        "openai-responses:strict",
        "openai-chat:strict",
    ] {
        for pattern in unreadable {
            let case = case(
                target,
                object(json!({"v": {"type": "string", "pattern": pattern}})),
            );
            let restated = format!("Must match the pattern `{pattern}`.");
            assert_eq!(
                *case.field("v"),
                json!({"type": "string", "description": restated})
            );
            assert_eq!(case.found(Loosened), ["v"]);
            assert!(
                case.decode(json!({"v": "a"})).is_ok() && case.decode(json!({"v": "1"})).is_err()
            );
        }
        for readable in [r"^[(?=]\\p$", r"^\d{4}\/\u0041\b"] {
            let field = json!({"type": "string", "pattern": readable});
            assert_eq!(*case(target, object(json!({"v": field}))).field("v"), field);
        }
    }
}

#[test]
fn taking_out_a_pattern_refuses_no_valid_value() {
    let letters = json!({"pattern": r"^\p{L}+$"});
    let cases = [
        (
            json!({"type": "string", "not": {"$ref": "#/$defs/Letters"}}),
            json!("1"),
            json!("é"),
        ),
        (
            json!({"type": "string", "if": letters, "then": {"maxLength": 1}}),
            json!("12"),
            json!("éé"),
        ),
        (
            json!({"type": "string", "oneOf": [letters, {"pattern": "^1"}]}),
            json!("1"),
            json!("2"),
        ),
        (
            json!({"type": "array", "contains": letters, "maxContains": 1}),
            json!(["é", "1"]),
            json!(["é", "é"]),
        ),
        (
            json!({"type": "object", "patternProperties": {r"^\p{L}+$": {}}, "additionalProperties": false}),
            json!({"é": 1}),
            json!({"1": 1}),
        ),
    ];
    for (field, good, bad) in cases {
        let mut schema = object(json!({"v": field}));
        schema["$defs"] = json!({"Letters": letters});
        let case = case("openai-chat", schema);
        let asks_for_letters = |keyword: &str, value: &Value| {
            keyword.starts_with("pattern") && value.to_string().contains("p{L}")
        };
        assert!(
            !any_keyword(case.schema(), &asks_for_letters),
            "{}",
            case.schema()
        );
        assert!(case.declares(&json!({"v": good})), "{}", case.schema());
        assert!(case.decode(json!({"v": good})).is_ok() && case.decode(json!({"v": bad})).is_err());
    }
}

#[test]
fn an_empty_string_is_never_listed_to_gemini() {
    let listed = |values: Value| case("gemini-openapi", object(json!({"v": {"enum": values}})));
    let case = listed(json!(["", "up"]));
    assert_eq!(case.field("v")["enum"], json!([r#""""#, "up"]));
    assert_eq!(case.decode(json!({"v": r#""""#})), Ok(json!({"v": ""})));
    assert_eq!(case.decode(json!({"v": "up"})), Ok(json!({"v": "up"})));

    let values = json!(["", r#""""#]);
    let case = listed(values.clone());
    for index in 0..2 {
        assert_eq!(
            case.decode(json!({"v": case.field("v")["enum"][index]})),
            Ok(json!({"v": values[index]}))
        );
    }
    let constant = crate::case("gemini-openapi", object(json!({"v": {"const": ""}})));
    assert_eq!(constant.field("v")["enum"], json!([r#""""#]));
}

#[test]
fn one_strict_tool_of_claude_has_at_most_twelve_optional_and_union_parameters() {
    let schema = |optionals: usize, unions: usize| {
        let mut schema = object(
            (0..unions)
                .map(|n| (format!("u{n}"), json!({"type": ["string", "integer"]})))
                .collect(),
        );
        for n in 0..optionals {
            schema["properties"][format!("o{n}")] = json!({"type": "string"});
        }
        schema
    };
    for target in ["anthropic:strict", "bedrock:strict"] {
        for (optionals, unions) in [(12, 0), (0, 12), (6, 6)] {
            assert_eq!(
                case(target, schema(optionals, unions)).entry()["strict"],
                true
            );
        }
        for (optionals, unions) in [(13, 0), (0, 13), (6, 7)] {
            let case = case(target, schema(optionals, unions));
            assert!(case.entry().get("strict").is_none());
            assert!(
                case.0.report()[0].kind() == NotStrict
                    && case.0.report()[0].message().contains("may have 12")
            );
        }
    }
}
