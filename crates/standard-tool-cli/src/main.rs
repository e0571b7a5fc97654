//! The `standard-tool` binary: the commands of `standard-tool-commands`, over one imported source.

mod config;
mod fetch;
mod file;
mod headers;
mod mcp;
mod openapi;
mod servers;
mod stdin;

use std::process::ExitCode;

use standard_tool_commands::{__private::with_command, Commands, Failure, Flag, Flags, Source};

const SOURCES: [&str; 4] = ["from", "mcp-command", "mcp-url", "config"];

fn main() -> ExitCode {
    with_command(Commands::new("standard-tool"), servers::command())
        .version(env!("CARGO_PKG_VERSION"))
        .about("Read, call, check and serve the tools of MCP servers, an OpenAPI document or a saved list")
        .flag(Flag::option("from", "FILE", "Source: an OpenAPI document or a saved tools/list result, from a file, a URL, or - for standard input"))
        .flag(Flag::option("mcp-command", "CMD", "Source: the MCP server that this command starts"))
        .flag(Flag::option("mcp-url", "URL", "Source: the MCP server at this URL"))
        .flag(Flag::option("config", "FILE", "Source: the servers of an MCP client's configuration, as SERVER_TOOL"))
        .flag(Flag::option("server", "NAME", "Use only this server of the configuration; may be repeated"))
        .flag(Flag::option("timeout", "SECONDS", "How long to wait for a remote source [default: 60; 30 to connect]"))
        .flag(Flag::option("header", "HEADER", "'Name: value' for a remote source; ${VAR} comes from the environment"))
        .flag(Flag::option("base-url", "URL", "OpenAPI: where requests go, in place of the document's servers"))
        .flag(Flag::option("reference-root", "DIR", "OpenAPI: the folder within which references may read files [default: the document's]"))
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
    if flags.is_set("server") && !flags.is_set("config") {
        return Err(Failure::usage("--server names an entry of --config FILE"));
    }
    match given[..] {
        [("from", path)] => file::load(path, &flags).await,
        [("mcp-command", line)] => mcp::command(line, &flags).await,
        [("mcp-url", url)] => mcp::url(url, &flags).await,
        [("config", path)] => config::load(path, &flags).await,
        _ => Err(Failure::usage(
            "name exactly one source: --from FILE, --mcp-command CMD, --mcp-url URL or --config FILE",
        )),
    }
}
