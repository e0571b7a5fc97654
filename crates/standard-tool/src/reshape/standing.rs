//! Globs and pins that are given once, on a command line or in a configuration, and hold for every
//! list that a source gives. They are shared with our other crates, and are no API.

use std::{collections::HashSet, fmt, sync::Arc};

use serde_json::Value;
use wildmatch::WildMatch;

use super::{ReshapeError, each::Reach, pin};
use crate::{
    Context, Error, Skipped, Tool, ToolSet,
    call::pin::{Secrecy, Supply},
};

/// How a source's tools are reshaped. An entry of a configuration has such rules, and so has the command line.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Which tools to keep.
    pub selection: Selection,
    /// The fields to fix and hide.
    pub pins: Vec<StandingPin>,
    /// Whether every undeclared field is refused, or none.
    pub is_closed: Option<bool>,
    /// The tools whose calls need approval.
    pub confirm: Vec<Glob>,
    /// Whether destructive tools need it too.
    pub confirms_destructive: bool,
    /// What is put before each name, after the globs have been matched.
    pub prefix: String,
    /// The bytes to which results and errors are cut.
    pub output_limit: Option<usize>,
}

impl Rules {
    /// Each glob, after the name of its setting.
    pub fn globs(&self) -> impl Iterator<Item = (&'static str, &Glob)> {
        let all = [
            ("only", &self.selection.only),
            ("exclude", &self.selection.exclude),
            ("confirm", &self.confirm),
        ];
        all.into_iter()
            .flat_map(|(key, globs)| globs.iter().map(move |glob| (key, glob)))
    }

    /// Reshapes one list. A tool that can't be pinned is skipped, and the reasons for that are returned.
    pub fn apply(&mut self, tools: &mut ToolSet, skipped: &mut Vec<Skipped>) -> Vec<String> {
        // Selecting first, so that a tool that is left out can't fail a pin.
        *tools = self.selection.apply(tools);
        skipped.retain(|tool| self.selection.keeps(tool.name()));
        let mut refusals = Vec::new();
        for pin in &mut self.pins {
            let (pinned, withdrawn) = pin.apply(tools);
            *tools = pinned;
            refusals.extend(withdrawn.iter().map(|tool| tool.reason().to_owned()));
            skipped.extend(withdrawn);
        }
        match self.is_closed {
            Some(true) => *tools = tools.closed(),
            Some(false) => *tools = tools.open(),
            None => {}
        }
        if self.confirms_destructive || !self.confirm.is_empty() {
            *tools = tools.needs_approval_if(|tool| {
                self.confirm.iter().any(|glob| glob.matches(tool.name()))
                    || (self.confirms_destructive && tool.meta().destructive() == Some(true))
            });
        }
        if !self.prefix.is_empty() {
            *tools = tools.prefixed(&self.prefix);
            skipped
                .iter_mut()
                .for_each(|tool| *tool = tool.prefixed(&self.prefix));
        }
        if let Some(bytes) = self.output_limit {
            *tools = tools.output_limit(bytes);
        }
        refusals
    }
}

/// Which tools to keep.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Without any, every name is kept.
    pub only: Vec<Glob>,
    /// These win over `only`.
    pub exclude: Vec<Glob>,
    /// Whether a tool must be marked read-only.
    pub read_only: bool,
}

impl Selection {
    /// Whether the globs accept this name.
    pub fn keeps(&self, name: &str) -> bool {
        let matches = |glob: &Glob| glob.matches(name);
        (self.only.is_empty() || self.only.iter().any(matches)) && !self.exclude.iter().any(matches)
    }

    /// The tools that are kept.
    pub fn apply(&self, tools: &ToolSet) -> ToolSet {
        tools.filter(|tool| {
            self.keeps(tool.name()) && (!self.read_only || tool.meta().read_only() == Some(true))
        })
    }
}

/// A pattern of names, with `*` and `?`.
#[derive(Clone, Debug)]
pub struct Glob {
    /// As it was written.
    pub text: String,
    pattern: WildMatch,
}

impl Glob {
    /// Any text is a glob.
    pub fn new(text: String) -> Self {
        let pattern = WildMatch::new(&text);
        Self { text, pattern }
    }

    /// Whether it matches a tool, or one of those that were skipped.
    pub fn is_used(&self, tools: &ToolSet, skipped: &[Skipped]) -> bool {
        let names = tools.real_tools().into_iter().map(Tool::name);
        names
            .chain(skipped.iter().map(Skipped::name))
            .any(|name| self.matches(name))
    }

    /// Whether it matches the whole of this name.
    pub fn matches(&self, name: &str) -> bool {
        self.pattern.matches(name)
    }

    /// Whether it matches any name that starts with `prefix`.
    pub fn could_match(&self, prefix: &str) -> bool {
        let mut pattern = self.text.chars();
        for letter in prefix.chars() {
            match pattern.next() {
                Some('*') => return true,
                Some(wanted) if wanted == letter || wanted == '?' => {}
                _ => return false,
            }
        }
        true
    }
}

/// The value for one field of one tool.
type SupplyFor = dyn Fn(&Tool, &str) -> Supply + Send + Sync;

/// A field that is pinned in each tool that has it, or ever had it.
#[derive(Clone)]
pub struct StandingPin {
    name: String,
    supply: Arc<SupplyFor>,
    secrecy: Secrecy,
    /// One of these that loses the field may have renamed it, which would leave it open.
    holders: HashSet<String>,
}

impl StandingPin {
    /// A pin that has seen no list yet. `value` is given a tool and its own name for the field.
    pub fn new(name: String, value: impl Fn(&Tool, &str) -> Value + Send + Sync + 'static) -> Self {
        Self::of(
            name,
            Arc::new(move |tool, field| pin::fixed(value(tool, field))),
        )
    }

    /// The same, with a value that is worked out for each call.
    pub fn computed(
        name: String,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        let supply = Supply::Computed(Arc::new(value));
        Self::of(name, Arc::new(move |_, _| supply.clone()))
    }

    fn of(name: String, supply: Arc<SupplyFor>) -> Self {
        Self {
            name,
            supply,
            secrecy: Secrecy::Public,
            holders: HashSet::new(),
        }
    }

    /// Says whether the value came from the environment. It may then be a key, so errors don't repeat it.
    #[must_use]
    pub fn from_environment(mut self, is_from_environment: bool) -> Self {
        if is_from_environment {
            self.secrecy = Secrecy::InErrors;
        }
        self
    }

    /// Makes it a secret pin.
    #[must_use]
    pub fn secret(mut self) -> Self {
        self.secrecy = Secrecy::Secret;
        self
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A pin that matches nothing is probably misspelt, and would leave the real field open.
    pub fn check_is_used(&self, tools: &ToolSet) -> Result<(), ReshapeError> {
        let change = pin::change(&self.name);
        let has_field = |tool: &&Tool| !change.spellings(tool).is_empty();
        match tools.real_tools().iter().any(has_field) {
            true => Ok(()),
            false => Err(change.unused(tools)),
        }
    }

    /// The pinned set, and the tools that are withdrawn from it.
    pub fn apply(&mut self, tools: &ToolSet) -> (ToolSet, Vec<Skipped>) {
        let mut withdrawn = Vec::new();
        let change = pin::change(&self.name);
        let apply =
            |tool: &Tool, name: &str| pin::pin(tool, name, (self.supply)(tool, name), self.secrecy);
        let kept = tools.filter_map(Reach::Real, |tool| {
            let mut names = change.spellings(tool);
            if !names.is_empty() {
                self.holders.insert(tool.name().to_owned());
            } else if self.holders.contains(tool.name()) {
                names.push(self.name.clone());
            }
            let pinned = change.each(tool.clone(), &names, &apply);
            pinned
                .map_err(|error| withdrawn.push(Skipped::new(tool.name(), error)))
                .ok()
        });
        (kept, withdrawn)
    }
}

/// Leaves out the value, which may be a secret.
impl fmt::Debug for StandingPin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StandingPin").field(&self.name).finish()
    }
}
