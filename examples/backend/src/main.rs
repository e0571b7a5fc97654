//! Answers one reply of Claude's for a tenant, and then serves the same tools over MCP.
//!
//! ```sh
//! ACME_TOKEN=one GLOBEX_TOKEN=two cargo run -p backend -- 127.0.0.1:8080
//! ```

use std::env;

use backend::Tenant;
use serde_json::json;
use standard_tool::BoxError;
use standard_tool_providers::Anthropic;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let token = |name| env::var(name).map_err(|_| format!("set {name} to that tenant's token"));
    let acme = Tenant::new("help@acme.example", token("ACME_TOKEN")?);
    let globex = Tenant::new("help@globex.example", token("GLOBEX_TOKEN")?);
    let tools = backend::tools(|entry| eprintln!("{entry}"))?;

    // This reply is scripted. `examples/loops` shows how to get one.
    let input = json!({"to": "ada@example.com", "text": "Your order has shipped."});
    let call = json!({"type": "tool_use", "id": "toolu_1", "name": "send_message", "input": input});
    let reply = json!({"type": "message", "role": "assistant", "content": [call]});
    let claude = Anthropic::new().strict(true).bind(&tools)?;
    let results = claude.answer(&reply, acme.context()).await?;
    println!("{}", json!(results));

    let address = env::args().nth(1).unwrap_or("127.0.0.1:8080".to_owned());
    let server = backend::server(tools, vec![acme, globex])
        .bind(address)
        .await?;
    eprintln!("serving at http://{}/mcp", server.local_addr());
    Ok(server.serve().await?)
}
