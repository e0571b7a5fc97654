use rmcp::{ServiceExt, handler::server::wrapper::Parameters, schemars, tool, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Pair {
    a: f64,
    b: f64,
}

struct Sums;

#[tool_router(server_handler)]
impl Sums {
    /// Adds two numbers.
    #[tool]
    fn add(&self, Parameters(Pair { a, b }): Parameters<Pair>) -> String {
        (a + b).to_string()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Sums.serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}
