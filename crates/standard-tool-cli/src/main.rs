//! The `standard-tool` binary.

use std::process::ExitCode;

use standard_tool_commands::Commands;

fn main() -> ExitCode {
    Commands::new("standard-tool")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Read, call, check and serve the tools of MCP servers, an OpenAPI document or a saved list")
        .run_imported()
}
