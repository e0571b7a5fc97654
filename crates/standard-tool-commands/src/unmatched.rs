//! A `--pin`, `--only`, `--exclude` or `--confirm` that matches no tool, and so is probably misspelt.
//!
//! If a server has not connected yet, the option is checked when it does. If it still matches nothing,
//! that server's tools are withheld.

use standard_tool::{
    __private::{Glob, Rules, StandingPin},
    Skipped,
};

use crate::{Failure, Source, terminal};

enum Rule {
    Pin(StandingPin),
    /// With its flag's name.
    Glob(&'static str, Glob),
}

impl Rule {
    /// What to say of it, unless it matches.
    fn complaint(&self, source: &Source) -> Option<String> {
        let idle = |glob: &Glob| !glob.is_used(&source.list.tools, &source.list.skipped);
        match self {
            Self::Pin(pin) => {
                let error = pin.check_is_used(&source.list.tools).err()?;
                Some(format!("--pin: {error}"))
            }
            Self::Glob(flag, glob) if idle(glob) => Some(format!(
                "--{flag} '{}' matches no tool; `list` shows their names",
                glob.text
            )),
            _ => None,
        }
    }

    fn could_concern(&self, prefix: &str) -> bool {
        match self {
            Self::Pin(_) => true,
            Self::Glob(_, glob) => glob.could_match(prefix),
        }
    }
}

/// An option whose verdict waits.
struct Waiting {
    rule: Rule,
    /// The prefixes of the servers that it could concern, and that were absent at the start.
    late: Vec<String>,
    /// Those of them that have not been seen since.
    unseen: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Unmatched(Vec<Waiting>);

impl Unmatched {
    /// Checks each option against the first list.
    pub(crate) fn find(rules: &Rules, source: &Source) -> Result<Self, Failure> {
        let globs = rules
            .globs()
            .map(|(flag, glob)| Rule::Glob(flag, glob.clone()));
        let rules = rules.pins.iter().cloned().map(Rule::Pin).chain(globs);
        let mut waiting = Vec::new();
        for rule in rules {
            let Some(complaint) = rule.complaint(source) else {
                continue;
            };
            let mut late = source.absent.clone();
            late.retain(|prefix| rule.could_concern(prefix));
            if !late.is_empty() {
                if !matches!(rule, Rule::Glob("only", _)) && !source.is_down && !source.is_starting
                {
                    terminal::warn(format!("{complaint} (not every server is running)"));
                }
                let unseen = late.clone();
                waiting.push(Waiting { rule, late, unseen });
            } else {
                return Err(Failure::usage(complaint));
            }
        }
        Ok(Self(waiting))
    }

    /// Checks the options that still wait against a later list.
    pub(crate) fn withhold(&mut self, source: &mut Source) {
        let mut refuted = Vec::new();
        for mut waiting in std::mem::take(&mut self.0) {
            let Some(complaint) = waiting.rule.complaint(source) else {
                continue;
            };
            waiting
                .unseen
                .retain(|prefix| source.absent.contains(prefix));
            match (&waiting.rule, waiting.unseen.is_empty()) {
                // An idle `--only` exposes nothing.
                (Rule::Glob("only", _), true) => {
                    terminal::warn(complaint);
                    continue;
                }
                (Rule::Glob("only", _), false) => {}
                (_, true) => refuted.push((waiting.late.clone(), complaint)),
                // Any tools that these have come from a cache.
                (_, false) => refuted.push((waiting.unseen.clone(), complaint)),
            }
            self.0.push(waiting);
        }
        for (prefixes, complaint) in refuted {
            let is_late = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
            for tool in source.list.tools.iter().filter(|tool| is_late(tool.name())) {
                source
                    .list
                    .skipped
                    .push(Skipped::new(tool.name(), &complaint));
            }
            source.list.tools = source.list.tools.filter(|tool| !is_late(tool.name()));
        }
    }
}
