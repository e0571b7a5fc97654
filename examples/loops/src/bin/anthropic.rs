//! The whole loop, streamed, with Anthropic's Messages API.
//!
//! `ANTHROPIC_API_KEY=.. ANTHROPIC_MODEL=.. cargo run -p loops --bin anthropic -- "Which orders have shipped?"`

use loops::{MAX_TURNS, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::{Anthropic, Ending};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let (key, model) = (required("ANTHROPIC_API_KEY")?, required("ANTHROPIC_MODEL")?);
    let url = format!(
        "{}/v1/messages",
        setting("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
    );
    let http = loops::client()?;

    let tools = Anthropic::new().strict(true).bind(&orders::tools()?)?;
    let mut conversation = vec![json!({"role": "user", "content": loops::question()})];
    for _ in 0..MAX_TURNS {
        let body = json!({
            "model": model,
            "max_tokens": 4096,
            "messages": conversation,
            "tools": tools.declarations(),
            "stream": true,
        });
        let request = http
            .post(&url)
            .header("x-api-key", &key)
            .header("anthropic-version", "2023-06-01");
        let reply = send(request.json(&body), tools.stream()).await?;
        match tools.ending(&reply)? {
            Ending::Calls { .. } | Ending::Continue { .. } => {}
            Ending::Finished { .. } => return Ok(()),
            other => return Err(other.to_string().into()),
        }
        conversation.extend(tools.replay(&reply)?);
        conversation.extend(tools.answer(&reply, Context::new()).await?);
    }
    Err(format!("the model was still calling tools after {MAX_TURNS} turns").into())
}
