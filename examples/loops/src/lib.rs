//! What the three loops share: their settings and their HTTP.

use std::{env, time::Duration};

use serde_json::Value;
use standard_tool::BoxError;

/// A loop gives up after this many requests.
pub const MAX_TURNS: usize = 10;

/// The value of an environment variable that must be set.
pub fn required(name: &str) -> Result<String, BoxError> {
    Ok(env::var(name).map_err(|_| format!("set {name}"))?)
}

/// The value of an environment variable, or a default.
pub fn setting(name: &str, default: &str) -> String {
    env::var(name)
        .unwrap_or_else(|_| default.to_owned())
        .trim_end_matches('/')
        .to_owned()
}

/// The question on the command line.
pub fn question() -> String {
    env::args()
        .nth(1)
        .unwrap_or_else(|| "Which orders have shipped?".to_owned())
}

/// A client that follows no redirect, which would take the key along.
pub fn client() -> Result<reqwest::Client, BoxError> {
    Ok(reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(Duration::from_secs(300))
        .build()?)
}

/// Sends a request and reads its JSON. A provider's error is JSON too, and `Bound` reports it.
pub async fn send(request: reqwest::RequestBuilder, body: &Value) -> Result<Value, BoxError> {
    let response = request.json(body).send().await?;
    let status = response.status();
    Ok(response
        .json()
        .await
        .map_err(|error| format!("the server answered {status}: {error}"))?)
}

/// Prints the `text` of each part.
pub fn print_text(parts: &Value) {
    let parts = parts.as_array().into_iter().flatten();
    for text in parts.filter_map(|part| part["text"].as_str()) {
        println!(
            "{}",
            text.replace(|c: char| c.is_control() && c != '\n', " ")
        );
    }
}
