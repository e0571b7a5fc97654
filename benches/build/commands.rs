use standard_tool::{BoxError, tool, tool_set};

/// Adds two numbers.
#[tool]
fn add(a: f64, b: f64) -> f64 {
    a + b
}

fn main() -> Result<std::process::ExitCode, BoxError> {
    Ok(standard_tool_commands::Commands::new("sums").run(tool_set![add_tool()]?))
}
