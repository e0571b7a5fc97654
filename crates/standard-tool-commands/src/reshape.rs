//! `--pin`, `--closed`, `--prefix` and `--output-limit`, and their order.

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

use crate::{
    Failure, Source,
    flags::{is_set_at_either_level, values_at_both_levels},
    pin::Pin,
    select,
};

pub(crate) fn args() -> [Arg; 4] {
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
            .help("Refuse the fields that a tool doesn't declare"),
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
    pins: Vec<Pin>,
    is_closed: bool,
    prefix: Option<String>,
    output_limit: Option<usize>,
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
            pins: Pin::read_all(&values_at_both_levels(matches, "pin"))?,
            is_closed: is_set_at_either_level(matches, "closed"),
            prefix: values_at_both_levels(matches, "prefix").pop(),
            output_limit: limit.map(read_limit).transpose()?,
        })
    }

    /// The name and value of each pin.
    pub(crate) fn pins(&self) -> Vec<(String, Value)> {
        let named = |pin: &Pin| (pin.name.clone(), pin.value.clone());
        self.pins.iter().map(named).collect()
    }

    /// Pins, closes, selects, prefixes, and limits the output.
    pub(crate) fn apply(&self, matches: &ArgMatches, source: &mut Source) -> Result<(), Failure> {
        let pins: &[Pin] = if source.is_pinned { &[] } else { &self.pins };
        for pin in pins {
            pin.check_is_used(&source.tools)?;
        }
        // Selecting early gives the same tools, and one that is left out can't fail a pin.
        select::apply(matches, source)?;
        for pin in pins {
            source.tools = pin.apply(&source.tools)?;
        }
        if self.is_closed {
            source.tools = source.tools.closed();
        }
        if let Some(prefix) = &self.prefix {
            source.tools = source.tools.prefixed(prefix);
            for (name, _) in &mut source.skipped {
                name.insert_str(0, prefix);
            }
        }
        if let Some(bytes) = self.output_limit {
            source.tools = source.tools.output_limit(bytes);
            source.output_limit = Some(bytes);
        }
        Ok(())
    }
}
