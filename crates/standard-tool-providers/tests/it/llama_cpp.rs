//! What llama.cpp's grammar can't hold, or gets wrong. `tests/llama-cpp` asks the server itself.

use serde_json::{Map, Value, json};
use standard_tool::{RawSchema, ToolSet};
use standard_tool_providers::{FindingKind, LlamaCpp};

use crate::{Case, case, echo, object};

fn field(schema: Value) -> Case {
    case("llama-cpp", object(json!({"x": schema})))
}

/// The keywords that are left for the grammar, in alphabetical order.
fn held(schema: Value) -> String {
    let case = field(schema);
    let declared = case.field("x").as_object().unwrap();
    let mut keywords: Vec<&str> = declared.keys().map(String::as_str).collect();
    keywords.retain(|keyword| !["type", "items", "description"].contains(keyword));
    keywords.sort_unstable();
    keywords.join(" ")
}

fn pattern(written: &str) -> Case {
    field(json!({"type": "string", "pattern": written}))
}

#[test]
fn a_pattern_is_respelled_with_the_same_meaning() {
    for (written, plain, valid, invalid) in [
        (r"^-?\d+$", "^-?[0-9]+$", "-12", "1a"),
        (r"^[\w\-.]{1,8}$", "^[A-Za-z0-9_.-]{1,8}$", "a-b.c", "a/b"),
        (r"^a\/b\-c$", "^a/b-c$", "a/b-c", "ab"),
        (r"^(?:a|b)+?$", "^(a|b)+$", "ab", "c"),
        (r"^a$|^b$", "^(a|b)$", "b", "ab"),
        (r"^v\.?é+$", "^v[.]?[é]+$", "véé", "é"),
        (r"^[\^\]]\^*$", r"^[\x5E\x5D][\x5E]*$", "]^^", "a"),
    ] {
        let case = pattern(written);
        assert_eq!(case.field("x")["pattern"], plain);
        assert!(case.found(FindingKind::Loosened).is_empty());
        for spelling in [written, plain] {
            let schema = RawSchema::new(json!({"pattern": spelling})).unwrap();
            assert!(schema.is_valid(&json!(valid)) && !schema.is_valid(&json!(invalid)));
        }
    }
}

#[test]
fn any_other_pattern_is_restated() {
    let unanchored = ["a", "^a", "a$", "^a|b$", r"^a\$", "^(a$|b)$"];
    let not_regular = ["^(?!a)b$", r"^(a)\1$", r"^a\b$", r"^\p{L}$"];
    let not_json = [
        "^.$", "^[^/]$", r"^\s$", r"^\D$", "^[A-z]$", "^\"$", r"^\\$", r"^\n$",
    ];
    let endless_or_large = ["^(a*)*$", "^(a|)+$", "^a{2000}$", "^(a{600}b{600})?$"];
    for written in [&unanchored[..], &not_regular, &not_json, &endless_or_large].concat() {
        let case = pattern(written);
        let words = format!("Must match the pattern `{written}`.");
        assert_eq!(
            *case.field("x"),
            json!({"type": "string", "description": words})
        );
        assert_eq!(case.found(FindingKind::Loosened), ["x"]);
    }
    assert!(pattern("^[^/]$").decode(json!({"x": "/"})).is_err());
}

#[test]
fn a_bound_stays_only_where_the_grammar_gets_it_right() {
    for (mut schema, expected) in [
        (json!({"minimum": 1}), "minimum"),
        (json!({"minimum": 110}), ""),
        (json!({"minimum": 110, "maximum": 5000}), "maximum minimum"),
        (json!({"maximum": -1}), ""),
        (json!({"minimum": 5, "maximum": 3}), ""),
        (json!({"minimum": 0, "maximum": u64::MAX}), "minimum"),
        (json!({"minimum": i64::MIN, "maximum": i64::MAX}), ""),
        (json!({"minimum": -1e308, "maximum": 7.0}), "maximum"),
        (json!({"exclusiveMinimum": -0.5}), ""),
        (json!({"exclusiveMinimum": 0}), "exclusiveMinimum"),
        (json!({"minimum": 0, "exclusiveMinimum": 4}), "minimum"),
    ] {
        schema["type"] = "integer".into();
        assert_eq!(held(schema.clone()), expected, "{schema}");
    }
    let fraction = field(json!({"type": "number", "maximum": 1}));
    assert_eq!(fraction.field("x")["description"], "At most 1.");
    assert!(fraction.decode(json!({"x": 2})).is_err());
}

#[test]
fn a_string_keeps_the_one_constraint_that_is_compiled() {
    for (mut schema, expected) in [
        (
            json!({"minLength": 1, "maxLength": 1000}),
            "maxLength minLength",
        ),
        (json!({"minLength": 1, "maxLength": 2000}), "minLength"),
        (json!({"minLength": 5, "maxLength": 3}), ""),
        (json!({"maxLength": 10, "format": "date"}), "format"),
        (json!({"maxLength": 10, "format": "email"}), "maxLength"),
        (
            json!({"maxLength": 10, "format": "date", "pattern": "^2$"}),
            "pattern",
        ),
        (json!({"maxLength": 10, "pattern": "a"}), "maxLength"),
    ] {
        schema["type"] = "string".into();
        assert_eq!(held(schema.clone()), expected, "{schema}");
    }
    let crossed = field(json!({"type": "array", "minItems": 5, "maxItems": 3}));
    assert_eq!(crossed.field("x").get("maxItems"), None);
    // The converter would take this to be a string.
    assert_eq!(held(json!({"pattern": "^a$"})), "");
}

#[test]
fn a_free_form_value_is_never_declared_as_blank() {
    let any = json!({"description": "Any value."});
    assert_eq!(*field(json!({})).field("x"), any);
    assert_eq!(*field(json!(true)).field("x"), any);
    assert_eq!(field(json!({"type": "array"})).field("x")["items"], any);
}

#[test]
fn nothing_but_a_reference_has_the_key_of_one() {
    let link = json!({"$ref": "x"});
    let case = case(
        "llama-cpp",
        object(json!({
            "$ref": {"type": "string"},
            "a": {"type": "object", "default": link, "examples": [link], "x-link": link},
            "b": {"enum": [link]},
        })),
    );
    assert!(!case.schema().to_string().contains(r#""$ref":"#));
    let mut keys = case.schema()["properties"].as_object().unwrap().keys();
    let key = keys.find(|key| key.starts_with("ref_")).unwrap();
    let sent = json!({key: "r", "a": link, "b": link});
    assert!(case.declares(&sent));
    assert_eq!(
        case.decode(sent),
        Ok(json!({"$ref": "r", "a": link, "b": link}))
    );
    assert!(case.decode(json!({key: "r", "a": {}, "b": {}})).is_err());
}

#[test]
fn two_tools_share_a_definitions_name_only_with_its_meaning() {
    let reference = |leaf: &str| {
        let mut schema = object(json!({"x": {"$ref": "#/$defs/Outer"}}));
        let outer = object(json!({"y": {"$ref": "#/$defs/Inner"}}));
        schema["$defs"] = json!({"Outer": outer, "Inner": {"type": leaf}});
        case("llama-cpp", schema).field("x")["$ref"].clone()
    };
    assert_eq!(reference("string"), reference("string"));
    assert_ne!(reference("string"), reference("integer"));
}

#[test]
fn the_root_is_referred_to_as_a_definition() {
    let fields = json!({"next": {"$ref": "#"}, "n": {"type": "integer"}});
    let case = case("llama-cpp", json!({"type": "object", "properties": fields}));
    assert!(!case.schema().to_string().contains(r##""#""##));
    assert!(case.declares(&json!({"next": {"next": {"n": 1}}})));
    assert!(!case.declares(&json!({"next": {"next": {"n": "1"}}})));
}

#[test]
fn a_map_stays_one_unless_it_stands_beside_fields() {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    assert_eq!(*field(map.clone()).field("x"), map);

    let mut mixed = object(json!({"id": {"type": "string"}}));
    mixed["additionalProperties"] = json!({"type": "integer"});
    let case = field(mixed);
    let sent = json!({"x": {"id": "a", "other_fields": {"i": 1}}});
    assert!(case.declares(&sent));
    assert_eq!(case.decode(sent), Ok(json!({"x": {"id": "a", "i": 1}})));
}

#[test]
fn strict_mode_also_holds_the_keys_of_a_map() {
    let map = json!({"type": "object", "propertyNames": {"pattern": r"^\d+$"}});
    assert_eq!(field(map.clone()).found(FindingKind::Loosened), ["x"]);

    let strict = case("llama-cpp:strict", object(json!({"x": map})));
    assert!(strict.found(FindingKind::Loosened).is_empty());
    assert!(!strict.declares(&json!({"x": [{"key": "a", "value": 1}]})));
    let sent = json!({"x": [{"key": "7", "value": [1]}]});
    assert_eq!(strict.decode(sent), Ok(json!({"x": {"7": [1]}})));
}

#[test]
fn alternatives_that_would_look_alike_are_loosened_and_not_narrowed() {
    let tuple = json!({"type": "array", "prefixItems": [{"type": "integer"}], "items": false});
    let map_of = |values| json!({"type": "object", "additionalProperties": values});
    let any_object = json!({"type": "object"});
    for (branches, value) in [
        (json!([tuple, any_object]), json!({"item1": 1})),
        (
            json!([map_of(&tuple), map_of(&any_object)]),
            json!({"a": {"item1": 1}}),
        ),
    ] {
        for target in ["llama-cpp", "llama-cpp:strict"] {
            let case = case(target, object(json!({"x": {"anyOf": branches}})));
            assert!(case.found(FindingKind::Narrowed).is_empty());
            assert_eq!(case.found(FindingKind::Loosened).len(), 1);
            assert_eq!(case.decode(json!({"x": value})), Ok(json!({"x": value})));
        }
    }
}

#[test]
fn an_object_too_wide_for_a_grammar_is_still_shown() {
    let fields: Map<_, _> = (0..1000)
        .map(|index| (format!("p{index}"), json!({"type": "integer"})))
        .collect();
    let case = field(json!({"type": "object", "properties": fields}));
    assert_eq!(case.field("x")["anyOf"], json!([{"type": "object"}]));
    assert_eq!(case.field("x")["properties"], Value::from(fields));
    assert_eq!(case.found(FindingKind::Loosened), ["x"]);
}

#[test]
fn names_that_would_be_one_rule_are_told_apart() {
    let names = [
        "a-b",
        "a_b",
        "call",
        "call_tool",
        "table",
        "table_schema",
        "view_schema",
    ];
    let tools = ToolSet::from_tools(names.map(|name| echo(name, object(json!({}))))).unwrap();
    let bound = LlamaCpp::new().bind(&tools).unwrap();
    let is_renamed = |name: &&str| bound.declaration(name).unwrap()["function"]["name"] != *name;
    let renamed: Vec<&str> = names.into_iter().filter(is_renamed).collect();
    assert_eq!(renamed, ["a_b", "call", "table_schema"]);

    let inner = object(json!({"c-d": {}, "c_d": {}}));
    let case = case(
        "llama-cpp",
        object(json!({"a-b": inner, "a_b": {}, "a b!": {}})),
    );
    let is_sent = |name: &str| !case.field(name).is_null();
    assert_eq!(["a-b", "a_b", "a b!"].map(is_sent), [true, false, true]);
    assert_eq!(case.field("a-b")["required"], json!(["c-d", "c_d"]));
}
