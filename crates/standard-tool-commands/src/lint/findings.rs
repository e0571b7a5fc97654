//! Faults, each once, with all the providers that they concern.

use std::collections::{HashMap, HashSet};

use standard_tool_schema::lint::Fault;

pub(super) struct Finding {
    /// Empty for the list as a whole.
    pub(super) tool: String,
    pub(super) fault: Fault,
    /// Those that would refuse the tool for it.
    pub(super) providers: Vec<&'static str>,
}

impl Finding {
    pub(super) fn is_error(&self) -> bool {
        self.fault.rule.is_error
    }

    pub(super) fn severity(&self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

/// The findings of one tool.
pub(super) struct Findings<'a> {
    tool: &'a str,
    found: Vec<Finding>,
    positions: HashMap<Fault, usize>,
}

impl<'a> Findings<'a> {
    pub(super) fn of(tool: &'a str) -> Self {
        Self {
            tool,
            found: Vec::new(),
            positions: HashMap::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        faults: impl IntoIterator<Item = Fault>,
        providers: &[&'static str],
    ) {
        for fault in faults {
            let position = *self
                .positions
                .entry(fault.clone())
                .or_insert(self.found.len());
            if position == self.found.len() {
                self.found.push(Finding {
                    tool: self.tool.to_owned(),
                    fault,
                    providers: Vec::new(),
                });
            }
            let known = &mut self.found[position].providers;
            for provider in providers {
                if !known.contains(provider) {
                    known.push(provider);
                }
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.found.iter()
    }

    /// Errors first.
    pub(super) fn finish(mut self) -> Vec<Finding> {
        self.found.sort_by_key(|found| !found.is_error());
        self.found
    }
}

/// Takes out each warning that an error's fix would settle too.
pub(super) fn drop_needless_warnings(findings: &mut Vec<Finding>) {
    let key = |found: &Finding| (found.tool.clone(), found.fault.fix.clone());
    let errors = findings.iter().filter(|found| found.is_error());
    let settled: HashSet<_> = errors.map(key).collect();
    findings.retain(|found| found.is_error() || !settled.contains(&key(found)));
}
