//! The server that the tests and the MCP conformance suite talk to. It serves on standard input and output, or, given
//! an address, over HTTP, and then prints its URL. Given `raw`, it is the server of [`raw`].

mod conformance;
mod probes;
mod raw;

use std::io::{Write, stdin, stdout};

use standard_tool::{BoxError, ToolSet};
use standard_tool_mcp::Server;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    // `work` panics on request, thousands of times.
    std::panic::set_hook(Box::new(|_| {}));
    let tools = ToolSet::from_tools(conformance::tools()?.into_iter().chain(probes::tools()?))?;
    let server = Server::new(tools.clone())
        .name("fixture")
        .instructions("For tests.");
    let _ = probes::SERVED.set((server.updater(), tools));
    match std::env::args().nth(1) {
        None => server.serve_stdio().await?,
        Some(mode) if mode == "raw" => {
            for request in stdin().lines() {
                if let Some(reply) = raw::answer(&request?) {
                    stdout().write_all(&reply)?;
                    stdout().write_all(b"\r\n")?;
                }
            }
        }
        Some(address) => {
            let server = server.bind(address).await?;
            eprintln!("serving at http://{}/mcp", server.local_addr());
            server.serve().await?;
        }
    }
    Ok(())
}
