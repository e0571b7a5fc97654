//! `--pin`, `--closed`, `--open`, `--prefix` and `--output-limit`, and their order.

use std::collections::HashSet;

use clap::{Arg, ArgAction, ArgMatches};
use standard_tool::{
    __private::{Selection, StandingPin},
    Skipped,
};
use tokio::sync::mpsc;

use crate::{
    Failure, Source,
    flags::{is_set_at_either_level, values_at_both_levels},
    pin, select, terminal,
    unmatched::Unmatched,
};

pub(crate) fn args() -> [Arg; 5] {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name(value)
            .action(ArgAction::Append)
            .help(help)
    };
    [
        option(
            "pin",
            "FIELD",
            "Fix an argument and hide it, as name=value or name:=JSON; may be repeated",
        ),
        Arg::new("closed")
            .long("closed")
            .action(ArgAction::SetTrue)
            .help("Refuse every undeclared field, at any depth, and say so in the schemas"),
        Arg::new("open")
            .long("open")
            .action(ArgAction::SetTrue)
            .help("Let undeclared fields pass, where a tool's schema allows them"),
        option("prefix", "TEXT", "Put this before each tool's name"),
        option(
            "output-limit",
            "BYTES",
            "Cut each result and error to this many bytes of text",
        ),
    ]
    .map(|arg| arg.help_heading("Reshaping tools"))
}

/// What the line asks for. It is read before any tool is loaded.
pub(crate) struct Reshaping {
    pins: Vec<StandingPin>,
    selection: Selection,
    is_closed: bool,
    is_open: bool,
    prefix: Option<String>,
    output_limit: Option<usize>,
    unmatched: Unmatched,
}

impl Reshaping {
    pub(crate) fn read(matches: &ArgMatches) -> Result<Self, Failure> {
        let read_limit = |text: String| match text.parse() {
            Ok(bytes @ 1..) => Ok(bytes),
            _ => Err(Failure::usage(
                "--output-limit takes a whole number of bytes above zero",
            )),
        };
        let limit = values_at_both_levels(matches, "output-limit").pop();
        Ok(Self {
            pins: pin::read_all(&values_at_both_levels(matches, "pin"))?,
            is_open: is_set_at_either_level(matches, "open"),
            selection: select::read(matches),
            is_closed: is_set_at_either_level(matches, "closed"),
            prefix: values_at_both_levels(matches, "prefix").pop(),
            output_limit: limit.map(read_limit).transpose()?,
            unmatched: Unmatched::default(),
        })
    }

    /// Whether a misspelling on the line could leave a tool or a field open.
    pub(crate) fn has_guards(&self) -> bool {
        !self.pins.is_empty() || !self.selection.exclude.is_empty()
    }

    /// The name of each pin.
    pub(crate) fn pinned(&self) -> Vec<String> {
        self.pins.iter().map(|pin| pin.name().to_owned()).collect()
    }

    /// What the source calls the tool that `list` shows under this name.
    pub(crate) fn name_in_source<'a>(&self, name: &'a str) -> &'a str {
        let prefix = self.prefix.as_deref().unwrap_or_default();
        name.strip_prefix(prefix).unwrap_or(name)
    }

    /// Reshapes the source's list, where a fault is the line's, and then each list that follows.
    pub(crate) fn apply(mut self, source: &mut Source) -> Result<(), Failure> {
        if self.is_open && self.is_closed {
            return Err(Failure::usage("give --open or --closed, and not both"));
        }
        self.unmatched = Unmatched::find(&self.pins, &self.selection, source)?;
        if let Some(reason) = self.reshape(source).first() {
            return Err(pin::refused(format!(
                "{reason}. Mend the pin, or --exclude the tool"
            )));
        }
        if let Some(lists) = source.updates.take() {
            let (reshaped, updates) = mpsc::channel(1);
            tokio::spawn(self.follow(source.skipped.clone(), lists, reshaped));
            source.updates = Some(updates);
        }
        Ok(())
    }

    /// By now a server is running, so a fault costs only the tools that it concerns.
    async fn follow(
        mut self,
        mut reported: Vec<Skipped>,
        mut lists: mpsc::Receiver<Source>,
        reshaped: mpsc::Sender<Source>,
    ) {
        while let Some(mut source) = lists.recv().await {
            self.unmatched.withhold(&mut source);
            self.reshape(&mut source);
            let known: HashSet<_> = reported.iter().collect();
            for tool in source.skipped.iter().filter(|tool| !known.contains(tool)) {
                terminal::warn_skipped(tool);
            }
            reported.clone_from(&source.skipped);
            if reshaped.send(source).await.is_err() {
                return;
            }
        }
    }

    /// Pins, closes, selects, prefixes, and limits the output. A tool that can't be pinned is
    /// skipped, and the reasons for that are returned.
    fn reshape(&mut self, source: &mut Source) -> Vec<String> {
        // Selecting early gives the same tools, and one that is left out can't fail a pin.
        source.tools = self.selection.apply(&source.tools);
        source
            .skipped
            .retain(|tool| self.selection.keeps(tool.name()));
        let mut refusals = Vec::new();
        for pin in &mut self.pins {
            let (pinned, withdrawn) = pin.apply(&source.tools);
            source.tools = pinned;
            refusals.extend(withdrawn.iter().map(|tool| tool.reason().to_owned()));
            source.skipped.extend(withdrawn);
        }
        if self.is_closed {
            source.tools = source.tools.closed();
        }
        if self.is_open {
            source.tools = source.tools.open();
            source.is_open = true;
        }
        if self.is_closed || !self.pins.is_empty() {
            // The line asks about other schemas than those that were written.
            source.raw_lists.clear();
        }
        if let Some(prefix) = &self.prefix {
            source.tools = source.tools.prefixed(prefix);
            for tool in &mut source.skipped {
                *tool = tool.prefixed(prefix);
            }
            for list in &mut source.raw_lists {
                list.add_prefix(prefix);
            }
        }
        if let Some(bytes) = self.output_limit {
            source.tools = source.tools.output_limit(bytes);
            source.output_limit = Some(bytes);
        }
        refusals
    }
}
