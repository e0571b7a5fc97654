//! `--pin`, `--closed`, `--open`, `--prefix` and `--output-limit`, and their order.

use std::collections::HashSet;

use clap::{Arg, ArgAction, ArgMatches};
use standard_tool::{
    __private::{Glob, Rules},
    Skipped,
};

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
    rules: Rules,
    unmatched: Unmatched,
    /// Whether the rules have met every server's list, or the wait for that is over.
    is_checked: bool,
    reported: Vec<Skipped>,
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
        let is_closed = match ["closed", "open"].map(|flag| is_set_at_either_level(matches, flag)) {
            [true, true] => return Err(Failure::usage("give --open or --closed, and not both")),
            [is_closed, is_open] => (is_closed || is_open).then_some(is_closed),
        };
        let rules = Rules {
            pins: pin::read_all(&values_at_both_levels(matches, "pin"))?,
            selection: select::read(matches),
            is_closed,
            confirm: values_at_both_levels(matches, "confirm")
                .into_iter()
                .map(Glob::new)
                .collect(),
            confirms_destructive: is_set_at_either_level(matches, "confirm_destructive"),
            prefix: values_at_both_levels(matches, "prefix")
                .pop()
                .unwrap_or_default(),
            output_limit: limit.map(read_limit).transpose()?,
        };
        Ok(Self {
            rules,
            unmatched: Unmatched::default(),
            is_checked: false,
            reported: Vec::new(),
        })
    }

    /// Whether a misspelling on the line could leave a tool or a field open.
    pub(crate) fn has_guards(&self) -> bool {
        !self.rules.pins.is_empty() || !self.rules.selection.exclude.is_empty()
    }

    /// The name of each pin.
    pub(crate) fn pinned(&self) -> Vec<String> {
        self.rules
            .pins
            .iter()
            .map(|pin| pin.name().to_owned())
            .collect()
    }

    /// What the source calls the tool that `list` shows under this name.
    pub(crate) fn name_in_source<'a>(&self, name: &'a str) -> &'a str {
        name.strip_prefix(&self.rules.prefix).unwrap_or(name)
    }

    /// Reshapes the source's list, and then each list that follows.
    pub(crate) fn apply(mut self, source: &mut Source) -> Result<(), Failure> {
        let feed = source.take_feed();
        source.is_starting &= feed.is_some();
        self.reshape(source)?;
        self.reported.clone_from(&source.list.skipped);
        if let Some(mut feed) = feed {
            let mut next = feed.next;
            feed.next = Box::new(move || Some(next()?.and_then(|source| self.follow(source))));
            source.feed = Some(feed.into());
        }
        Ok(())
    }

    fn follow(&mut self, mut source: Source) -> Result<Source, Failure> {
        self.reshape(&mut source)?;
        let known: HashSet<_> = self.reported.iter().collect();
        source
            .list
            .skipped
            .iter()
            .filter(|tool| !known.contains(tool))
            .for_each(terminal::warn_skipped);
        self.reported.clone_from(&source.list.skipped);
        Ok(source)
    }

    /// While the servers start, a fault is the line's. Afterwards it costs only the tools that it concerns.
    fn reshape(&mut self, source: &mut Source) -> Result<(), Failure> {
        let is_first = !self.is_checked && !source.is_edited;
        self.is_checked |= source.absent.is_empty() || !source.is_starting;
        if is_first {
            self.unmatched = Unmatched::find(&self.rules, source)?;
        }
        self.unmatched.withhold(source);
        let refusals = source.list.apply(&mut self.rules);
        if let Some(reason) = refusals.first().filter(|_| is_first && self.is_checked) {
            return Err(pin::refused(format!(
                "{reason}. Mend the pin, or --exclude the tool"
            )));
        }
        if self.rules.is_closed == Some(true) || !self.rules.pins.is_empty() {
            // The line asks about other schemas than those that were written.
            source.list.raw.clear();
        }
        source.servers = source
            .servers
            .drain()
            .map(|(tool, server)| (self.rules.prefix.clone() + &tool, server))
            .collect();
        (source.is_open, source.output_limit) =
            (self.rules.is_closed == Some(false), self.rules.output_limit);
        Ok(())
    }
}
