//! `--only`, `--exclude` and `--read-only`.

use clap::{Arg, ArgAction, ArgMatches};
use standard_tool::__private::{Glob, Selection};

use crate::flags::{is_set_at_either_level, values_at_both_levels};

pub(crate) fn args() -> [Arg; 3] {
    let glob = |name: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name("GLOB")
            .action(ArgAction::Append)
            .help(help)
    };
    [
        glob(
            "only",
            "Keep only the tools whose name matches, as in 'get_*'; may be repeated",
        ),
        glob(
            "exclude",
            "Leave out the tools whose name matches; may be repeated",
        ),
        Arg::new("read-only")
            .long("read-only")
            .action(ArgAction::SetTrue)
            .help("Keep only the tools marked read-only"),
    ]
    .map(|arg| arg.help_heading("Selecting tools"))
}

pub(crate) fn read(matches: &ArgMatches) -> Selection {
    let globs = |id: &str| {
        let texts = values_at_both_levels(matches, id);
        texts.into_iter().map(Glob::new).collect()
    };
    Selection {
        only: globs("only"),
        exclude: globs("exclude"),
        read_only: is_set_at_either_level(matches, "read-only"),
    }
}
