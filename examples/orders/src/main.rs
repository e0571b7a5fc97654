//! The order tools as a command line, an MCP server and a form.

use standard_tool_commands::Commands;

fn main() -> std::process::ExitCode {
    Commands::new("orders")
        .version(env!("CARGO_PKG_VERSION"))
        .about("A small shop's orders, in memory")
        .run_with(|_| async { Ok(orders::tools()?) })
}
