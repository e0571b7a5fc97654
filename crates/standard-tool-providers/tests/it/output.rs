//! Structured output.

use std::{collections::BTreeMap, task::Poll};

use futures_executor::block_on;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, ConversionError, Error, Json, RawSchema, StandardJsonSchema, StandardSchema, Target,
};
use standard_tool_providers::{FindingKind, OutputErrorKind, StructuredOutput};

use crate::{fitting::Doubling, provider, response, saying, stopped, targets};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Invoice {
    lines: BTreeMap<String, u32>,
    due: (u8, String),
    note: Option<String>,
}

fn applied<T>(output: &StructuredOutput<T>, mut request: Value) -> Value {
    output.apply(&mut request);
    request
}

/// The schema in a request, wherever its API has it.
pub(crate) fn schema_in<T>(output: &StructuredOutput<T>) -> Value {
    let request = applied(output, json!({}));
    let places = [
        "/text/format/schema",
        "/response_format/json_schema/schema",
        "/output_config/format/schema",
        "/generationConfig/responseJsonSchema",
        "/generationConfig/responseSchema",
        "/response_format/schema",
        "/outputConfig/textFormat/structure/jsonSchema/schema",
        "/format",
    ];
    match places.iter().find_map(|at| request.pointer(at)).unwrap() {
        Value::String(text) => text.parse().unwrap(),
        schema => schema.clone(),
    }
}

fn name_of(target: &str) -> &str {
    target.trim_end_matches(":strict")
}

#[test]
#[cfg_attr(
    not(feature = "preserve-order"),
    ignore = "the snapshot holds the written order"
)]
fn each_request_in_each_spelling() {
    let mut text = String::new();
    for target in targets() {
        let output = provider(&target).output::<Vec<bool>>().unwrap();
        text += &format!("{target}\n  {}\n", applied(&output, json!({})));
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_map_and_a_tuple_come_back_from_every_api() {
    let invoice = Invoice {
        lines: BTreeMap::from([("tea".to_owned(), 2)]),
        due: (1, "May".to_owned()),
        note: None,
    };
    for target in targets() {
        let output = provider(&target).output::<Invoice>().unwrap();
        let fields = &schema_in(&output)["properties"];
        let mut sent = json!({"lines": {"tea": 2.0}, "due": [1, "May"], "note": null});
        if fields["lines"].get("items").is_some() {
            sent["lines"] = json!([{"key": "tea", "value": 2}]);
        } else {
            let has_no_maps = target.ends_with(":strict")
                && !["llama-cpp:strict", "vllm:strict"].contains(&target.as_str());
            assert!(!has_no_maps && target != "anthropic");
        }
        if fields["due"].get("properties").is_some() {
            sent["due"] = json!({"item1": 1, "item2": "May"});
        }
        let reply = saying(name_of(&target), &sent.to_string());
        assert_eq!(output.parse(&reply).unwrap(), invoice, "{target}");
    }
}

#[test]
fn apply_keeps_what_is_beside_the_format() {
    let apply = |name, request| applied(&provider(name).output::<bool>().unwrap(), request);
    let claude = apply(
        "anthropic",
        json!({"model": "m", "output_config": {"effort": "low"}}),
    );
    assert!(claude["model"] == "m" && claude["output_config"]["effort"] == "low");
    let openai = apply(
        "openai-responses",
        json!({"text": {"verbosity": "low", "format": {"old": 1}}}),
    );
    assert!(openai["text"]["verbosity"] == "low" && openai["text"]["format"]["old"].is_null());
    assert!(apply("bedrock", json!({"outputConfig": 1}))["outputConfig"].is_object());

    let gemini = apply(
        "gemini",
        json!({"generation_config": {"seed": 1, "response_schema": {}}}),
    );
    assert_eq!(gemini.as_object().unwrap().len(), 1);
    let mut keys: Vec<_> = gemini["generation_config"]
        .as_object()
        .unwrap()
        .keys()
        .collect();
    keys.sort();
    assert_eq!(keys, ["responseJsonSchema", "responseMimeType", "seed"]);
}

#[test]
fn parse_tells_why_there_is_no_answer() {
    let output = provider("anthropic").output::<Vec<u8>>().unwrap();
    let good = saying("anthropic", r#"{"result": [1]}"#);
    assert_eq!(output.parse(&good).unwrap(), [1]);
    let ending = |reason| stopped("anthropic", good.clone(), reason);
    let says = |text| saying("anthropic", text);
    let calls = response("anthropic", &[("t", json!({}))]);
    for (reply, kind) in [
        (ending("refusal"), OutputErrorKind::Refused),
        (ending("max_tokens"), OutputErrorKind::Cut),
        (ending("pause_turn"), OutputErrorKind::Unfinished),
        (calls, OutputErrorKind::Unfinished),
        (
            ending("schema_enforcement_failed"),
            OutputErrorKind::Response,
        ),
        (json!({"error": "busy"}), OutputErrorKind::Response),
        (says("Sure!"), OutputErrorKind::Invalid),
        (says(r#"{"result": [1"#), OutputErrorKind::Invalid),
    ] {
        assert_eq!(output.parse(&reply).unwrap_err().kind(), kind, "{reply}");
    }
    let invalid = output.parse(&says(r#"{"result": [256]}"#)).unwrap_err();
    assert_eq!(invalid.issues().len(), 1);
    assert_eq!(
        invalid.to_string(),
        "the answer is not valid: result.0: must be at most 255, got 256"
    );
}

#[test]
fn silence_is_not_an_answer_with_every_field_absent() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let output = provider("gemini").output_schema(RawSchema::new(schema).unwrap());
    let parse = |text| output.as_ref().unwrap().parse(&saying("gemini", text));
    assert!(parse("").is_err() && parse("null").is_err());
    assert_eq!(parse("```json\n{}\n```").unwrap(), json!({}));
}

#[test]
fn thoughts_and_commentary_are_not_the_answer() {
    let answer = r#"{"result": true}"#;
    let mut gemini = saying("gemini", answer);
    let parts = gemini.pointer_mut("/candidates/0/content/parts").unwrap();
    *parts = json!([{"text": "Hm.", "thought": true}, {"text": "{\"result\":"}, {"text": "true}"}]);
    let message = |phase, text| {
        let content = json!([{"type": "output_text", "text": text}]);
        json!({"type": "message", "phase": phase, "content": content})
    };
    let openai = json!({"output": [message("final_answer", answer), message("commentary", "So.")]});
    let claude = json!({"role": "assistant", "content": [
        {"type": "text", "text": "I will search."},
        {"type": "web_search_tool_result"},
        {"type": "text", "text": answer},
    ]});
    for (name, reply) in [
        ("gemini", gemini),
        ("openai-responses", openai),
        ("anthropic", claude),
    ] {
        assert!(
            provider(name)
                .output::<bool>()
                .unwrap()
                .parse(&reply)
                .unwrap()
        );
    }
}

#[test]
fn a_free_form_answer_stays_free_in_strict_mode() {
    let output = provider("openai-chat:strict").output::<Value>().unwrap();
    let sent = json!({"result": r#"{"any": [1]}"#});
    assert!(RawSchema::new(schema_in(&output)).unwrap().is_valid(&sent));
    let answer = output.parse(&saying("openai-chat", &sent.to_string()));
    assert_eq!(answer.unwrap(), json!({"any": [1]}));
}

#[test]
fn a_schema_past_claudes_limits_is_asked_for_as_text_and_still_enforced() {
    let field = |number| (format!("f{number}"), json!({"type": "integer"}));
    let schema = json!({"type": "object", "properties": (0..30).map(field).collect::<Value>()});
    for name in ["anthropic", "bedrock"] {
        let output = provider(name).output_schema(RawSchema::new(schema.clone()).unwrap());
        let output = output.unwrap();
        assert_eq!(output.report()[0].kind(), FindingKind::NotStrict);
        let declared = schema_in(&output);
        assert_eq!(declared["required"], json!(["json"]));
        assert!(declared.to_string().contains("f29"));
        let parse = |text| output.parse(&saying(name, &json!({"json": text}).to_string()));
        assert_eq!(parse(r#"{"f29": 1}"#).unwrap(), json!({"f29": 1}));
        assert!(parse(r#"{"f29": "x"}"#).is_err());
    }
}

#[test]
fn a_schema_of_ones_own_has_the_last_word_and_may_wait() {
    struct Waiting;
    impl StandardSchema for Waiting {
        fn vendor(&self) -> &str {
            "test"
        }
        fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
            let mut polls = 0;
            let pause = std::future::poll_fn(move |task| {
                task.waker().wake_by_ref();
                polls += 1;
                if polls > 1 {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            });
            Box::pin(async {
                pause.await;
                Doubling.validate(value).await
            })
        }
    }
    impl StandardJsonSchema for Waiting {
        fn input(&self, target: &Target) -> Result<Value, ConversionError> {
            Doubling.input(target)
        }
        fn output(&self, target: &Target) -> Result<Value, ConversionError> {
            Doubling.output(target)
        }
    }
    let reply = saying("ollama", r#"{"result": 4}"#);
    let at_once = provider("ollama").output_schema(Doubling).unwrap();
    assert_eq!(at_once.parse(&reply).unwrap(), 8);
    let waiting = provider("ollama").output_schema(Waiting).unwrap();
    let too_soon = waiting.parse(&reply).unwrap_err();
    assert_eq!(too_soon.kind(), OutputErrorKind::Unchecked);
    assert_eq!(block_on(waiting.parse_async(&reply)).unwrap(), 8);
}

#[test]
fn a_cycle_in_geminis_output_passes_through_an_optional_property() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Tree {
        name: String,
        children: Vec<Tree>,
    }
    let output = provider("gemini").output::<Tree>().unwrap();
    let declared = schema_in(&output);
    assert_eq!(declared["properties"]["children"]["items"]["$ref"], "#");
    assert_eq!(declared["required"], json!(["name"]));
    let parse = |text| output.parse(&saying("gemini", text));
    assert!(parse(r#"{"name": "a", "children": []}"#).is_ok());
    assert!(parse(r#"{"name": "a"}"#).is_err());
}

#[test]
fn a_rust_types_refusal_names_the_place_that_the_model_wrote() {
    let output = provider("anthropic").output::<BTreeMap<String, url::Url>>();
    let sent = json!({"result": [{"key": "a", "value": "no URL"}]}).to_string();
    let error = output.unwrap().parse(&saying("anthropic", &sent));
    let error = error.unwrap_err().to_string();
    assert!(error.contains(": result.0.value: "), "{error}");
}
