//! Numbers that a float would round, on their way to a tool and back.

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    Context, Definition, Error, ErrorKind, Json, Output, RawSchema, Tool, ToolSet, tool, tool_set,
};
use standard_tool_providers::Provider;

use crate::{object, provider, response, targets};

const ID: &str = "340282366920938463463374607431768211455";
const AMOUNT: &str = "12345678901234567.89";

/// What the model reads after it has called `t` with these fields, whose numbers are written as given.
fn answer(target: &str, tools: &ToolSet, fields: &[(&str, &str)]) -> String {
    let provider = provider(target);
    let marks = fields
        .iter()
        .zip(7770..)
        .map(|((name, _), mark)| (*name, mark));
    let mut body = response(provider.name(), &[("t", marks.collect())]).to_string();
    for ((_, digits), mark) in fields.iter().zip(7770..) {
        body = body.replace(&mark.to_string(), digits);
    }
    let bound = provider.bind(tools).unwrap();
    let messages = block_on(bound.answer(&bound.parse(&body).unwrap(), Context::new()));
    Value::from(messages.unwrap()).to_string()
}

fn echo() -> Tool {
    let schema = object(
        json!({"id": {"type": "integer"}, "amount": {"type": "number"}, "by": {"type": "string"}}),
    );
    let definition = Definition::new("t", "").with_input_schema(RawSchema::new(schema).unwrap());
    Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) })
}

#[test]
fn a_u128_goes_to_a_tool_and_back_on_every_provider() {
    /// Gives the id before this one.
    #[tool]
    fn t(id: u128) -> Vec<u128> {
        vec![id - 1]
    }
    for target in targets() {
        let read = answer(&target, &tool_set![t_tool()].unwrap(), &[("id", ID)]);
        assert!(
            read.contains(&(u128::MAX - 1).to_string()),
            "{target}: {read}"
        );
    }
}

#[test]
fn digits_pass_a_pin_a_layer_that_edits_a_limit_and_a_fit() {
    let tools = tool_set![echo()].unwrap().pin("by", "us").unwrap();
    let tools = tools
        .output_limit(5000)
        .around(|mut call, next| async move {
            call.arguments_mut()["by"] = "them".into();
            let mut result = next.run(call).await?.into_value();
            result["seen"] = true.into();
            Ok(result.into())
        });
    for target in targets() {
        let read = answer(&target, &tools, &[("id", ID), ("amount", AMOUNT)]);
        assert!(
            read.contains(ID) && read.contains(AMOUNT),
            "{target}: {read}"
        );

        let fitted = provider(&target).fit(&tools).unwrap();
        let sent = Json::from_text(format!(r#"{{"id": {ID}, "amount": 1.10}}"#));
        let result = block_on(fitted.execute("t", sent, Context::new())).unwrap();
        let result = result.json().to_string();
        assert!(
            result.contains(ID) && result.contains("1.10"),
            "{target}: {result}"
        );
    }
}

#[test]
fn an_errors_data_keeps_its_digits_while_a_secret_is_redacted() {
    let schema = RawSchema::new(object(json!({"token": {}}))).unwrap();
    let tool = Tool::from_definition(
        Definition::new("t", "").with_input_schema(schema),
        |_, _| async {
            let data = Json::from_text(format!(r#"["s3cret-value",{ID}]"#));
            Err(Error::new(ErrorKind::Failed, "no").with_data_json(Some(data)))
        },
    );
    let tool = tool
        .pin("token", "s3cret-value")
        .unwrap()
        .output_limit(5000);
    let error = block_on(tool.call(json!({}), Context::new())).unwrap_err();
    assert_eq!(
        error.data_json().unwrap().to_string(),
        format!(r#"["[hidden]",{ID}]"#)
    );
}

#[test]
fn a_handler_that_would_round_an_integer_in_a_value_refuses_it() {
    /// Takes anything.
    #[tool]
    fn t(data: Value) -> Value {
        data
    }
    let raw = crate::echo("t", object(json!({"data": {"type": "integer"}})));
    for tools in [tool_set![t_tool()].unwrap(), tool_set![raw].unwrap()] {
        for provider in Provider::all() {
            let read = answer(provider.name(), &tools, &[("data", ID)]);
            assert!(read.contains("data: must be from"), "{read}");
            let read = answer(provider.name(), &tools, &[("data", "18446744073709551615")]);
            assert!(
                read.contains("18446744073709551615") && !read.contains("must be"),
                "{read}"
            );
        }
    }
}

#[test]
fn a_long_decimal_that_the_schema_lists_is_taken() {
    let listed: Value = serde_json::from_str(AMOUNT).unwrap();
    let schema = RawSchema::new(object(json!({"amount": {"enum": [listed]}}))).unwrap();
    let definition = Definition::new("t", "").with_input_schema(schema);
    let tool = Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) });
    assert!(
        answer(
            "openai-chat",
            &tool_set![tool].unwrap(),
            &[("amount", AMOUNT)]
        )
        .contains(AMOUNT)
    );
}
