use serde_json::{Value, json};
use standard_tool::RawSchema;

#[track_caller]
fn says(schema: &Value, value: Value, expected: &str) {
    let error = RawSchema::new(schema.clone())
        .unwrap()
        .check(&value)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("input validation failed: {expected}")
    );
}

fn derived<T: schemars::JsonSchema>() -> Value {
    schemars::schema_for!(T).to_value()
}

#[derive(schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(dead_code)]
enum Shape {
    Circle {
        radius: u8,
    },
    Rect {
        width: u8,
        inner: Option<Box<Shape>>,
    },
}

#[derive(schemars::JsonSchema)]
#[allow(dead_code)]
enum Command {
    /// Goes.
    Play,
    /// Stops.
    Pause,
    Seek(u8),
    Volume {
        level: u8,
    },
}

#[test]
fn a_tagged_enum_names_its_tags_or_the_inner_field() {
    let schema = derived::<Option<Shape>>();
    says(
        &schema,
        json!({"kind": "circl"}),
        r#"kind: must be one of "circle", "rect", got "circl" (did you mean "circle"?)"#,
    );
    says(
        &schema,
        json!({"radius": 1}),
        r#"kind: is required, and must be one of "circle", "rect""#,
    );
    says(
        &schema,
        json!({"kind": "rect", "radius": 1}),
        "width: is required",
    );
    says(
        &schema,
        json!({"kind": "rect", "width": 1, "inner": {"kind": "circle", "radius": 300}}),
        "inner.radius: must be at most 255, got 300",
    );
    says(&schema, json!(3), "must be an object or null, got 3");
}

#[test]
fn an_externally_tagged_enum_names_its_variants() {
    let schema = derived::<Command>();
    says(
        &schema,
        json!("pause"),
        r#"must be one of "Play", "Pause" or an object, got "pause" (did you mean "Pause"?)"#,
    );
    says(
        &schema,
        json!({"Volume": {"level": -1}}),
        "Volume.level: must be at least 0, got -1",
    );
    says(
        &schema,
        json!({"Seak": 1}),
        "must have `Seek`, or `Volume` (is `Seak` a misspelling of `Seek`?)",
    );
}

#[test]
fn a_choice_of_required_fields_names_them() {
    let schema = json!({"oneOf": [{"required": ["day"]}, {"required": ["epoch"]}]});
    says(&schema, json!({}), "must have `day`, or `epoch`");
    says(
        &schema,
        json!({"day": 1, "epoch": 2}),
        "fits several forms, and must fit exactly one: `day`, or `epoch`",
    );
}

#[test]
fn an_open_object_points_at_the_likely_misspelling() {
    let schema = json!({"properties": {"userId": {}}, "required": ["userId"]});
    says(
        &schema,
        json!({"user_id": 1}),
        "userId: is required (is `user_id` a misspelling of it?)",
    );
}

#[test]
fn an_object_without_fields_names_each_stray() {
    let schema = json!({"properties": {"o": {"additionalProperties": false}}});
    says(
        &schema,
        json!({"o": {"a": {"x": 1}, "b": 2}}),
        "o.a: unknown field; o.b: unknown field",
    );
}

#[test]
fn odd_keys_keep_their_path() {
    let schema = json!({"additionalProperties": {"properties": {"a/b~ é": {"type": "null"}}}, "propertyNames": {"maxLength": 1}});
    let error = RawSchema::new(schema.clone())
        .unwrap()
        .check(&json!({"0": {"a/b~ é": 1}}))
        .unwrap_err();
    assert_eq!(
        json!(error.issues()),
        json!([{"message": "must be null, got 1", "path": ["0", "a/b~ é"]}])
    );
    says(
        &schema,
        json!({"": {"a/b~ é": 1}}),
        ".a/b~ é: must be null, got 1",
    );
    says(
        &schema,
        json!({"ab": {}}),
        "ab: the key must have at most 1 character, got 2",
    );
}

#[test]
fn long_values_and_lists_are_cut() {
    let schema = json!({"items": {"enum": (0..500).collect::<Vec<_>>()}});
    let error = RawSchema::new(schema)
        .unwrap()
        .check(&json!(vec!["x".repeat(10_000); 50]))
        .unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("24 and 475 more, got \"xxx") && message.ends_with("; and 30 more"),
        "{message}"
    );
    assert!(message.len() < 5000);
    assert_eq!(error.issues().len(), 50);
}

#[test]
fn a_secret_is_not_repeated() {
    says(
        &json!({"pattern": "^sk-", "writeOnly": true}),
        json!("hunter2"),
        "must match the pattern ^sk-",
    );
    says(
        &json!({"pattern": "^sk-", "format": "password"}),
        json!("hunter2"),
        "must match the pattern ^sk-",
    );
}

#[test]
fn a_secret_stays_one_wherever_its_mark_stands() {
    let rules = [
        json!({"pattern": "^sk-"}),
        json!({"type": "integer"}),
        json!({"enum": ["hunter3"]}),
        json!({"maxLength": 3}),
        json!({"anyOf": [{"const": "hunter3"}, {"type": "integer"}]}),
    ];
    let value = json!({"login": {"key": "hunter2"}});
    for (rule, mark) in rules.iter().flat_map(|rule| {
        [json!({"writeOnly": true}), json!({"format": "password"})].map(|mark| (rule, mark))
    }) {
        let has = |key: &Value| json!({"properties": {"key": key}});
        let mut marked_parent = has(rule);
        marked_parent
            .as_object_mut()
            .unwrap()
            .extend(mark.as_object().unwrap().clone());
        let mut marked_reference = mark.clone();
        marked_reference["$ref"] = "#/definitions/Rule".into();
        for login in [
            has(&json!({"allOf": [mark, rule]})),
            has(&json!({"allOf": [{"$ref": "#/definitions/Mark"}, rule]})),
            has(&marked_reference),
            json!({"allOf": [has(&mark), has(rule)]}),
            json!({"allOf": [{"additionalProperties": mark}, has(rule)]}),
            json!({"allOf": [{"patternProperties": {"^k": mark}}, has(rule)]}),
            json!({"allOf": [{"anyOf": [has(&mark), {}]}, has(rule)]}),
            json!({"allOf": [{"if": true, "then": has(&mark)}, has(rule)]}),
            marked_parent,
        ] {
            for draft in [
                "http://json-schema.org/draft-07/schema#",
                "https://json-schema.org/draft/2020-12/schema",
            ] {
                let schema = json!({"$schema": draft, "properties": {"login": login}, "definitions": {"Mark": mark, "Rule": rule}});
                let message = RawSchema::new(schema.clone())
                    .unwrap()
                    .check(&value)
                    .unwrap_err()
                    .to_string();
                assert!(message.contains("login.key: must"), "{schema}: {message}");
                assert!(
                    !message.contains("got") && !message.contains("did you mean"),
                    "{schema}: {message}"
                );
            }
        }
    }
}

#[test]
fn only_the_secret_is_held_back() {
    let login = json!({"type": "object", "properties": {"key": {"writeOnly": true}, "user": {"type": "string"}}});
    let schema = json!({"properties": {"login": login}});
    says(
        &schema,
        json!({"login": {"user": 5}}),
        "login.user: must be a string, got 5",
    );
    says(
        &schema,
        json!({"login": r#"{"key": "hunter2"}"#}),
        "login: must be an object",
    );
}

#[test]
fn serde_does_not_quote_a_secret_either() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[serde(try_from = "String")]
    struct Key;

    impl TryFrom<String> for Key {
        type Error = String;

        fn try_from(text: String) -> Result<Self, String> {
            Err(format!("{text} is no key"))
        }
    }

    /// Logs in.
    #[standard_tool::tool]
    fn log_in(
        #[schemars(extend("writeOnly" = true))] key: Option<Key>,
        label: Option<Key>,
    ) -> bool {
        key.or(label).is_some()
    }

    assert_eq!(
        crate::issues(&log_in_tool(), r#"{"key": "hunter2"}"#),
        ["key: is not valid"]
    );
    assert_eq!(
        crate::issues(&log_in_tool(), r#"{"label": "a"}"#),
        ["label: a is no key"]
    );
}
