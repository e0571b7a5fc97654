use serde_json::{Value, json};
use standard_tool::ToolSet;

use super::{call, declared, echo, issues};

fn with_queue(queue: Value) -> Value {
    json!({"properties": {"queue": queue}})
}

#[test]
fn other_values_are_refused_and_no_longer_shown() {
    let tool = echo(json!({
        "allOf": [{"$ref": "#/$defs/Base"}],
        "examples": [{"queue": "theirs"}, {"queue": "spam"}],
        "$defs": {
            "Base": {"properties": {"queue": {"$ref": "#/$defs/Queue"}}, "required": ["queue"]},
            "Queue": {"description": "Which.", "enum": ["spam", "drafts", "theirs"]},
        },
    }));
    let tool = tool.restrict("queue", ["spam", "drafts", "spam"]).unwrap();
    let schema = declared(&tool);
    assert_eq!(
        schema["$defs"]["Base"]["properties"]["queue"],
        json!({"description": "Which.", "type": "string", "enum": ["spam", "drafts"]})
    );
    assert!(!schema.to_string().contains("theirs"));

    assert!(call(&tool, json!({"queue": "spam"})).is_ok());
    // The original's own refusal would list every queue.
    assert_eq!(
        issues(&tool, json!({"queue": "other"})),
        [r#"queue: must be one of "spam", "drafts", got "other""#]
    );
    assert_eq!(
        issues(&tool, json!({"queue": "spam", "QUEUE": "theirs"})),
        ["QUEUE: unknown field, did you mean `queue`?"]
    );
    assert!(call(&tool, json!(["theirs"])).is_err());
}

#[test]
fn leaving_the_field_out_is_no_way_to_another_value() {
    for queue in [json!({}), json!({"default": "all"})] {
        let tool = echo(with_queue(queue)).restrict("queue", ["spam"]).unwrap();
        assert_eq!(declared(&tool)["required"], json!(["queue"]));
        assert!(!declared(&tool).to_string().contains("all"));
        assert_eq!(issues(&tool, json!({})), ["queue: is required"]);
    }
    let tool = echo(with_queue(json!({"default": "spam"})));
    assert!(call(&tool.restrict("queue", ["spam"]).unwrap(), json!({})).is_ok());
}

#[test]
fn restricting_a_tag_drops_the_other_branches() {
    let branch = |tag: &str| json!({"properties": {"op": {"const": tag}}, "required": ["op"]});
    let tool = echo(json!({"oneOf": [branch("get"), branch("list"), branch("delete")]}));
    let tool = tool.restrict("op", ["get", "list"]).unwrap();
    assert_eq!(declared(&tool)["oneOf"].as_array().unwrap().len(), 2);
    assert!(call(&tool, json!({"op": "list"})).is_ok());
    assert!(call(&tool, json!({"op": "delete"})).is_err());
    assert_eq!(
        issues(&tool, json!({})),
        [r#"op: is required, and must be one of "get", "list""#]
    );
}

#[test]
fn a_refusal_quotes_no_secret() {
    let tool = echo(with_queue(json!({"writeOnly": true})));
    let tool = tool.restrict("queue", ["spam"]).unwrap();
    assert_eq!(
        issues(&tool, json!({"queue": "hunter2"})),
        [r#"queue: must be "spam""#]
    );
}

#[test]
fn a_restriction_that_cannot_work_is_an_error_at_once() {
    let refusal = |schema: Value, values: &[Value]| {
        let tools = ToolSet::from_tools([echo(schema)]).unwrap();
        let error = tools.restrict("queue", values.to_vec()).unwrap_err();
        error.to_string()
    };
    let text = with_queue(json!({"type": "string"}));
    assert_eq!(
        refusal(text.clone(), &[json!("a"), json!(1)]),
        "cannot restrict `queue` of `t`: the tool refuses the value at index 1: must be a string"
    );
    assert!(refusal(text.clone(), &[]).contains("no value is given"));
    assert!(refusal(json!({}), &[json!("a")]).contains("no tool has such a field"));
    let some_forms = json!({"anyOf": [text, {"required": ["id"]}]});
    assert!(refusal(some_forms, &[json!("a")]).contains("may leave it out"));
}
