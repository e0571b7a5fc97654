//! `fit`, `strict_if`, and the errors of binding.

use std::future::ready;

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, ConversionError, Error, Json, StandardJsonSchema, StandardSchema,
    StandardTool, Target, Tool, ToolSet,
};
use standard_tool_providers::{Anthropic, BindErrorKind, FindingKind};

use crate::{Case, echo, object, provider, targets};

fn awkward() -> Value {
    json!({
        "type": "object",
        "description": "Of the root.",
        "properties": {
            "tags": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}},
            "filter[name]": {"$ref": "#/$defs/Name"},
        },
        "required": ["tags"],
        "$defs": {"Name": {"type": "string"}},
    })
}

fn one(tool: Tool) -> ToolSet {
    ToolSet::from_tools([tool]).unwrap()
}

#[test]
fn a_fitted_tool_declares_what_bind_declares() {
    for target in targets() {
        let tools = one(echo("t", awkward()));
        let case = Case(provider(&target).bind(&tools).unwrap());
        let fitted = provider(&target).fit(&tools).unwrap();
        let fitted = fitted.find("t").unwrap();
        let schema = fitted.input_json_schema().unwrap().unwrap();
        if target == "gemini-openapi" {
            // The same meaning, in JSON Schema's spelling.
            assert_eq!(schema["properties"]["tags"]["type"], "array");
        } else {
            assert_eq!(&schema, case.schema(), "{target}");
        }
        let definition = fitted.definition();
        assert_eq!(case.entry()["description"], definition.description());
        let is_strict = target.ends_with(":strict");
        assert_eq!(definition.meta().get("strict"), Some(&is_strict.into()));
    }
}

#[test]
fn a_fitted_tool_decodes_and_is_refused_in_the_models_terms() {
    let tools = one(echo("billing/refund", awkward()));
    let claude = provider("anthropic:strict");
    let fitted = claude.fit(&tools).unwrap();
    let tool = fitted.iter().next().unwrap();
    let bound = claude.bind(&tools).unwrap();
    assert_eq!(bound.declarations()[0]["name"], tool.name());

    let schema = tool.definition().input_schema().unwrap();
    let run = |sent: &Value| {
        let verdict = block_on(schema.validate(sent.clone().into()));
        let result = block_on(tool.execute(sent.clone().into(), Context::new()));
        match (verdict, result) {
            (Ok(kept), Ok(output)) => {
                assert_eq!(kept.as_value(), Some(sent));
                Ok(output.into_value())
            }
            (verdict, result) => {
                let message = result.unwrap_err().to_string();
                assert_eq!(verdict.unwrap_err().to_string(), message);
                Err(message)
            }
        }
    };
    assert_eq!(
        run(&json!({"tags": [{"key": "a", "value": 1}], "filter_name": "x"})),
        Ok(json!({"tags": {"a": 1}, "filter[name]": "x"}))
    );
    let refusal = run(&json!({"tags": [{"key": "a", "value": 0}]})).unwrap_err();
    assert!(
        refusal.contains("tags.0.value: must be at least 1"),
        "{refusal}"
    );
}

/// Reads a number, and gives its double.
pub(crate) struct Doubling;

impl StandardSchema for Doubling {
    fn vendor(&self) -> &str {
        "test"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        let double = |number: Value| json!(number.as_i64().unwrap() * 2).into();
        Box::pin(ready(value.into_value().map(double)))
    }
}

impl StandardJsonSchema for Doubling {
    fn input(&self, _: &Target) -> Result<Value, ConversionError> {
        Ok(json!({"type": "integer"}))
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

#[test]
fn a_transform_runs_once_however_often_a_tool_is_fitted() {
    let builder = Tool::builder("t", "").input_schema(Doubling);
    let tools = one(builder.handler(|input: Value, _: Context| async { Ok(input) }));
    let once = provider("openai-chat:strict").fit(&tools).unwrap();
    let twice = provider("gemini").fit(&once).unwrap();
    for fitted in [once, twice] {
        let output = fitted.execute("t", json!({"input": 4}).into(), Context::new());
        assert_eq!(block_on(output).unwrap().into_value(), 8);
    }
}

#[test]
fn strict_if_spends_the_budget_on_the_chosen_tools() {
    let schema = object(json!({"n": {"type": "integer"}}));
    let tools = (0..30).map(|number| echo(&format!("t{number}"), schema.clone()));
    let tools = ToolSet::from_tools(tools).unwrap();
    let strict = |claude: &Anthropic| -> Vec<String> {
        let fitted = claude.fit(&tools).unwrap();
        let fitted = fitted.filter(|tool| tool.meta().get("strict") == Some(&json!(true)));
        fitted.iter().map(|tool| tool.name().to_owned()).collect()
    };
    assert_eq!(strict(&Anthropic::new().strict(true)).len(), 20);

    let chosen = Anthropic::new().strict_if(|tool| tool.name().ends_with('9'));
    assert_eq!(strict(&chosen), ["t9", "t19", "t29"]);
    let bound = chosen.bind(&tools).unwrap();
    assert_eq!(bound.declaration("t29").unwrap()["strict"], true);
    let mut findings = bound.report().iter();
    assert!(findings.all(|finding| finding.kind() != FindingKind::NotStrict));
    assert!(strict(&chosen.strict(false)).is_empty());
}

#[test]
fn a_bind_error_has_a_kind_and_names_its_tool() {
    struct Mute;
    impl StandardSchema for Mute {
        fn vendor(&self) -> &str {
            "test"
        }
        fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
            Box::pin(ready(Ok(value)))
        }
    }
    impl StandardJsonSchema for Mute {
        fn input(&self, target: &Target) -> Result<Value, ConversionError> {
            Err(ConversionError::unknown_target(target))
        }
        fn output(&self, target: &Target) -> Result<Value, ConversionError> {
            self.input(target)
        }
    }
    let builder = Tool::builder("mute", "").input_schema(Mute);
    let tools = one(builder.handler(|input: Value, _: Context| async { Ok(input) }));
    let bedrock = provider("bedrock");
    let errors = [
        bedrock.bind(&tools).unwrap_err(),
        bedrock.fit(&tools).unwrap_err(),
        bedrock.bind(&ToolSet::new()).unwrap_err(),
        bedrock.clone().tool_limit(0).fit(&tools).unwrap_err(),
        bedrock.output_schema(Mute).unwrap_err(),
    ];
    assert_eq!(
        errors.each_ref().map(|error| (error.kind(), error.tool())),
        [
            (BindErrorKind::Refused, Some("mute")),
            (BindErrorKind::Refused, Some("mute")),
            (BindErrorKind::NoTools, None),
            (BindErrorKind::TooManyTools, None),
            (BindErrorKind::Refused, None),
        ]
    );
    assert!(bedrock.skip_refused(true).fit(&tools).unwrap().is_empty());
}
