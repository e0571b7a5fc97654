//! An entry's own rules, over each list that its server gives.

use std::collections::HashSet;

use standard_tool::{__private::StandingPin, Skipped, ToolSet};

use crate::{
    ConfigError,
    plan::{Pin, Rules},
};

/// A server's tools, and those that are left out.
#[derive(Clone, Default)]
pub(super) struct List {
    pub(super) tools: ToolSet,
    pub(super) skipped: Vec<Skipped>,
}

pub(super) struct Shaper {
    rules: Rules,
    prefix: String,
    /// One for each of the rules' pins.
    pins: Vec<StandingPin>,
    /// Whether a list has shown that the rules are spelt right. Until then a fault fails the entry,
    /// and afterwards it costs only the tool that has changed.
    is_proven: bool,
}

impl Shaper {
    pub(super) fn new(rules: Rules, prefix: String) -> Self {
        let standing = |pin: Pin| {
            StandingPin::new(pin.name, move |_, _| pin.value.clone())
                .from_environment(pin.is_from_environment)
        };
        Self {
            pins: rules.pins.iter().cloned().map(standing).collect(),
            rules,
            prefix,
            is_proven: false,
        }
    }

    /// Pins, closes, selects, prefixes, and limits the output.
    pub(super) fn apply(&mut self, list: List) -> Result<List, ConfigError> {
        if !self.is_proven {
            self.check(&list)?;
        }
        // Selecting early gives the same tools, and one that is left out can't fail a pin.
        let List {
            mut tools,
            mut skipped,
        } = self.select(list);
        for pin in &mut self.pins {
            let (pinned, withdrawn) = pin.apply(&tools);
            if let Some(reason) = withdrawn
                .first()
                .filter(|_| !self.is_proven)
                .map(Skipped::reason)
            {
                return Err(ConfigError::invalid(format!(
                    "{reason}. Mend the `pin`, or `exclude` the tool"
                )));
            }
            tools = pinned;
            skipped.extend(withdrawn);
        }
        self.is_proven = true;

        tools = if self.rules.is_closed == Some(false) {
            tools.open()
        } else {
            tools.closed()
        };
        tools = tools.prefixed(&self.prefix);
        let skipped = skipped.iter().map(|it| it.prefixed(&self.prefix)).collect();
        if let Some(bytes) = self.rules.output_limit {
            tools = tools.output_limit(bytes);
        }
        Ok(List { tools, skipped })
    }

    /// The client's own lists are not checked: it accepts names that are out of date, so we do.
    fn check(&self, List { tools, skipped }: &List) -> Result<(), ConfigError> {
        for pin in &self.pins {
            pin.check_is_used(tools).map_err(ConfigError::invalid)?;
        }
        let selection = &self.rules.selection;
        for (key, globs) in [("only", &selection.only), ("exclude", &selection.exclude)] {
            if let Some(idle) = globs.iter().find(|glob| !glob.is_used(tools, skipped)) {
                return Err(ConfigError::invalid(format!(
                    "`{key}` has '{}', which matches no tool; write the server's own names, without the prefix",
                    idle.text
                )));
            }
        }
        Ok(())
    }

    fn select(&self, List { tools, mut skipped }: List) -> List {
        let rules = &self.rules;
        let allowed: Option<HashSet<&String>> = rules.allowed.as_ref().map(HashSet::from_iter);
        let denied: HashSet<&String> = HashSet::from_iter(&rules.denied);
        let client_keeps = |name: &String| {
            allowed.as_ref().is_none_or(|names| names.contains(name)) && !denied.contains(name)
        };
        let tools = tools.filter(|tool| client_keeps(&tool.name().to_owned()));
        skipped
            .retain(|it| client_keeps(&it.name().to_owned()) && rules.selection.keeps(it.name()));
        List {
            tools: rules.selection.apply(&tools),
            skipped,
        }
    }
}
