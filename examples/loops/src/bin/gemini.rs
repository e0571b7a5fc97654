//! The whole loop with Gemini's `generateContent`.
//!
//! `GEMINI_API_KEY=.. GEMINI_MODEL=.. cargo run -p loops --bin gemini -- "Which orders have shipped?"`

use loops::{MAX_TURNS, print_text, required, send, setting};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_providers::Gemini;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let (key, model) = (required("GEMINI_API_KEY")?, required("GEMINI_MODEL")?);
    let url = format!(
        "{}/v1beta/models/{model}:generateContent",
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
        let reply = send(http.post(&url).header("x-goog-api-key", &key), &body).await?;
        let results = tools.answer(&reply, Context::new()).await?;
        if results.is_empty() {
            print_text(&reply["candidates"][0]["content"]["parts"]);
            return Ok(());
        }
        conversation.extend(tools.replay(&reply)?);
        conversation.extend(results);
    }
    Err(format!("the model was still calling tools after {MAX_TURNS} turns").into())
}
