//! The whole loop with Anthropic's Messages API.
//!
//! `ANTHROPIC_API_KEY=.. ANTHROPIC_MODEL=.. cargo run -p loops --bin anthropic -- "Which orders have shipped?"`

use loops::{MAX_TURNS, print_text, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::Anthropic;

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
        let body = json!({"model": model, "max_tokens": 4096, "messages": conversation, "tools": tools.declarations()});
        let reply = send(
            http.post(&url)
                .header("x-api-key", &key)
                .header("anthropic-version", "2023-06-01"),
            &body,
        )
        .await?;
        let results = tools.answer(&reply, Context::new()).await?;
        if results.is_empty() {
            print_text(&reply["content"]);
            return Ok(());
        }
        conversation.extend(tools.replay(&reply)?);
        conversation.extend(results);
    }
    Err(format!("the model was still calling tools after {MAX_TURNS} turns").into())
}
