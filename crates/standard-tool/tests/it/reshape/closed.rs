use serde_json::{Map, Value, json};
use standard_tool::{RawSchema, StandardTool, Target, Tool, tool};

use super::{call, declared, echo, issues};

/// An object that declares these fields.
fn with(names: &[&str]) -> Value {
    let fields: Map<_, _> = names
        .iter()
        .map(|name| ((*name).into(), json!({})))
        .collect();
    json!({"type": "object", "properties": fields})
}

fn tagged(tag: &str, field: &str) -> Value {
    json!({"properties": {"kind": {"const": tag}, field: {}}, "required": ["kind"]})
}

struct Closed(Tool, RawSchema);

fn closed(schema: Value) -> Closed {
    let tool = echo(schema).closed();
    let told = RawSchema::new(declared(&tool)).unwrap();
    Closed(tool, told)
}

impl Closed {
    #[track_caller]
    fn takes(&self, input: Value) -> &Self {
        assert_eq!(call(&self.0, input.clone()).unwrap(), input);
        assert!(self.1.is_valid(&input), "{:?}", self.1);
        self
    }

    /// On the call, whatever the schema says.
    #[track_caller]
    fn stops(&self, input: Value) -> &Self {
        let issues = issues(&self.0, input);
        assert!(issues[0].contains("unknown field"), "{issues:?}");
        self
    }

    /// In the schema too.
    #[track_caller]
    fn refuses(&self, input: Value) -> &Self {
        assert!(!self.1.is_valid(&input), "{:?}", self.1);
        self.stops(input)
    }
}

#[test]
fn a_stray_field_is_named_beside_every_other_fault() {
    let schema = json!({"properties": {
        "dryRun": {"type": "boolean"},
        "rows": {"items": with(&["userId"])},
    }});
    assert_eq!(
        issues(
            &echo(schema).closed(),
            json!({"dry_run": true, "dryRun": 1, "rows": [{}, {"user_id": 1, "zzz": 2}]})
        ),
        [
            "dryRun: must be a boolean, got 1",
            "dry_run: unknown field, did you mean `dryRun`?",
            "rows.1.user_id: unknown field, did you mean `userId`?",
            "rows.1.zzz: unknown field, the fields are `userId`",
        ]
    );
}

#[test]
fn an_object_that_welcomes_other_keys_stays_open() {
    for inner in [
        json!({"type": "object"}),
        json!({"type": "object", "properties": {}}),
        json!({"properties": {"a": {}}, "additionalProperties": true}),
        json!({"properties": {"a": {}}, "patternProperties": {"^z": {}}}),
        json!({"allOf": [with(&["a"]), {"additionalProperties": {"type": "integer"}}]}),
        json!({"anyOf": [with(&["a"]), {"type": "object"}]}),
        json!({"type": "object", "if": {"required": ["a"]}, "then": with(&["a", "b"])}),
        json!({"properties": {"a": {}}, "enum": [{"z": 1}]}),
    ] {
        closed(json!({"properties": {"inner": inner}}))
            .takes(json!({"inner": {"z": 1}}))
            .refuses(json!({"z": 1}));
    }
    closed(json!({"type": "object"})).takes(json!({"z": 1}));
}

#[test]
fn a_tool_that_lists_no_parameters_takes_none() {
    closed(with(&[])).takes(json!({})).refuses(json!({"z": 1}));
    let pinned = echo(with(&["p"])).pin("p", 1).unwrap().closed();
    assert_eq!(issues(&pinned, json!({"z": 2})), ["z: unknown field"]);
    assert_eq!(
        super::call(&pinned, json!({"p": 2})).unwrap(),
        json!({"p": 1})
    );
}

#[test]
fn maps_tuples_and_optional_values_are_closed_within() {
    closed(json!({"properties": {
        "map": {"additionalProperties": with(&["a"])},
        "pair": {"prefixItems": [with(&["a"])], "items": with(&["b"])},
        "maybe": {"anyOf": [with(&["a"]), {"type": "null"}]},
        "again": {"$ref": "#"},
    }}))
    .takes(json!({"map": {"any": {"a": 1}}, "pair": [{"a": 1}, {"b": 1}], "maybe": null}))
    .refuses(json!({"map": {"any": {"z": 1}}}))
    .refuses(json!({"pair": [{"b": 1}]}))
    .refuses(json!({"again": {"again": {"maybe": {"z": 1}}}}));
}

#[test]
fn the_members_of_an_all_of_declare_together() {
    let inner = |name| json!({"properties": {"inner": with(&[name])}});
    closed(json!({"allOf": [with(&["a"]), inner("x"), inner("y")], "required": ["id"]}))
        .takes(json!({"id": 1, "a": 1, "inner": {"x": 1, "y": 1}}))
        .refuses(json!({"id": 1, "z": 1}))
        .refuses(json!({"id": 1, "inner": {"z": 1}}));
}

#[test]
fn a_definition_is_closed_by_each_use() {
    let base = json!({"$ref": "#/$defs/Base"});
    closed(json!({
        "properties": {"plain": base, "wider": {"allOf": [base, with(&["b"])]}},
        "$defs": {"Base": with(&["a"])},
    }))
    .takes(json!({"plain": {"a": 1}, "wider": {"a": 1, "b": 1}}))
    .refuses(json!({"wider": {"z": 1}}))
    .stops(json!({"plain": {"b": 1}}));
}

#[test]
fn a_tag_says_whose_fields_count_and_other_branches_pool_theirs() {
    closed(json!({"properties": {"id": {}}, "oneOf": [tagged("cat", "a"), tagged("dog", "b")]}))
        .takes(json!({"id": 1, "kind": "cat", "a": 1}))
        .refuses(json!({"kind": "cat", "b": 1}));
    closed(json!({"anyOf": [with(&["a"]), with(&["b"])]}))
        .takes(json!({"a": 1, "b": 1}))
        .stops(json!({"a": 1, "z": 1}));
    closed(json!({"properties": {"a": {}, "b": {}}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}))
        .refuses(json!({"a": 1, "z": 1}));
}

#[test]
fn a_condition_declares_too_and_is_never_closed() {
    let tool = closed(json!({
        "properties": {"a": {}},
        "if": {"properties": {"a": {"const": 1}}},
        "then": {"required": ["b"]},
        "dependentSchemas": {"a": with(&["c"])},
    }));
    tool.takes(json!({"a": 1, "b": 1, "c": 1}))
        .stops(json!({"a": 2, "z": 1}));
    assert!(!tool.1.is_valid(&json!({"a": 1, "c": 1})));
}

#[test]
fn a_closed_schema_is_written_for_each_dialect() {
    let tool = echo(json!({"allOf": [with(&["a"]), with(&["b"])]})).closed();
    let schema = tool.definition().input_schema().unwrap();
    for target in [Target::DRAFT_07, Target::OPENAPI_3_0] {
        assert_eq!(
            schema.input(&target).unwrap()["additionalProperties"],
            false
        );
    }
}

#[test]
fn a_long_number_reaches_the_handler_whole() {
    /// Spells a number.
    #[tool]
    fn spell(n: u128) -> String {
        n.to_string()
    }
    let sent = standard_tool::Json::from_text(r#"{"n": 100000000000000000000001}"#);
    let tool = spell_tool().closed();
    let output = futures_executor::block_on(tool.execute(sent, Default::default()));
    assert_eq!(output.unwrap().into_value(), "100000000000000000000001");
}

/// Each definition doubles the sets of schemas that may apply at one place.
#[test]
fn a_schema_with_too_many_places_is_closed_as_far_as_the_limit() {
    let step = |n: usize| json!({"$ref": format!("#/$defs/S{n}")});
    let mut definitions = Map::new();
    let first = json!({"a": {"anyOf": [step(0), step(1)]}, "b": step(0)});
    definitions.insert("S0".into(), json!({"properties": first}));
    for n in 1..40 {
        let next = json!({"properties": {"a": {"allOf": [step(n + 1)]}, "b": step(n + 1)}});
        definitions.insert(format!("S{n}"), next);
    }
    definitions.insert("S40".into(), with(&["a"]));
    let tool = echo(json!({"$ref": "#/$defs/S0", "$defs": definitions})).closed();
    assert!(call(&tool, json!({"a": {"b": {}}})).is_ok());
    assert!(call(&tool, json!({"a": {"z": 1}})).is_err());
}
