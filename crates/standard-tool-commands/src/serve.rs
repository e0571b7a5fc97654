//! `serve`.

use std::{
    io::{IsTerminal, stdin},
    path::PathBuf,
};

use clap::Args;
use standard_tool::{__private::searchable, ToolSet};
use standard_tool_mcp::{Server, Updater};

use crate::{
    Failure, Source,
    call_log::CallLog,
    exposure::{self, Exposure},
    fitting::Fitting,
    follow::Following,
    identity::Identity,
    logging, search, terminal,
};

#[derive(Debug, Args)]
#[command(mut_group("Exposure", |group| group.requires("http")))]
#[command(
    after_help = "With --to, clients see the names and schemas that the provider accepts, and each call is mapped back.
Strict mode is still the client's own switch: --strict only gives the schemas that it needs.

Environment:
  STANDARD_TOOL_TOKEN   the bearer token that every HTTP request must carry
  STANDARD_TOOL_LOG     off, error, warn (the default), info (a line for each call), debug or trace"
)]
pub(crate) struct Serve {
    /// Serve Streamable HTTP at /mcp, on PORT (loopback) or HOST:PORT
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    #[command(flatten)]
    exposure: Exposure,
    /// Advice on using the tools, for the client's model
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// List only `search_tools`, `call_tool` and `call_read_only_tool`, by which a model finds and runs the others
    #[arg(long)]
    search: bool,
    /// With --search, also list the tools whose name matches, as in 'get_*'; may be repeated
    #[arg(long, value_name = "GLOB", requires = "search")]
    keep: Vec<String>,
    /// Ask the client's user before each call of a tool whose name matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    confirm: Vec<String>,
    /// Ask before each call of a destructive tool. An imported tool is one unless its hints say otherwise
    #[arg(long)]
    confirm_destructive: bool,
    /// Append a line of JSON for each call to this file, without its arguments or result
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    fitting: Fitting,
}

impl Serve {
    /// Where it listens, as `HOST:PORT`.
    pub(crate) fn address(&self) -> Option<String> {
        self.http.as_deref().map(exposure::address)
    }

    pub(crate) async fn run(self, mut source: Source, identity: Identity) -> Result<(), Failure> {
        logging::log_to_stderr();
        let address = self.address();
        // The last steps of reshaping, which the first list and each later one take.
        let (mut fitting, output_limit) = (self.fitting, source.output_limit);
        let kept = search::kept(&self.keep, &source)?;
        let log = self
            .log
            .map(|path| CallLog::open(&path, &identity.name))
            .transpose()?;
        let mut offer = move |source: &Source| -> Result<ToolSet, Failure> {
            let mut tools = source.list.tools.clone();
            if let Some(log) = &log {
                tools = log.add_to(&tools, source.servers.clone());
            }
            if self.search {
                tools = searchable(
                    &tools,
                    |tool| kept.iter().any(|glob| glob.matches(tool.name())),
                    true,
                );
                if let Some(bytes) = output_limit {
                    tools = tools.output_limit(bytes);
                }
            }
            fitting.apply(tools)
        };

        let mut server = Server::new(offer(&source)?)
            .context(source.context.clone())
            .name(identity.name);
        if let Some(version) = identity.version {
            server = server.version(version);
        }
        if let Some(instructions) = self.instructions.or(source.instructions.take()) {
            server = server.instructions(instructions);
        }
        let mut following = None;
        if let Some(feed) = source.take_feed() {
            // Only a server whose list can change says so to its clients.
            let (updater, proxy) = (server.updater(), feed.proxy.clone());
            let follower = Following::start(feed, &source, move |source| {
                replace(&updater, offer(&source))
            });
            following = Some(follower.clone());
            server = server
                .proxy(proxy)
                .before_listing(move || follower.clone().catch_up());
        }
        match address {
            Some(address) => {
                Following::during(following, serve_http(server, &address, self.exposure)).await
            }
            None => Following::during(following, serve_stdio(server)).await,
        }
    }
}

/// The old list may have tools that are withdrawn now, so it goes even if the new one is unfit.
fn replace(updater: &Updater, tools: Result<ToolSet, Failure>) {
    let replaced = tools.and_then(|tools| updater.replace(tools).map_err(Failure::failed));
    if let Err(failure) = replaced {
        terminal::warn(format!("serving no tools until the next change: {failure}"));
        _ = updater.replace(ToolSet::new());
    }
}

async fn serve_stdio(server: Server) -> Result<(), Failure> {
    if stdin().is_terminal() {
        terminal::note(
            "waiting for an MCP client on standard input; --http PORT serves over HTTP instead",
        );
    }
    server.serve_stdio().await.map_err(exposure::failure)
}

async fn serve_http(mut server: Server, address: &str, exposure: Exposure) -> Result<(), Failure> {
    let guard = exposure.guard()?;
    server = guard.hosts.into_iter().fold(server, Server::allow_host);
    server = guard.origins.into_iter().fold(server, Server::allow_origin);
    if let Some(token) = guard.token {
        server = server.bearer_token(token);
    }
    server = server.allow_unauthenticated(guard.allow_unauthenticated);
    let server = server.bind(address).await.map_err(exposure::failure)?;
    terminal::note(format!("serving MCP at http://{}/mcp", server.local_addr()));
    server.serve().await.map_err(exposure::failure)
}
