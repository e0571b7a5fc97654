//! The crate's behaviour, through its public API.
#![allow(clippy::unwrap_used, clippy::panic)]

mod authoring;
mod conversion;
mod docs;
mod enforcement;
mod formatting;
mod layers;
mod limits;
mod messages;
mod ordinary;
mod reshape;
mod schemas;
mod search;
mod searchable;
mod sets;
mod suite;

use futures_executor::block_on;
use serde_json::Value;
use standard_tool::{Context, Error, Json, StandardTool};

/// Calls a tool with text, and with a tree where the text is JSON. The two must agree.
fn run(tool: &impl StandardTool, text: &str) -> Result<Value, Error> {
    let call =
        |input| block_on(tool.execute(input, Context::new())).map(|output| output.into_value());
    let from_text = call(Json::from_text(text));
    if let Ok(tree) = serde_json::from_str::<Value>(text) {
        let shown =
            |result: &Result<Value, Error>| result.as_ref().cloned().map_err(ToString::to_string);
        assert_eq!(
            shown(&from_text),
            shown(&call(tree.into())),
            "text and tree differ on {text}"
        );
    }
    from_text
}

/// The issues of a refused call, sorted, since their order follows the order of keys.
fn issues(tool: &impl StandardTool, text: &str) -> Vec<String> {
    let mut issues: Vec<String> = run(tool, text)
        .unwrap_err()
        .issues()
        .iter()
        .map(ToString::to_string)
        .collect();
    issues.sort();
    issues
}

#[test]
fn mistakes_are_compile_errors_that_say_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
