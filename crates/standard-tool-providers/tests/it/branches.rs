//! A decoded value belongs to the branch that the model chose, or the report says `narrowed`.

use serde_json::{Value, json};
use standard_tool_providers::FindingKind::Narrowed;

use crate::{case, object};

const STRICT: [&str; 3] = [
    "openai-responses:strict",
    "anthropic:strict",
    "bedrock:strict",
];

/// As pydantic writes a `Literal` field with a default.
fn tagged(tag: &str) -> Value {
    json!({"type": "object", "properties": {"kind": {"const": tag, "default": tag, "type": "string"}}})
}

fn with_definitions(field: Value) -> Value {
    let mut schema = object(json!({"v": field}));
    schema["$defs"] = json!({"Delete": tagged("delete"), "Archive": tagged("archive")});
    schema
}

#[test]
fn a_tag_with_a_default_is_always_sent() {
    type Around = fn(Value) -> Value;
    let same: Around = |inner| inner;
    let ways: [(Around, Around); 5] = [
        (same, same),
        (
            |branch| json!({"allOf": [{"type": "object"}, branch]}),
            same,
        ),
        (
            |branch| object(json!({"meta": branch})),
            |value| json!({"meta": value}),
        ),
        (
            |branch| json!({"type": "array", "items": branch}),
            |value| json!([value]),
        ),
        (
            |branch| json!({"anyOf": [branch, {"type": "integer"}]}),
            same,
        ),
    ];
    let written_out = [tagged("delete"), tagged("archive")];
    let referred_to = ["Delete", "Archive"].map(|name| json!({"$ref": format!("#/$defs/{name}")}));
    for (around_branch, around_value) in ways {
        for branches in [written_out.clone(), referred_to.clone()] {
            for (target, union) in STRICT.into_iter().zip(["anyOf", "oneOf", "anyOf"]) {
                let case = case(
                    target,
                    with_definitions(json!({union: branches.clone().map(around_branch)})),
                );
                let sent = |inner: Value| json!({"v": around_value(inner)});
                let archive = sent(json!({"kind": "archive"}));
                assert!(case.declares(&archive), "{}", case.schema());
                assert_eq!(case.decode(archive.clone()), Ok(archive));
                for untagged in [json!({"kind": null}), json!({})] {
                    assert!(!case.declares(&sent(untagged)), "{}", case.schema());
                }
                assert_eq!(case.found(Narrowed), ["v"]);
            }
        }
    }
}

#[test]
fn a_definition_that_is_met_before_its_union_has_its_tag_too() {
    let [delete, archive] =
        ["Delete", "Archive"].map(|name| json!({"$ref": format!("#/$defs/{name}")}));
    let schema = with_definitions(object(
        json!({"a": archive, "b": {"anyOf": [delete, archive]}}),
    ));
    let case = case("openai-chat:strict", schema);
    assert_eq!(
        case.schema()["$defs"]["Archive"]["properties"]["kind"]["type"],
        "string"
    );
    assert_eq!(case.found(Narrowed), ["v.b"]);
}

#[test]
fn a_null_tag_is_not_repaired_into_another_branch() {
    let union = object(json!({"v": {"anyOf": [tagged("delete"), tagged("archive")]}}));
    for target in crate::targets() {
        let refusal = case(&target, union.clone())
            .decode(json!({"v": {"kind": null}}))
            .unwrap_err();
        assert!(
            refusal.contains("v.kind: must be one of"),
            "{target}: {refusal}"
        );
    }
}

#[test]
fn branches_that_only_absent_fields_tell_apart_are_reported() {
    let with = |optional: &str| json!({"type": "object", "properties": {"id": {"type": "integer"}, optional: {"type": "string"}}, "required": ["id"]});
    let schema = object(json!({"v": {"anyOf": [with("reason"), with("folder")]}}));
    assert_eq!(
        case("openai-chat:strict", schema.clone()).found(Narrowed),
        ["v"]
    );
    assert!(
        case("anthropic:strict", schema).found(Narrowed).is_empty(),
        "no null is removed there"
    );
}

#[test]
fn a_listed_field_stays_optional_where_something_else_tells_the_branches_apart() {
    let by = |key: &str, order: &str| {
        let fields =
            json!({key: {"type": "string"}, "order": {"const": order}, "all": {"const": true}});
        json!({"type": "object", "properties": fields, "required": [key]})
    };
    let case = case(
        "openai-chat:strict",
        object(json!({"v": {"anyOf": [by("id", "up"), by("name", "down")]}})),
    );
    let sent = json!({"v": {"name": "a", "order": null, "all": null}});
    assert!(case.declares(&sent) && case.found(Narrowed).is_empty());
    assert_eq!(case.decode(sent), Ok(json!({"v": {"name": "a"}})));
}
