//! `diff`.

mod report;
mod tools;

use clap::Args;
use standard_tool_mcp::list::{self, SavedList};
use standard_tool_schema::compare::Verdict;

use crate::{Failure, Source, files::read_file, terminal};

#[derive(Debug, Args)]
pub(crate) struct Diff {
    /// The earlier tools, as `list --json` saved them
    #[arg(value_name = "OLD", value_hint = clap::ValueHint::FilePath)]
    old: String,
    /// Print an array of {tool, path, kind, message, example}
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        let findings = tools::compare_sets(&read_list(&self.old)?, source);
        if self.json {
            terminal::print_json(&report::json(&findings))?;
        } else {
            terminal::print(&report::text(&findings))?;
        }
        match report::count(&findings, Verdict::Breaking) {
            0 => Ok(()),
            1 => Err(Failure::failed("1 change breaks callers")),
            count => Err(Failure::failed(format!("{count} changes break callers"))),
        }
    }
}

fn read_list(path: &str) -> Result<SavedList, Failure> {
    let unusable = |reason: String| {
        Failure::usage(format!(
            "{path}: {reason}. Save the earlier tools with `list --json`"
        ))
    };
    let json = serde_json::from_str(&read_file(path)?)
        .map_err(|error| unusable(format!("it is not JSON: {error}")))?;
    list::from_json(json).map_err(|error| unusable(error.to_string()))
}
