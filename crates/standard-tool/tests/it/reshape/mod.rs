//! Tools in another shape: described anew, pinned, restricted, closed, limited and masked.

mod closed;
mod generated;
mod outcomes;
mod pin;
mod restrict;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, ConversionError, Definition, Error, Json, Meta, Output, RawSchema, Schema,
    StandardJsonSchema, StandardSchema, StandardTool, Target, Tool, ToolSet,
};

fn echo_with(name: &str, schema: impl Schema + 'static) -> Tool {
    let definition = Definition::new(name, "Echoes.").with_input_schema(schema);
    Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) })
}

fn echo(schema: Value) -> Tool {
    echo_with("t", RawSchema::new(schema).unwrap())
}

fn declared<I, O>(tool: &Tool<I, O>) -> Value {
    tool.input_json_schema().unwrap().unwrap()
}

fn call(tool: &impl StandardTool, input: Value) -> Result<Value, Error> {
    crate::run(tool, &input.to_string())
}

fn issues(tool: &impl StandardTool, input: Value) -> Vec<String> {
    crate::issues(tool, &input.to_string())
}

/// Doubles the field `n`, and counts what it is asked.
#[derive(Default)]
struct Doubling {
    validations: AtomicUsize,
    descriptions: AtomicUsize,
}

impl StandardSchema for Doubling {
    fn vendor(&self) -> &str {
        "test"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        self.validations.fetch_add(1, Ordering::Relaxed);
        Box::pin(async {
            let mut value = value.into_value()?;
            value["n"] = (value["n"].as_i64().unwrap() * 2).into();
            Ok(value.into())
        })
    }
}

impl StandardJsonSchema for Doubling {
    fn input(&self, _: &Target) -> Result<Value, ConversionError> {
        self.descriptions.fetch_add(1, Ordering::Relaxed);
        Ok(json!({"properties": {"n": {}, "key": {}, "user": {}, "queue": {}}}))
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

#[test]
fn a_schema_that_transforms_runs_once_under_every_wrapper() {
    let schema = Arc::new(Doubling::default());
    let tool = echo_with("t", Arc::clone(&schema)).closed();
    let tool = tool.pin("key", "k").unwrap().restrict("queue", ["a"]);
    let tool = tool.unwrap().pin_with("user", |_| Ok(json!("u"))).unwrap();
    let tool = tool.closed().mask_errors().output_limit(1000);

    let result = block_on(tool.call(json!({"n": 2, "queue": "a"}), Context::new()));
    assert_eq!(
        result.unwrap(),
        json!({"n": 4, "queue": "a", "key": "k", "user": "u"})
    );
    assert_eq!(schema.validations.load(Ordering::Relaxed), 1);
}

#[test]
fn validating_a_pinned_call_does_not_give_the_value_away() {
    let tool = echo_with("t", Doubling::default()).pin("key", "k").unwrap();
    let schema = tool.definition().input_schema().unwrap();
    let validated = block_on(schema.validate(json!({"n": 2}).into())).unwrap();
    assert_eq!(validated.into_value().unwrap(), json!({"n": 2}));
}

#[test]
fn a_large_set_is_closed_and_limited_without_reading_a_schema() {
    let schema = Arc::new(Doubling::default());
    let tools = (0..1000).map(|n| echo_with(&format!("t{n}"), Arc::clone(&schema)));
    let tools = ToolSet::from_tools(tools).unwrap();
    let tools = tools.closed().output_limit(1000).mask_errors();
    assert_eq!(schema.descriptions.load(Ordering::Relaxed), 0);

    for _ in 0..3 {
        call(tools.get("t7").unwrap(), json!({"n": 1})).unwrap();
    }
    assert_eq!(schema.descriptions.load(Ordering::Relaxed), 1);
}

#[test]
fn a_tool_is_described_anew_and_keeps_the_rest() {
    let tool = echo(json!({"required": ["a"]}))
        .with_meta(Meta::new().with(Meta::DESTRUCTIVE, true).with("team", "a"))
        .with_description("Better.")
        .with_title("Title")
        .with_meta(Meta::new().with("team", "b"));
    let definition = tool.definition();
    assert_eq!(definition.description(), "Better.");
    assert_eq!(definition.title(), Some("Title"));
    assert_eq!(definition.meta().destructive(), Some(true));
    assert_eq!(definition.meta().get("team"), Some(&json!("b")));
    assert_eq!(issues(&tool, json!({})), ["a: is required"]);
}

#[test]
fn mapping_a_set_keeps_its_order_and_refuses_a_clash() {
    let tool = echo(json!({}));
    let tools = ToolSet::from_tools([tool.renamed("b"), tool.renamed("a")]).unwrap();
    let upper = tools.try_map(|tool| Ok(tool.renamed(tool.name().to_uppercase())));
    let upper = upper.unwrap();
    assert_eq!(upper.iter().map(Tool::name).collect::<Vec<_>>(), ["B", "A"]);
    assert!(upper.get("A").is_some());

    let clash = tools.try_map(|tool| Ok(tool.renamed("same"))).unwrap_err();
    assert!(clash.to_string().contains("two tools are named `same`"));
}
