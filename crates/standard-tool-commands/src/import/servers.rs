//! `servers`. Arguments and paths often hold secrets, so it prints none.

use serde_json::json;
use standard_tool_config::ServerEntry;

use crate::{
    Failure, Flags,
    terminal::{print_json, print_table, warn},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Servers {
    /// Print an array of {name, transport, target, prefix, status, problem, signedIn}
    #[arg(long)]
    json: bool,
}

struct Row<'a> {
    entry: &'a ServerEntry,
    problem: Option<String>,
    /// `None` if it has no use for a sign-in.
    is_signed_in: Option<bool>,
}

impl Servers {
    pub(super) async fn run(&self, flags: &Flags) -> Result<(), Failure> {
        let config = super::config(flags)?;
        let mut rows = Vec::new();
        for (entry, unwrapped) in config
            .servers()
            .iter()
            .zip(config.clone().unwrapped().servers())
        {
            rows.push(Row::of(entry, unwrapped).await);
        }
        if self.json {
            return print_json(&rows.iter().map(Row::json).collect());
        }
        print_table(&Vec::from_iter(rows.iter().map(Row::cells)))?;
        rows.iter()
            .filter(|row| row.entry.is_enabled())
            .filter_map(|row| row.problem.as_ref())
            .for_each(warn);
        Ok(())
    }
}

impl<'a> Row<'a> {
    async fn of(entry: &'a ServerEntry, unwrapped: &ServerEntry) -> Self {
        let about =
            |problem: &dyn std::fmt::Display| format!("server `{}`: {problem}", entry.name());
        let missing = entry
            .lacks_program()
            .then(|| about(&"its program can't be found; install it, or give its whole path"));
        let mut row = Self {
            entry,
            problem: entry.problem().map(ToString::to_string).or(missing),
            is_signed_in: None,
        };
        if let Some((url, oauth)) = unwrapped.oauth() {
            row.is_signed_in = Some(
                oauth
                    .is_signed_in(url)
                    .await
                    .inspect_err(|error| warn(about(error)))
                    .unwrap_or(false),
            );
        }
        row
    }

    fn cells(&self) -> [&str; 5] {
        let signed_in = if self.is_signed_in == Some(true) {
            "signed in"
        } else {
            ""
        };
        [
            self.entry.name(),
            self.entry.transport().unwrap_or("-"),
            self.entry.target().unwrap_or("-"),
            self.status(),
            signed_in,
        ]
    }

    fn json(&self) -> serde_json::Value {
        let mut fields = json!({
            "name": self.entry.name(),
            "transport": self.entry.transport(),
            "target": self.entry.target(),
            "prefix": self.entry.prefix(),
            "status": self.status(),
            "problem": self.problem,
        });
        if let Some(is_signed_in) = self.is_signed_in {
            fields["signedIn"] = is_signed_in.into();
        }
        fields
    }

    fn status(&self) -> &'static str {
        if !self.entry.is_enabled() {
            "disabled"
        } else if self.entry.is_gateway() {
            "gateway"
        } else if self.entry.problem().is_some() {
            "unusable"
        } else {
            "enabled"
        }
    }
}
