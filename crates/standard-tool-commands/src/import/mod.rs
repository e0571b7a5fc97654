//! Tools from the source that the line names, and the commands that concern a source and not its tools.

mod clients;
mod doctor;
mod fetch;
mod file;
mod gateway;
mod headers;
mod install;
mod login;
mod openapi;
mod servers;
mod stdin;

use std::{process::ExitCode, time::Duration};

use clap::{Arg, ArgAction, ArgMatches, FromArgMatches, Subcommand};
use standard_tool_config::Config;

use crate::{Commands, Failure, Flag, Flags, Source};

const SOURCES: [&str; 4] = ["from", "mcp-command", "mcp-url", "config"];

impl Commands {
    /// Like [`run`](Self::run), with the tools of the source that the line names: `--from`, `--mcp-command`,
    /// `--mcp-url`, `--config`, or the command after `serve --`. This is all that the `standard-tool` binary is.
    #[must_use = "return it from `main`"]
    pub fn run_imported(mut self) -> ExitCode {
        self.imports = true;
        flags().into_iter().fold(self, Self::flag).run_with(load)
    }
}

#[rustfmt::skip]
fn flags() -> Vec<Flag> {
    vec![
        Flag::option("from", "FILE", "Source: an OpenAPI document or a saved tools/list result, from a file, a URL, or - for standard input"),
        Flag::option("mcp-command", "CMD", "Source: the MCP server that this command starts"),
        Flag::option("mcp-url", "URL", "Source: the MCP server at this URL"),
        Flag::option("config", "FILE", "Source: the servers of an MCP client's configuration, as SERVER_TOOL"),
        Flag::option("server", "NAME", "Use only this server of the configuration; may be repeated"),
        Flag::option("timeout", "SECONDS", "How long to wait for a remote source [default: 60; 30 to connect; none when serving one server]"),
        Flag::option("header", "HEADER", "'Name: value' for a remote source; ${VAR} comes from the environment"),
        Flag::option("header-env", "NAME=VAR", "A header whose whole value is in this variable, if that is set"),
        Flag::option("client-id", "ID", "OAuth: a registered client; $STANDARD_TOOL_CLIENT_SECRET has its secret"),
        Flag::option("client-metadata-url", "URL", "OAuth: a client metadata document that you host"),
        Flag::switch("client-credentials", "OAuth: get tokens without a person, by the secret or --client-key"),
        Flag::option("client-key", "FILE", "OAuth: the private key for --client-credentials, as PEM"),
        Flag::option("redirect-uri", "URI", "OAuth: the one that the client is registered with"),
        Flag::option("scope", "SCOPE", "OAuth: ask for this in place of the server's own choice; may be repeated"),
        Flag::option("base-url", "URL", "OpenAPI: where requests go, in place of the document's servers"),
        Flag::option("reference-root", "DIR", "OpenAPI: the folder within which references may read files [default: the document's]"),
        Flag::switch("check-output", "OpenAPI: give the tools output schemas, and hold responses to them"),
    ]
}

/// These load no tools.
#[derive(Debug, Subcommand)]
pub(crate) enum Management {
    /// List the servers of --config, without starting or contacting any
    Servers(servers::Servers),
    /// Sign in to the server of --mcp-url, or of --config and --server
    Login(login::Login),
    /// Revoke and forget that sign-in
    Logout,
    /// Put `serve` in front of each server, in your MCP clients' own files
    Install(install::Install),
    /// Undo `install`
    Uninstall(install::Target),
    /// Start each server of your MCP clients, and say what is wrong and what to do
    Doctor(doctor::Doctor),
}

impl Management {
    pub(crate) fn add_to(parser: clap::Command, flags: &[Flag]) -> clap::Command {
        let command = Arg::new("command")
            .value_name("COMMAND")
            .last(true)
            .num_args(1..)
            .help("Source: the MCP server that this command starts, word for word");
        let lazy = Arg::new("lazy").long("lazy").action(ArgAction::SetTrue);
        let lazy = lazy.help("With --config, start a server whose list is cached at its first use, and stop it after ten idle minutes");
        let parser = parser.mut_subcommands(|it| {
            if it.get_name() == "serve" {
                it.arg(&command).arg(&lazy)
            } else {
                it
            }
        });
        let own = Self::augment_subcommands(clap::Command::default());
        let takes = |command: &str, flag: &str| match command {
            "install" => flag == "server",
            "uninstall" => false,
            "doctor" => ["server", "timeout"].contains(&flag),
            _ => true,
        };
        let with_flags = |it: &clap::Command| {
            it.clone().args(
                flags
                    .iter()
                    .filter(|flag| takes(it.get_name(), &flag.name))
                    .map(Flag::arg),
            )
        };
        parser.subcommands(own.get_subcommands().map(with_flags))
    }

    pub(crate) fn read(matches: &ArgMatches) -> Option<Self> {
        Self::from_arg_matches(matches).ok()
    }

    pub(crate) async fn run(self, flags: Flags) -> Result<(), Failure> {
        match self {
            Self::Servers(servers) => servers.run(&flags).await,
            Self::Login(login) => login.run(&flags).await,
            Self::Logout => login::logout(&flags).await,
            Self::Install(install) => install.run(&flags),
            Self::Uninstall(target) => target.uninstall(&flags),
            Self::Doctor(doctor) => doctor.run(&flags).await,
        }
    }
}

async fn load(flags: Flags) -> Result<Source, Failure> {
    match source(&flags)? {
        ("from", path) => file::load(path, &flags).await,
        _ => gateway::load(flags).await,
    }
}

/// The flag that names the source, and its value.
fn source(flags: &Flags) -> Result<(&'static str, &str), Failure> {
    let mut given: Vec<_> = SOURCES
        .into_iter()
        .flat_map(|source| flags.get_all(source).map(move |value| (source, value)))
        .collect();
    given.extend(
        flags
            .command
            .first()
            .map(|program| ("--", program.as_str())),
    );
    if given.iter().any(|(source, _)| *source != "from") {
        openapi::refuse_flags(flags)?;
    }
    if flags.is_set("server") && !flags.is_set("config") {
        return Err(Failure::usage("--server names an entry of --config FILE"));
    }
    if let Some(flag) = login::FLAGS
        .iter()
        .find(|flag| flags.is_set(flag) && !flags.is_set("mcp-url"))
    {
        return Err(Failure::usage(format!(
            "--{flag} is for --mcp-url; an entry of a configuration has its own `oauth`"
        )));
    }
    if flags.is_lazy && !flags.is_set("config") {
        return Err(Failure::usage("--lazy is for the servers of --config FILE"));
    }
    match given[..] {
        [source] => Ok(source),
        _ => Err(Failure::usage(
            "name exactly one source: --from FILE, --mcp-command CMD, --mcp-url URL, --config FILE or serve -- COMMAND",
        )),
    }
}

/// Every source of MCP servers is a configuration.
fn config(flags: &Flags) -> Result<Config, Failure> {
    let (source, value) = source(flags)?;
    let mut config = match (source, flags.is_set("header") || flags.is_set("header-env")) {
        ("mcp-url", _) => Config::from_url_with(
            value.to_owned(),
            headers::as_text(flags)?,
            login::settings(flags)?,
        ),
        ("config", true) => {
            return Err(Failure::usage(
                "--header would reach every server; put it in the `headers` of one entry",
            ));
        }
        ("config", _) => gateway::read(value, flags)?,
        ("from", _) => {
            return Err(Failure::usage(
                "this command needs --mcp-url URL or --config FILE",
            ));
        }
        (_, true) => {
            return Err(Failure::usage(
                "--header is for a URL; a command reads its secrets from the environment",
            ));
        }
        ("--", _) => Config::from_command(value, &flags.command[1..]),
        _ => Config::from_command_line(value)
            .map_err(|problem| Failure::usage(format!("--mcp-command: {problem}")))?,
    };
    config = timeout(flags)?.into_iter().fold(config, Config::timeout);
    config = if flags.is_open { config.open() } else { config };
    Ok(if flags.is_lazy { config.lazy() } else { config })
}

fn timeout(flags: &Flags) -> Result<Option<Duration>, Failure> {
    let parse = |text: &str| {
        Duration::try_from_secs_f64(text.parse().ok()?)
            .ok()
            .filter(|time| !time.is_zero())
    };
    let invalid = || Failure::usage("--timeout takes a number of seconds above zero");
    flags
        .get("timeout")
        .map(|text| parse(text).ok_or_else(invalid))
        .transpose()
}
