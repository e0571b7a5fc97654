//! A small backend, with something to guard and something to leak.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use standard_tool::{
    BoxError, Context, Error, Invocation, Json, Next, Output, Rejection, ToolSet, tool, tool_set,
};

use crate::support::start_exporting;

pub(crate) const KEY: &str = "sk-live-0123456789abcdefghij";

/// Pays someone. The memo chooses a way to go wrong.
#[tool(meta(destructive))]
fn pay(
    cents: u64,
    tenant: String,
    key: String,
    memo: Option<String>,
    labels: Option<BTreeMap<String, String>>,
) -> Result<Value, BoxError> {
    match memo.as_deref() {
        Some("fail") => Err(format!("the bank refused {key}, {}", "and why, ".repeat(80)).into()),
        Some("echo") => Ok(json!({"request": format!("POST /pay?key={key}")})),
        Some("long") => Ok(json!({"card": "4111-1111", "log": "x".repeat(2000)})),
        _ => Ok(json!({"paid": cents, "tenant": tenant, "labels": labels})),
    }
}

pub(crate) fn bank() -> ToolSet {
    start_exporting();
    tool_set![pay_tool()].unwrap()
}

/// The bank, with only `cents`, `memo` and `labels` left to the caller.
pub(crate) fn pinned_bank() -> ToolSet {
    let tools = bank().pin("tenant", "acme").unwrap();
    tools.pin_secret("key", KEY).unwrap()
}

/// A guard as people write it, which passes whatever `as_u64` can't read.
pub(crate) async fn at_most_1000(call: Invocation, next: Next) -> Result<Output, Error> {
    if call.arguments()["cents"]
        .as_u64()
        .is_some_and(|cents| cents > 1000)
    {
        Err(Rejection::denied("over the limit"))?;
    }
    next.run(call).await
}

pub(crate) async fn without_card(call: Invocation, next: Next) -> Result<Output, Error> {
    let mut result = next.run(call).await?.into_value();
    result.as_object_mut().map(|fields| fields.remove("card"));
    Ok(result.into())
}

/// The result's JSON, or the error's kind and message.
pub(crate) async fn run_in(context: Context, tools: &ToolSet, name: &str, input: &str) -> String {
    shown(
        tools
            .execute(name, Json::from_text(input), context)
            .await
            .as_ref(),
    )
}

pub(crate) async fn run(tools: &ToolSet, name: &str, input: &str) -> String {
    run_in(Context::new(), tools, name, input).await
}

pub(crate) fn shown(result: Result<&Output, &Error>) -> String {
    match result {
        Ok(output) => output.json().to_string(),
        Err(error) => format!("{}: {error}", error.kind().as_str()),
    }
}

/// What layers and approvers have seen.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<Value>>>);

impl Log {
    pub(crate) fn push(&self, entry: Value) {
        self.0.lock().unwrap().push(entry);
    }

    pub(crate) fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Notes the tool and the arguments of each call.
    pub(crate) fn auditing(&self, tools: &ToolSet) -> ToolSet {
        let log = self.clone();
        tools.around(move |call, next| {
            log.push(json!([call.definition().name(), call.arguments()]));
            next.run(call)
        })
    }

    /// Notes each request for approval, and gives this answer.
    pub(crate) fn answering(&self, answer: bool) -> Context {
        let log = self.clone();
        Context::new().on_approval(move |request| async move {
            log.push(json!([request.tool(), request.arguments()]));
            answer
        })
    }
}
