//! `serve`.

use std::io::{IsTerminal, stdin};

use clap::Args;
use standard_tool_mcp::Server;

use crate::{
    Failure, Source,
    exposure::{self, Exposure},
    identity::Identity,
    logging, terminal,
};

#[derive(Debug, Args)]
#[command(mut_group("Exposure", |group| group.requires("http")))]
#[command(after_help = "Environment:
  STANDARD_TOOL_TOKEN   the bearer token that every HTTP request must carry
  STANDARD_TOOL_LOG     off, error, warn (the default), info (a line for each call), debug or trace")]
pub(crate) struct Serve {
    /// Serve Streamable HTTP at /mcp, on PORT (loopback) or HOST:PORT
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    #[command(flatten)]
    exposure: Exposure,
    /// Advice on using the tools, for the client's model
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
}

impl Serve {
    pub(crate) async fn run(self, source: Source, identity: Identity) -> Result<(), Failure> {
        logging::log_to_stderr();
        let mut server = Server::new(source.tools)
            .context(source.context)
            .name(identity.name);
        server = identity.version.into_iter().fold(server, Server::version);
        server = self
            .instructions
            .or(source.instructions)
            .into_iter()
            .fold(server, Server::instructions);
        let Some(address) = self.http else {
            if stdin().is_terminal() {
                terminal::note(
                    "waiting for an MCP client on standard input; --http PORT serves over HTTP instead",
                );
            }
            return server.serve_stdio().await.map_err(exposure::failure);
        };

        let guard = self.exposure.guard()?;
        server = guard.hosts.into_iter().fold(server, Server::allow_host);
        server = guard.origins.into_iter().fold(server, Server::allow_origin);
        server = guard.token.into_iter().fold(server, Server::bearer_token);
        server = server.allow_unauthenticated(guard.allow_unauthenticated);
        let server = server
            .bind(exposure::address(&address))
            .await
            .map_err(exposure::failure)?;
        terminal::note(format!("serving MCP at http://{}/mcp", server.local_addr()));
        server.serve().await.map_err(exposure::failure)
    }
}
