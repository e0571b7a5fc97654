//! `--only`, `--exclude` and `--read-only`.

use clap::{Arg, ArgAction, ArgMatches};
use wildmatch::WildMatch;

use crate::{
    Failure, Source,
    flags::{is_set_at_either_level, values_at_both_levels},
};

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

pub(crate) fn apply(matches: &ArgMatches, source: &mut Source) -> Result<(), Failure> {
    let globs = |id: &str| -> Vec<WildMatch> {
        values_at_both_levels(matches, id)
            .iter()
            .map(|g| WildMatch::new(g))
            .collect()
    };
    let (only, exclude, read_only) = (
        globs("only"),
        globs("exclude"),
        is_set_at_either_level(matches, "read-only"),
    );
    let names = || {
        source
            .tools
            .iter()
            .map(|tool| tool.name())
            .chain(source.skipped.iter().map(|(name, _)| name.as_str()))
    };
    if let Some(idle) = only
        .iter()
        .find(|glob| !names().any(|name| glob.matches(name)))
    {
        return Err(Failure::usage(format!(
            "--only '{idle}' matches no tool; `list` shows their names"
        )));
    }
    if let Some(idle) = exclude
        .iter()
        .find(|glob| !names().any(|name| glob.matches(name)))
    {
        crate::terminal::warn(format!("--exclude '{idle}' matches no tool"));
    }
    let keeps = |name: &str| {
        (only.is_empty() || only.iter().any(|glob| glob.matches(name)))
            && !exclude.iter().any(|glob| glob.matches(name))
    };
    source.tools = source
        .tools
        .filter(|tool| keeps(tool.name()) && (!read_only || tool.meta().read_only() == Some(true)));
    source.skipped.retain(|(name, _)| keeps(name));
    Ok(())
}
