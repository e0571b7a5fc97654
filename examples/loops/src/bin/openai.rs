//! The whole loop, streamed, with OpenAI's Responses API.
//!
//! `OPENAI_API_KEY=.. OPENAI_MODEL=.. cargo run -p loops --bin openai -- "Which orders have shipped?"`

use loops::{MAX_TURNS, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::{Ending, OpenAiResponses};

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
        let body = json!({
            "model": model,
            "input": conversation,
            "tools": tools.declarations(),
            "stream": true,
        });
        let request = http.post(&url).bearer_auth(&key);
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
