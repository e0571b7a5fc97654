use std::{collections::BTreeMap, error::Error as _};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{Context, ErrorKind, Tool, tool};

use crate::{issues, run};

#[derive(Deserialize, JsonSchema)]
struct Item {
    #[schemars(range(min = 1))]
    qty: u32,
}

/// Panics, so that a refusal proves that it never ran.
#[tool]
fn never(
    #[schemars(range(max = 100))] limit: Option<u8>,
    #[schemars(length(max = 3))] name: Option<String>,
    #[schemars(regex(pattern = "^[A-Z]+$"))] code: Option<String>,
    #[schemars(email)] email: Option<String>,
    items: Option<Vec<Item>>,
    item: Option<Item>,
) {
    let quantities: Vec<_> = items
        .into_iter()
        .flatten()
        .chain(item)
        .map(|item| item.qty)
        .collect();
    panic!("ran with {limit:?} {name:?} {code:?} {email:?} {quantities:?}");
}

/// Gives its numbers back.
#[tool]
fn numbers(a: Option<u32>, b: Option<i32>, c: Option<u64>, d: Option<f32>) -> Value {
    json!([a, b, c, d])
}

#[test]
fn a_broken_range_length_pattern_or_format_is_refused() {
    let tool = never_tool();
    assert_eq!(
        issues(&tool, r#"{"limit": 101}"#),
        ["limit: must be at most 100, got 101"]
    );
    assert_eq!(
        issues(&tool, r#"{"name": "éééé"}"#),
        ["name: must have at most 3 characters, got 4"]
    );
    assert_eq!(
        issues(&tool, r#"{"code": "a"}"#),
        [r#"code: must match the pattern ^[A-Z]+$, got "a""#]
    );
    assert_eq!(
        issues(&tool, r#"{"email": "ada"}"#),
        [r#"email: must be a valid email, got "ada""#]
    );
    assert_eq!(
        run(&tool, r#"{"name": "ééé"}"#).unwrap_err().kind(),
        ErrorKind::Internal,
        "valid input runs"
    );
}

#[test]
fn every_wrong_value_in_a_nested_array_is_reported() {
    let error = run(
        &never_tool(),
        r#"{"items": [{"qty": 0}, {"qty": 1}, {"qty": "2"}]}"#,
    )
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert_eq!(
        error.to_string(),
        r#"input validation failed: items.0.qty: must be at least 1, got 0; items.2.qty: must be an integer, got "2""#
    );
    assert_eq!(json!(error.issues()[0])["path"], json!(["items", 0, "qty"]));
}

#[test]
fn a_misspelt_parameter_is_refused_with_the_nearest_name() {
    assert_eq!(
        issues(&never_tool(), r#"{"limt": 1}"#),
        ["limt: unknown field, did you mean `limit`?"]
    );
    assert!(
        issues(&numbers_tool(), r#"{"zebra": 1}"#)[0]
            .ends_with("the fields are `a`, `b`, `c`, `d`")
    );
}

#[test]
fn a_whole_float_is_an_integer() {
    assert_eq!(
        run(&numbers_tool(), r#"{"a": 5.0, "b": -1e2, "d": 2.0}"#).unwrap(),
        json!([5, -100, null, 2.0])
    );
    assert_eq!(
        issues(&numbers_tool(), r#"{"a": 5.5}"#),
        ["a: must be an integer or null, got 5.5"]
    );
}

#[test]
fn a_number_too_big_for_its_type_is_refused_with_its_path() {
    assert_eq!(
        issues(
            &numbers_tool(),
            r#"{"a": 4294967296, "b": -2147483649, "c": 18446744073709551616, "d": 1e39}"#
        ),
        [
            "a: must be from 0 to 4294967295, got 4294967296",
            "b: must be from -2147483648 to 2147483647, got -2147483649",
            "c: must be from 0 to 18446744073709551615, got 1.8446744073709552e+19",
            "d: must fit a 32-bit float, got 1e+39",
        ]
    );
    assert_eq!(
        run(&numbers_tool(), r#"{"c": 18446744073709551615}"#).unwrap()[2],
        u64::MAX
    );
    assert!(
        issues(&numbers_tool(), r#"{"c": 9007199254740993.0}"#)[0].starts_with("c: "),
        "it may have been rounded"
    );
}

#[test]
fn absent_null_and_blank_arguments_are_an_empty_object() {
    for text in ["", " \r\n", "null", " null ", "{}"] {
        assert_eq!(
            run(&numbers_tool(), text).unwrap(),
            json!([null, null, null, null]),
            "{text:?}"
        );
    }
}

#[test]
fn null_stays_null_for_a_schema_that_names_it() {
    let tool =
        Tool::builder("t", "t").handler(|n: Option<u8>, _: Context| async move { Ok(n.is_none()) });
    assert_eq!(run(&tool, "null").unwrap(), true);
}

#[test]
fn an_array_is_no_struct() {
    assert_eq!(
        issues(&never_tool(), r#"{"item": [1]}"#),
        ["item: must be an object or null, got an array"]
    );
    assert_eq!(
        issues(&numbers_tool(), "[1, 2, 3, 4]"),
        ["must be an object, got an array"]
    );
}

#[test]
fn the_validator_and_the_handler_see_the_same_repeated_key() {
    /// Gives both back.
    #[tool]
    fn echo(#[schemars(range(max = 5))] n: u8, map: BTreeMap<String, u8>) -> Value {
        json!([n, map])
    }
    let sent = r#"{"n": 200, "\u006e": 1, "map": {"k": "no", "k": 2}}"#;
    assert_eq!(run(&echo_tool(), sent).unwrap(), json!([1, {"k": 2}]));
    assert_eq!(
        issues(&echo_tool(), r#"{"n": 1, "n": 200, "map": {}}"#),
        ["n: must be at most 5, got 200"]
    );
}

#[test]
fn a_type_that_keeps_duplicate_keys_gets_only_the_value_that_was_validated() {
    #[derive(JsonSchema)]
    struct Pairs(#[schemars(with = "BTreeMap<String, u8>")] Vec<(String, u64)>);

    impl<'de> Deserialize<'de> for Pairs {
        fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            input.deserialize_map(Self(Vec::new()))
        }
    }

    impl<'de> serde::de::Visitor<'de> for Pairs {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose())
                .collect::<Result<_, _>>()
                .map(Self)
        }
    }

    /// Gives every pair back.
    #[tool]
    fn pairs(map: Pairs) -> Value {
        json!(map.0)
    }
    let sent = r#"{"map": {"k": 9000, "k": 2}}"#;
    assert_eq!(run(&pairs_tool(), sent).unwrap(), json!([["k", 2]]));
    assert_eq!(
        run(&pairs_tool(), r#"{"map": {":": 1}}"#).unwrap(),
        json!([[":", 1]])
    );
}

#[test]
fn text_that_is_not_json_is_invalid_input() {
    assert_eq!(
        issues(&numbers_tool(), r#"{"a": "#),
        ["not valid JSON: EOF while parsing a value at line 1 column 6"]
    );
}

#[test]
fn output_that_breaks_its_schema_is_an_error() {
    #[derive(Serialize, JsonSchema)]
    struct Reading {
        #[schemars(range(max = 100))]
        percent: f64,
        history: Vec<Option<f32>>,
    }
    /// Divides.
    #[tool]
    fn read(a: f64, b: f64, past: f32) -> Reading {
        Reading {
            percent: a / b,
            history: vec![None, Some(1.0 / past)],
        }
    }
    let failure = |text| {
        run(&read_tool(), text)
            .map_err(|error| (error.kind(), error.to_string()))
            .unwrap_err()
    };
    let expected = |issue: &str| {
        (
            ErrorKind::InvalidOutput,
            format!("output validation failed: {issue}; the call ran, and may have taken effect"),
        )
    };
    assert_eq!(
        failure(r#"{"a": 500, "b": 1, "past": 1}"#),
        expected("percent: must be at most 100, got 500.0")
    );
    assert_eq!(
        failure(r#"{"a": 0, "b": 0, "past": 1}"#),
        expected("percent: NaN is not a JSON number")
    );
    assert_eq!(
        failure(r#"{"a": 1, "b": 1, "past": 0}"#),
        expected("history.1: inf is not a JSON number")
    );
}

#[test]
fn a_panic_is_an_internal_error_and_the_next_call_works() {
    /// Fails on request.
    #[tool]
    fn inline(fail: bool) -> bool {
        assert!(!fail, "password is hunter2");
        true
    }
    /// Fails on request.
    #[tool(blocking)]
    fn threaded(fail: bool) -> bool {
        inline(fail)
    }
    for tool in [inline_tool(), threaded_tool()] {
        let error = run(&tool, r#"{"fail": true}"#).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(!error.to_string().contains("hunter2"));
        assert!(error.source().unwrap().to_string().contains("hunter2"));
        assert_eq!(run(&tool, r#"{"fail": false}"#).unwrap(), true);
    }
}

#[test]
fn serde_jsons_private_key_smuggles_nothing_past_the_schema() {
    let schema =
        standard_tool::RawSchema::new(json!({"properties": {"n": {"maximum": 1}}})).unwrap();
    let definition = standard_tool::Definition::new("echo", "").with_input_schema(schema);
    let echo = standard_tool::Tool::from_definition(definition, |input, _| async {
        Ok(standard_tool::Output::new(input))
    });
    for key in [
        "$serde_json::private::RawValue",
        r"\u0024serde_json::private::RawValue",
    ] {
        let error = run(&echo, &format!(r#"{{"{key}": "{{\"n\": 5}}"}}"#)).unwrap_err();
        assert_eq!(
            error.to_string(),
            "input validation failed: n: must be at most 1, got 5"
        );
    }
    let tree = json!({"$serde_json::private::RawValue": "{\"n\": 5}"});
    assert!(futures_executor::block_on(echo.call(tree, Context::new())).is_err());
    assert_eq!(run(&echo, r#"{"\u006e": 1}"#).unwrap(), json!({"n": 1}));
}
