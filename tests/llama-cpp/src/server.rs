//! A llama.cpp server whose model has random weights, so that only the grammar shapes a reply.

use anyhow::{Result, bail};
use reqwest::{Client, Response};
use serde_json::{Value, json};
use standard_tool_providers::Bound;

const END: u32 = 2;
const OPEN_CALL: u32 = 3;
/// The token of byte 0. The others follow it.
const BYTES: u32 = 4;

pub(crate) struct Server {
    client: Client,
    url: String,
}

impl Server {
    pub(crate) fn new(address: &str) -> Result<Self> {
        Ok(Self {
            // The server closes a connection after a stream, without saying so beforehand.
            client: Client::builder()
                .no_proxy()
                .pool_max_idle_per_host(0)
                .build()?,
            url: format!("{address}/v1/chat/completions"),
        })
    }

    pub(crate) async fn send(&self, request: &Value) -> Result<Response> {
        let response = self.client.post(&self.url).json(request).send().await?;
        if !response.status().is_success() {
            bail!("{}: {}", response.status(), response.text().await?);
        }
        Ok(response)
    }

    /// The reply to a request, read as a stream.
    pub(crate) async fn stream(&self, bound: &Bound, mut request: Value) -> Result<Value> {
        request["stream"] = true.into();
        let mut response = self.send(&request).await?;
        let mut stream = bound.stream();
        while let Some(bytes) = response.chunk().await? {
            stream.feed(&bytes)?;
        }
        Ok(stream.finish()?)
    }
}

/// A request in which the model tends to open a call, close what it opens, and end.
pub(crate) fn request(seed: usize) -> Value {
    let mut bias = vec![(OPEN_CALL, 30), (END, 40)];
    // With `_` and `-` it may go on to a longer name, where a quote would end a shorter one.
    for byte in *b"\"]},_-" {
        bias.push((BYTES + u32::from(byte), 3));
    }
    // A ban would end the server's process as soon as the grammar allows only what is banned.
    for byte in (0..32).chain([u32::from(b'\\')]).chain(127..256) {
        bias.push((BYTES + byte, -20));
    }
    json!({
        "messages": [{"role": "user", "content": "Go."}],
        "parallel_tool_calls": false,
        // The call and its echo must both fit the next request's context.
        "max_tokens": 1200,
        "logit_bias": bias,
        "seed": seed,
    })
}
