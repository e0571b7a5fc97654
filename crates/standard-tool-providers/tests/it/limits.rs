//! scripts/test also runs these under a cap on memory and time.

use serde_json::{Map, Value, json};
use standard_tool::ToolSet;
use standard_tool_providers::FindingKind;

use crate::{case, echo, object, provider, targets};

fn with_definitions(count: usize, definition: impl Fn(usize) -> Value) -> Value {
    let definitions: Map<_, _> = (0..count)
        .map(|n| (format!("d{n}"), definition(n)))
        .collect();
    json!({"type": "object", "properties": {"v": {"$ref": "#/$defs/d0"}}, "$defs": definitions})
}

fn to(n: usize) -> Value {
    json!({"$ref": format!("#/$defs/d{n}")})
}

#[test]
fn a_schema_that_explodes_when_inlined_declares_each_definition_once() {
    let doubling = |n| json!({"type": "object", "description": "x".repeat(500), "properties": {"a": to(n + 1), "b": to(n + 1)}});
    let bomb = with_definitions(41, |n| {
        if n == 40 {
            json!({"type": "string"})
        } else {
            doubling(n)
        }
    });
    for target in ["ollama", "gemini-openapi"] {
        let case = case(target, bomb.clone());
        assert!(case.schema().to_string().len() < 200_000, "{target}");
        let sent = json!({"v": {"a": {"a": {}}, "b": r#"{"b": {}}"#}});
        assert_eq!(
            case.decode(sent),
            Ok(json!({"v": {"a": {"a": {}}, "b": {"b": {}}}}))
        );
    }
}

#[test]
fn a_schema_that_explodes_when_merged_is_refused_by_name() {
    let doublings: [fn(Value) -> Value; 4] = [
        |inner| json!({"allOf": [{"anyOf": [{"minLength": 1}, {"maxLength": 9}]}, {"anyOf": [inner, {"type": "null"}]}]}),
        |inner| json!({"anyOf": [{"minLength": 1}, {"maxLength": 9}], "oneOf": [inner, {"type": "null"}]}),
        |inner| json!({"allOf": [{"properties": {"a": {}, "b": {}}}, {"additionalProperties": inner}]}),
        |inner| json!({"allOf": [{"prefixItems": [{}, {}]}, {"items": inner}]}),
    ];
    let megabyte = json!({"type": "string", "description": "x".repeat(1 << 20)});
    for double in doublings {
        let bomb = (0..4).fold(megabyte.clone(), |inner, _| double(inner));
        let tools = ToolSet::from_tools([echo("bomb", object(json!({"v": bomb})))]).unwrap();
        let error = provider("llama-cpp").bind(&tools).unwrap_err();
        assert!(
            error.to_string().starts_with("`bomb` can't be declared"),
            "{error}"
        );
        assert!(error.to_string().contains("too large"), "{error}");
        let bound = provider("llama-cpp")
            .skip_refused(true)
            .bind(&tools)
            .unwrap();
        assert_eq!(
            (bound.report()[0].tool(), bound.report()[0].kind()),
            ("bomb", FindingKind::Refused)
        );
    }
}

#[test]
fn types_that_all_refer_to_one_another_stay_small() {
    let schema = with_definitions(
        14,
        |_| json!({"type": "object", "properties": (0..14).map(|n| (format!("p{n}"), to(n))).collect::<Value>()}),
    );
    for target in targets() {
        assert!(
            case(&target, schema.clone()).schema().to_string().len() < 100_000,
            "{target}"
        );
    }
}

#[test]
fn reference_loops_end() {
    let pet = |n| {
        if n == 0 {
            json!({"oneOf": [to(1), to(2)]})
        } else {
            json!({"allOf": [to(0), object(json!({"kind": {"const": n}}))]})
        }
    };
    let growing = |_| json!({"type": "object", "properties": {"next": {"allOf": [to(0), object(json!({"n": {"type": "integer"}}))]}}});
    for target in targets() {
        for schema in [
            json!({"$ref": "#"}),
            with_definitions(2, |n| to(1 - n)),
            with_definitions(3, pet),
            with_definitions(1, growing),
        ] {
            let case = case(&target, schema);
            assert!(case.found(FindingKind::Refused).is_empty() && case.entry()["name"] == "t");
            // Whether a loop takes the value is the validator's business. That decoding ends is ours.
            drop(case.decode(json!({"v": {"kind": 1}})));
        }
    }
}

#[test]
fn a_union_that_reaches_itself_along_two_ways_is_declared() {
    let twice = json!({"$ref": "#/$defs/d0", "oneOf": [to(0), {}, {}]});
    let containers = [
        json!({"prefixItems": [twice]}),
        json!({"items": twice}),
        json!({"properties": {"next": twice}}),
        json!({"additionalProperties": twice}),
        json!({"oneOf": [to(0), to(0)], "properties": {"next": {"$ref": "#/$defs/d0", "type": "object"}}}),
    ];
    for container in containers {
        for target in targets() {
            let case = case(&target, with_definitions(1, |_| container.clone()));
            assert_eq!(case.entry()["name"], "t", "{target}: {container}");
        }
    }
}

#[test]
fn comparing_the_required_fields_of_a_looping_union_ends() {
    let under = |inner| json!({"patternProperties": {"x": inner}, "$ref": "#"});
    let schema = json!({"required": ["id"], "oneOf": [under(under(json!({"$ref": "#"}))), true], "$ref": "#"});
    assert_eq!(case("anthropic:strict", schema).entry()["name"], "t");
}

#[test]
fn unions_that_multiply_at_each_level_are_declared_and_decoded() {
    let count = 12;
    let schema = with_definitions(count, |n| {
        let others =
            (1..=3).map(|step| json!({"anyOf": [to((n + step) % count), {"minItems": step}]}));
        json!({"items": {"allOf": others.collect::<Value>()}})
    });
    let strict = case("openai-responses:strict", schema.clone());
    assert!(strict.found(FindingKind::Narrowed).is_empty());
    assert!(!strict.found(FindingKind::NotStrict).is_empty());
    let sent = json!({"v": [[[[[[1]]]]]]});
    assert_eq!(case("anthropic", schema).decode(sent.clone()), Ok(sent));
}

#[test]
fn deeply_nested_unions_decode_in_time_with_their_depth() {
    let operator = |name: &str| json!({"type": "object", "properties": {"arg": to(0), "op": {"const": name}, "note": {"type": "string"}}, "required": ["arg", "op"]});
    let schema = with_definitions(
        1,
        |_| json!({"anyOf": [operator("a"), operator("b"), operator("c"), {"type": "number"}]}),
    );
    let sent = (0..60).fold(
        json!(1),
        |inner, _| json!({"arg": inner, "op": "c", "note": null}),
    );
    let meant = (0..60).fold(json!(1), |inner, _| json!({"arg": inner, "op": "c"}));
    assert_eq!(
        case("openai-responses:strict", schema).decode(json!({"v": sent})),
        Ok(json!({"v": meant}))
    );
}

#[test]
fn a_hundred_thousand_bad_pairs_give_a_short_message() {
    let schema = object(
        json!({"map": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}}}),
    );
    let pairs: Vec<Value> = (0..100_000)
        .map(|n| json!({"key": n.to_string(), "value": 0}))
        .collect();
    let error = case("anthropic:strict", schema)
        .decode(json!({"map": pairs}))
        .unwrap_err();
    assert!(
        error.contains("map.0.value: must be at least 1") && error.len() < 2000,
        "{error}"
    );
}

#[test]
fn a_map_of_rounded_integers_is_refused_with_a_bounded_list() {
    let schema =
        object(json!({"map": {"type": "object", "additionalProperties": {"type": "integer"}}}));
    let pairs: Vec<Value> = (0..20_000)
        .map(|n| json!({"key": n.to_string(), "value": 1e20}))
        .collect();
    let call = case("openai-chat:strict", schema)
        .0
        .call(None, "t", json!({"map": pairs}).into());
    assert_eq!(call.arguments().unwrap_err().issues().len(), 1001);
}

#[test]
fn unions_that_each_refer_twice_to_the_next_are_declared_to_every_target() {
    for union in ["anyOf", "oneOf"] {
        let schema = with_definitions(31, |n| match n {
            30 => json!({"type": "string"}),
            _ => json!({union: [object(json!({"a": to(n + 1)})), object(json!({"b": to(n + 1)}))]}),
        });
        for target in targets() {
            assert_eq!(
                case(&target, schema.clone()).entry()["name"],
                "t",
                "{target}"
            );
        }
    }
}

#[test]
fn a_value_that_the_budget_leaves_unread_is_refused_and_never_guessed() {
    let branch = |n| object(json!({"k": {"const": n}, "m": {"type": "object"}}));
    let schema = object(
        json!({"v": {"type": "array", "items": {"anyOf": (0..400).map(branch).collect::<Value>()}}}),
    );
    let case = case("openai-chat:strict", schema);
    let sent = |count| json!({"v": vec![json!({"k": 399, "m": "{}"}); count]});
    assert_eq!(
        case.decode(sent(50)),
        Ok(json!({"v": vec![json!({"k": 399, "m": {}}); 50]}))
    );
    assert!(
        case.decode(sent(5000))
            .unwrap_err()
            .contains("send less in one call")
    );
}

#[test]
fn a_schema_that_the_validator_would_take_too_long_for_is_refused_when_it_is_loaded() {
    let refusal = |schema| {
        standard_tool::RawSchema::new(schema)
            .unwrap_err()
            .to_string()
    };
    let patterns = |end: &str| {
        object(
            (0..200)
                .map(|n| {
                    (
                        format!("p{n}"),
                        json!({"pattern": format!("^\\p{{L}}{{1,{}}}{end}", n + 1)}),
                    )
                })
                .collect(),
        )
    };
    assert!(refusal(patterns("x")).contains("patterns are too large"));
    assert!(standard_tool::RawSchema::new(patterns("$")).is_ok());
    let contains = (0..20).fold(
        json!({}),
        |inner, _| json!({"contains": inner, "unevaluatedItems": false}),
    );
    assert!(refusal(contains).contains("exponential"));
    let chain = with_definitions(
        800,
        |n| json!({"allOf": [to((n + 1).min(799))], "unevaluatedProperties": false}),
    );
    assert!(refusal(chain).contains("too many references"));
}
