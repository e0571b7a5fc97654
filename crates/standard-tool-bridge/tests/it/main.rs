//! The bridge as a host uses it. The TypeScript and Python suites go through all of it.

use serde_json::{Value, json};
use standard_tool_bridge::{Bound, Fitted, Schema, StructuredOutput};

/// The name that the model sees for `poll.tally`.
const NAME: &str = "poll_tally_d5a3c5";
const STRICT: &str = r#"{"strict": true}"#;
const REFUSAL: &str =
    r#"{"kind": "invalid_input", "issues": [{"message": "is odd", "path": ["votes", "a"]}]}"#;

fn schema() -> Value {
    let votes =
        json!({"type": "object", "additionalProperties": {"type": "integer", "maximum": 5}});
    json!({"type": "object", "properties": {"votes": votes}, "required": ["votes"]})
}

fn tools() -> String {
    json!([{"name": "poll.tally", "description": "Adds up.", "inputSchema": schema()}]).to_string()
}

fn sent(count: u32) -> String {
    json!({"votes": [{"key": "a", "value": count}]}).to_string()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

#[test]
fn a_refusal_by_the_host_has_the_paths_that_the_model_wrote() {
    let bound = Bound::new("anthropic", STRICT, &tools()).unwrap();
    let call = bound.call(Some("1"), NAME, &sent(3));
    assert_eq!(
        parsed(&call.arguments().unwrap()),
        json!({"votes": {"a": 3}})
    );
    let results = parsed(&bound.results([call.fail(REFUSAL)]));
    let expected = "input validation failed: votes.0.value: is odd";
    assert_eq!(results[0]["content"][0]["content"], expected);
}

#[test]
fn the_host_may_overrule_the_json_schema_and_nothing_else() {
    let bound = Bound::new("anthropic", STRICT, &tools()).unwrap();
    let call = bound.call(Some("1"), NAME, &sent(9));
    let error = json!(call.arguments().unwrap_err());
    assert_eq!(error["issues"][0]["path"], json!(["votes", 0, "value"]));
    assert_eq!(
        parsed(&call.disputed().unwrap()),
        json!({"votes": {"a": 9}})
    );

    let huge = json!({"votes": [{"key": "k".repeat(17 << 20), "value": 1}]}).to_string();
    for arguments in ["{", &huge, r#"{"votes": [], "Votes": 1}"#] {
        let call = bound.call(Some("1"), NAME, arguments);
        let error = json!(call.arguments().unwrap_err());
        assert_eq!(error["kind"], "invalid_input");
        assert_eq!(call.disputed(), None);
        assert_eq!(
            call.reject().failure().unwrap().to_string(),
            error["message"]
        );
    }
}

#[test]
fn media_that_cannot_be_read_says_that_the_call_ran() {
    let bound = Bound::new("anthropic", "{}", &tools()).unwrap();
    let extras = r#"{"media": [{"type": "image", "data": "?", "mimeType": "image/png"}]}"#;
    let outcome = bound.call(None, NAME, "{}").succeed("null", extras);
    assert!(
        outcome
            .failure()
            .unwrap()
            .to_string()
            .contains("the call ran")
    );
}

#[test]
fn a_fitted_tool_knows_its_own_name_and_decodes() {
    let fitted = Fitted::new("openai-responses", STRICT, &tools()).unwrap();
    let expected = json!([{
        "name": NAME, "ownName": "poll.tally", "description": "Adds up.",
        "meta": {"strict": true},
    }]);
    assert_eq!(parsed(&fitted.definitions()), expected);
    let schema = parsed(&fitted.input_schema(NAME, "draft-07").unwrap());
    assert_eq!(schema["properties"]["votes"]["type"], "array");
    let call = fitted.call(NAME, &sent(3)).unwrap();
    assert_eq!(
        parsed(&call.arguments().unwrap()),
        json!({"votes": {"a": 3}})
    );
}

#[test]
fn an_answer_is_decoded_disputed_and_explained() {
    let output = StructuredOutput::new("anthropic", "{}", &schema().to_string()).unwrap();
    let reply = |count| {
        json!({"role": "assistant", "content": [{"type": "text", "text": sent(count)}]}).to_string()
    };
    let failure = output.explain(&reply(3), REFUSAL);
    assert_eq!(
        failure.to_string(),
        "the answer is not valid: votes.0.value: is odd"
    );
    assert_eq!(
        parsed(&output.parse(&reply(3)).unwrap()),
        json!({"value": {"votes": {"a": 3}}})
    );
    let disputed = parsed(&output.parse(&reply(9)).unwrap());
    assert_eq!(disputed["error"]["kind"], "invalid");
    assert_eq!(disputed["disputed"], json!({"votes": {"a": 9}}));
}

#[test]
fn a_raw_schema_validates() {
    let schema = Schema::new(&schema().to_string()).unwrap();
    assert!(schema.check(r#"{"votes": {"a": 5}}"#).is_ok());
    let refusal = parsed(
        &schema
            .check(r#"{"votes": {"a": 6}}"#)
            .unwrap_err()
            .to_json(),
    );
    assert_eq!(refusal["issues"][0]["path"], json!(["votes", "a"]));
}
