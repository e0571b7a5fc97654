//! The commands, and which module runs each.

use clap::{Arg, ArgMatches, Subcommand};
use clap_complete::Shell;

use crate::{
    Failure, Flag, Source, call, check, diff,
    flags::{Purpose, values_at_both_levels},
    identity::Identity,
    lint, providers, read,
    reshape::{self, Reshaping},
    search, select, serve, ui,
};

const EXIT_STATUS: &str = "Exit status: 0 done, 1 a tool failed, was refused, has an error or breaks callers, \
                           2 bad usage or invalid input, 3 the source is unreachable.";

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// List the tools, with their signatures and descriptions
    List(read::List),
    /// List the tools that best match some words
    Search(search::Search),
    /// Show one tool's fields, limits and result, with an example call
    Show(read::Show),
    /// Run a tool and print its result as JSON
    Call(call::Call),
    /// Print the JSON array that goes in a request's list of tools
    Export(providers::Export),
    /// Report what each provider's rules change or lose
    Check(check::Check),
    /// Report what is wrong with the tools as they are written, and how to fix it
    Lint(lint::Lint),
    /// Report what changed since a saved list, and whether it breaks a caller
    Diff(diff::Diff),
    /// Read a provider's response on standard input, run its calls, and print the items that carry the results
    Answer(providers::Answer),
    /// Print reference pages, or a compact list for a prompt
    Docs(read::Docs),
    /// Serve the tools over MCP, on standard input and output or over HTTP
    Serve(Box<serve::Serve>),
    /// Serve a page with a form for each tool
    Ui(ui::Ui),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
}

impl Command {
    pub(crate) async fn run(self, source: Source, identity: Identity) -> Result<(), Failure> {
        match self {
            Self::List(list) => list.run(&source),
            Self::Search(search) => search.run(&source),
            Self::Show(show) => show.run(&source, &identity),
            Self::Call(call) => call.run(&source).await,
            Self::Export(export) => export.run(&source.for_model()),
            Self::Check(check) => check.run(&source.for_model()),
            Self::Lint(lint) => lint.run(&source),
            Self::Diff(diff) => diff.run(&source),
            Self::Answer(answer) => answer.run(&source).await,
            Self::Docs(docs) => docs.run(&source),
            Self::Serve(serve) => serve.run(source, identity).await,
            Self::Ui(ui) => ui.run(source, identity).await,
            // It needs no tools, so it was answered before they were loaded.
            Self::Completions { .. } => Ok(()),
        }
    }

    /// Whether it is about one tool, so that the others' troubles are beside the point.
    pub(crate) fn names_one_tool(&self) -> bool {
        matches!(self, Self::Show(_) | Self::Call(_))
    }

    /// Whether it runs until a signal comes, and then finishes its calls by itself.
    pub(crate) fn is_server(&self) -> bool {
        matches!(self, Self::Serve(_) | Self::Ui(_))
    }

    pub(crate) fn purpose(&self, matches: &ArgMatches, reshaping: &Reshaping) -> Purpose {
        match self {
            Self::Show(_) | Self::Call(_) => {
                let name = values_at_both_levels(matches, "tool").concat();
                Purpose::One {
                    tool: reshaping.name_in_source(&name).to_owned(),
                    has_guards: reshaping.has_guards(),
                }
            }
            Self::Serve(serve) => Purpose::Serving {
                address: serve.address(),
            },
            Self::Ui(_) => Purpose::Form,
            _ => Purpose::All,
        }
    }
}

pub(crate) fn parser(identity: &Identity, own: &[Flag]) -> clap::Command {
    let mut parser = Command::augment_subcommands(clap::Command::new(&identity.name))
        .bin_name(&identity.name)
        .about(
            identity
                .about
                .clone()
                .unwrap_or_else(|| "Read, call and serve a set of tools".to_owned()),
        )
        .after_help(EXIT_STATUS)
        .subcommand_required(true)
        .arg_required_else_help(true);
    if let Some(version) = &identity.version {
        parser = parser.version(version);
    }
    let add_shared = |command: clap::Command| {
        command
            .args(select::args())
            .args(reshape::args())
            .mut_args(|arg| yield_name(arg, own))
            .args(own.iter().map(Flag::arg))
    };
    add_shared(parser).mut_subcommands(add_shared)
}

/// The program's own flag wins a name. The built-in one moves aside, to `--tool-NAME`.
fn yield_name(arg: Arg, own: &[Flag]) -> Arg {
    match arg.get_long() {
        Some(long) if own.iter().any(|flag| flag.name == long) => {
            let aside = format!("tool-{long}");
            yield_name(arg.long(aside), own)
        }
        _ => arg,
    }
}
