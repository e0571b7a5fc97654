//! Tools that `timeout.test.mjs` calls.

use std::time::Duration;

use gloo_timers::future::TimeoutFuture;
use send_wrapper::SendWrapper;
use standard_tool::{Context, Json, tool, tool_set};
use wasm_bindgen::prelude::*;

/// Waits.
#[tool]
async fn wait(millis: u32) -> u32 {
    SendWrapper::new(TimeoutFuture::new(millis)).await;
    millis
}

/// Doubles.
#[tool(blocking)]
fn double(n: u32) -> u32 {
    n * 2
}

/// The result as JSON, or the kind of the error.
#[wasm_bindgen]
pub async fn call(name: &str, input: &str, limit_seconds: f64) -> Result<String, JsError> {
    let limit = Duration::from_secs_f64(limit_seconds);
    let tools = tool_set![wait_tool(), double_tool()]?.timeout(limit);
    let result = tools.execute(name, Json::from_text(input), Context::new());
    Ok(match result.await {
        Ok(output) => output.into_value().to_string(),
        Err(error) => error.kind().as_str().to_owned(),
    })
}
