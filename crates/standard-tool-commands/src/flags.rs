use std::{collections::HashMap, fmt};

use clap::{Arg, ArgAction, ArgMatches};

/// An option of your own, accepted anywhere on the line.
///
/// It keeps its name even where a built-in option has it, so an option that a later release adds can't break yours.
#[derive(Clone, Debug)]
#[must_use]
pub struct Flag {
    pub(crate) name: String,
    help: String,
    value_name: Option<String>,
}

impl Flag {
    /// `--name`, without a value.
    pub fn switch(name: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            name: name.into().trim_start_matches('-').to_owned(),
            help: help.into(),
            value_name: None,
        }
    }

    /// `--name VALUE`, which may be repeated.
    pub fn option(
        name: impl Into<String>,
        value_name: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            value_name: Some(value_name.into()),
            ..Self::switch(name, help)
        }
    }

    pub(crate) fn arg(&self) -> Arg {
        let arg = Arg::new(format!("own:{}", self.name))
            .long(&self.name)
            .help(&self.help);
        match &self.value_name {
            Some(value_name) => arg.value_name(value_name).action(ArgAction::Append),
            None => arg.action(ArgAction::SetTrue),
        }
    }
}

/// The values of your own [`Flag`]s.
#[derive(Clone, Default)]
#[cfg_attr(
    not(feature = "import"),
    expect(dead_code, reason = "only imported sources ask")
)]
pub struct Flags {
    own: HashMap<String, Vec<String>>,
    /// The names of `--pin`.
    pub(crate) pinned: Vec<String>,
    pub(crate) is_open: bool,
    pub(crate) is_lazy: bool,
    /// What follows `serve --`.
    pub(crate) command: Vec<String>,
    pub(crate) purpose: Purpose,
}

/// What the command needs of a source.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    not(feature = "import"),
    expect(dead_code, reason = "only imported sources ask")
)]
pub(crate) enum Purpose {
    /// Every tool, once.
    #[default]
    All,
    /// One tool.
    One {
        /// The name that the source gives it.
        tool: String,
        /// Whether a `--pin` or an `--exclude` must first be checked against all the tools.
        has_guards: bool,
    },
    /// Every tool, for as long as it runs.
    Form,
    /// The same, and all else that an MCP server offers.
    Serving {
        /// Where it offers MCP over HTTP, as `HOST:PORT`.
        address: Option<String>,
    },
}

impl Flags {
    /// Whether the flag was given.
    pub fn is_set(&self, name: &str) -> bool {
        self.own.contains_key(name)
    }

    /// The flag's last value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).last()
    }

    /// Each value of the flag, in order.
    pub fn get_all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.own.get(name).into_iter().flatten().map(String::as_str)
    }

    /// Gathers the values from before and after the command's name.
    pub(crate) fn read(
        declared: &[Flag],
        matches: &ArgMatches,
        pinned: Vec<String>,
        purpose: Purpose,
    ) -> Self {
        let mut flags = Self {
            own: HashMap::new(),
            pinned,
            is_open: is_set_at_either_level(matches, "open"),
            is_lazy: is_set_at_either_level(matches, "lazy"),
            command: values_at_both_levels(matches, "command"),
            purpose,
        };
        for flag in declared {
            let id = format!("own:{}", flag.name);
            if flag.value_name.is_some() {
                let values = values_at_both_levels(matches, &id);
                flags
                    .own
                    .extend((!values.is_empty()).then(|| (flag.name.clone(), values)));
            } else if is_set_at_either_level(matches, &id) {
                flags.own.insert(flag.name.clone(), Vec::new());
            }
        }
        flags
    }
}

/// clap's global options let the values after a command replace those before it, so each level has its own copy.
pub(crate) fn values_at_both_levels(matches: &ArgMatches, id: &str) -> Vec<String> {
    levels(matches)
        .filter_map(|level| level.try_get_many::<String>(id).ok()?)
        .flatten()
        .cloned()
        .collect()
}

pub(crate) fn is_set_at_either_level(matches: &ArgMatches, id: &str) -> bool {
    levels(matches).any(|level| matches!(level.try_get_one(id), Ok(Some(true))))
}

fn levels(matches: &ArgMatches) -> impl Iterator<Item = &ArgMatches> {
    std::iter::once(matches).chain(matches.subcommand().map(|(_, command)| command))
}

/// Shows the names alone, since the values may be secrets.
impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Flags ")?;
        f.debug_set().entries(self.own.keys()).finish()
    }
}
