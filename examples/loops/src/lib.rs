//! What the three loops share: their settings and their HTTP.

use std::{
    env,
    io::{self, Write},
    time::Duration,
};

use serde_json::Value;
use standard_tool::BoxError;
use standard_tool_providers::{Delta, ReplyStream};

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
        .read_timeout(Duration::from_secs(300))
        .build()?)
}

/// Sends a request, shows the reply as it arrives, and gives the whole of it.
///
/// The status needs no check: the stream reports a provider's error in the provider's own words.
pub async fn send(
    request: reqwest::RequestBuilder,
    mut stream: ReplyStream,
) -> Result<Value, BoxError> {
    let mut response = request.send().await?;
    let mut has_spoken = false;
    while let Some(bytes) = response.chunk().await? {
        for delta in stream.feed(&bytes)? {
            match delta {
                Delta::Text(text) => {
                    print!("{}", printable(&text));
                    io::stdout().flush()?;
                    has_spoken = true;
                }
                Delta::Call { tool, .. } => eprintln!("[{}]", printable(&tool)),
                _ => {}
            }
        }
    }
    if has_spoken {
        println!();
    }
    Ok(stream.finish()?)
}

/// A model's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}
