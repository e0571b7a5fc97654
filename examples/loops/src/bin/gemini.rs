//! The whole loop, streamed, with Gemini's `generateContent`.
//!
//! `GEMINI_API_KEY=.. GEMINI_MODEL=.. cargo run -p loops --bin gemini -- "Which orders have shipped?"`

use loops::{MAX_TURNS, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::{Ending, Gemini};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let (key, model) = (required("GEMINI_API_KEY")?, required("GEMINI_MODEL")?);
    let url = format!(
        "{}/v1beta/models/{model}:streamGenerateContent?alt=sse",
        setting(
            "GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com"
        )
    );
    let http = loops::client()?;

    let tools = Gemini::new().bind(&orders::tools()?)?;
    let mut conversation = vec![json!({"role": "user", "parts": [{"text": loops::question()}]})];
    for _ in 0..MAX_TURNS {
        let body = json!({"contents": conversation, "tools": tools.declarations()});
        let request = http.post(&url).header("x-goog-api-key", &key);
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
