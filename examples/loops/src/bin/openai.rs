//! The whole loop with OpenAI's Responses API.
//!
//! `OPENAI_API_KEY=.. OPENAI_MODEL=.. cargo run -p loops --bin openai -- "Which orders have shipped?"`

use loops::{MAX_TURNS, print_text, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::OpenAiResponses;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let (key, model) = (required("OPENAI_API_KEY")?, required("OPENAI_MODEL")?);
    let url = format!(
        "{}/responses",
        setting("OPENAI_BASE_URL", "https://api.openai.com/v1")
    );
    let http = loops::client()?;

    let tools = OpenAiResponses::new()
        .strict(true)
        .bind(&orders::tools()?)?;
    let mut conversation = vec![json!({"role": "user", "content": loops::question()})];
    for _ in 0..MAX_TURNS {
        let body = json!({"model": model, "input": conversation, "tools": tools.declarations()});
        let reply = send(http.post(&url).bearer_auth(&key), &body).await?;
        let results = tools.answer(&reply, Context::new()).await?;
        if results.is_empty() {
            reply["output"]
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|item| print_text(&item["content"]));
            return Ok(());
        }
        conversation.extend(tools.replay(&reply)?);
        conversation.extend(results);
    }
    Err(format!("the model was still calling tools after {MAX_TURNS} turns").into())
}
