//! The `standard-tool` binary: the commands of `standard-tool-commands`, over one imported source.

mod file;
mod headers;
mod mcp;
mod openapi;

use std::process::ExitCode;

use standard_tool_commands::{Commands, Failure, Flag, Flags, Source};

const SOURCES: [&str; 3] = ["from", "mcp-command", "mcp-url"];

fn main() -> ExitCode {
    Commands::new("standard-tool")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Read, call, check and serve the tools of an MCP server, an OpenAPI document or a saved list")
        .flag(Flag::option("from", "FILE", "Source: a saved tools/list result or an OpenAPI document"))
        .flag(Flag::option("mcp-command", "CMD", "Source: the MCP server that this command starts"))
        .flag(Flag::option("mcp-url", "URL", "Source: the MCP server at this URL"))
        .flag(Flag::option("timeout", "SECONDS", "How long to wait for a remote source [default: 60; 30 to connect]"))
        .flag(Flag::option("header", "HEADER", "'Name: value' for a remote source; ${VAR} comes from the environment"))
        .flag(Flag::option("base-url", "URL", "OpenAPI: where requests go, in place of the document's servers"))
        .flag(Flag::switch("check-output", "OpenAPI: give the tools output schemas, and hold responses to them"))
        .run_with(load)
}

async fn load(flags: Flags) -> Result<Source, Failure> {
    let given: Vec<(&str, &str)> = SOURCES
        .into_iter()
        .flat_map(|source| flags.get_all(source).map(move |value| (source, value)))
        .collect();
    if given.iter().any(|(source, _)| *source != "from") {
        openapi::refuse_flags(&flags)?;
    }
    match given[..] {
        [("from", path)] => file::load(path, &flags),
        [("mcp-command", line)] => mcp::command(line, &flags).await,
        [("mcp-url", url)] => mcp::url(url, &flags).await,
        _ => Err(Failure::usage(
            "name exactly one source: --from FILE, --mcp-command CMD or --mcp-url URL",
        )),
    }
}
