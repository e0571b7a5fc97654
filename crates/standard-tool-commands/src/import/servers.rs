//! `servers`. Arguments and paths often hold secrets, so it prints none.

use serde_json::{Value, json};
use standard_tool_config::ServerEntry;

use crate::{
    Failure, Flags,
    terminal::{print_json, print_table, warn},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Servers {
    /// Print an array of {name, transport, target, prefix, status, problem}
    #[arg(long)]
    json: bool,
}

impl Servers {
    pub(super) fn run(&self, flags: &Flags) -> Result<(), Failure> {
        let [path] = flags.get_all("config").collect::<Vec<_>>()[..] else {
            return Err(Failure::usage("`servers` needs one --config FILE"));
        };
        let config = super::gateway::read(path, flags)?;
        let entries = config.servers();
        if self.json {
            return print_json(&entries.iter().map(describe).collect());
        }
        print_table(&Vec::from_iter(entries.iter().map(row)))?;
        let in_use = entries.iter().filter(|entry| entry.is_enabled());
        in_use.filter_map(ServerEntry::problem).for_each(warn);
        Ok(())
    }
}

fn row(entry: &ServerEntry) -> [&str; 4] {
    [
        entry.name(),
        entry.transport().unwrap_or("-"),
        entry.target().unwrap_or("-"),
        status(entry),
    ]
}

fn describe(entry: &ServerEntry) -> Value {
    json!({
        "name": entry.name(),
        "transport": entry.transport(),
        "target": entry.target(),
        "prefix": entry.prefix(),
        "status": status(entry),
        "problem": entry.problem().map(ToString::to_string),
    })
}

fn status(entry: &ServerEntry) -> &'static str {
    if !entry.is_enabled() {
        "disabled"
    } else if entry.is_gateway() {
        "gateway"
    } else if entry.problem().is_some() {
        "unusable"
    } else {
        "enabled"
    }
}
