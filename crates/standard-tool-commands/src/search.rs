//! `search`, and the tools that need no searching for.

use std::num::NonZeroUsize;

use clap::Args;
use standard_tool::{
    __private::{Glob, LONGEST_QUERY},
    ToolSet,
};

use crate::{Failure, Source, read::List, terminal};

#[derive(Debug, Args)]
pub(crate) struct Search {
    /// Words on what the tool should do, or its name
    #[arg(required = true)]
    query: Vec<String>,
    /// The most tools to print
    #[arg(long, value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
    #[command(flatten)]
    list: List,
}

impl Search {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        let query = self.query.join(" ");
        if query.chars().count() > LONGEST_QUERY {
            return Err(Failure::usage(format!(
                "the query is longer than the limit of {LONGEST_QUERY} characters; a few words do"
            )));
        }
        let found = source.list.tools.search(&query, self.limit.get());
        if found.is_empty() {
            terminal::note("no tool matches; `list` shows them all");
        }
        let found = ToolSet::from_tools(found.into_iter().cloned()).map_err(Failure::failed)?;
        self.list.run(&Source::new(found))
    }
}

/// The globs of `--keep`, each of which must match a tool.
pub(crate) fn kept(globs: &[String], source: &Source) -> Result<Vec<Glob>, Failure> {
    let globs: Vec<Glob> = globs.iter().cloned().map(Glob::new).collect();
    let Some(idle) = globs
        .iter()
        .find(|glob| !glob.is_used(&source.list.tools, &source.list.skipped))
    else {
        return Ok(globs);
    };
    let problem = format!(
        "--keep '{}' matches no tool; `list` shows their names",
        idle.text
    );
    // The tool may yet join a source that changes, and a slip here exposes nothing.
    if source.feed.is_none() {
        return Err(Failure::usage(problem));
    }
    if !source.is_starting || source.absent.is_empty() {
        terminal::warn(problem);
    }
    Ok(globs)
}
