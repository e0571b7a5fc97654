//! Globs and pins that are given once, on a command line or in a configuration, and hold for every
//! list that a source gives. They are shared with our other crates, and are no API.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::ops::argument::{Field, Unfit};
use wildmatch::WildMatch;

use super::ReshapeError;
use crate::{Tool, ToolSet};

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

    /// Whether it matches a tool, or one of those that were skipped, given with their reasons.
    pub fn is_used(&self, tools: &ToolSet, skipped: &[(String, String)]) -> bool {
        skipped.iter().any(|(name, _)| self.matches(name))
            || any(tools, |tool| self.matches(tool.name()))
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

/// A field that is pinned in each tool that has it, or ever had it.
#[derive(Clone, Debug)]
pub struct StandingPin {
    name: String,
    /// One of these that loses the field may have renamed it, which would leave it open.
    holders: HashSet<String>,
}

impl StandingPin {
    /// A pin of this field, which has seen no list yet.
    pub fn new(name: String) -> Self {
        let holders = HashSet::new();
        Self { name, holders }
    }

    /// A pin that matches nothing is probably misspelt, and would leave the real field open.
    pub fn check_is_used(&self, tools: &ToolSet) -> Result<(), ReshapeError> {
        if !any(tools, |tool| self.is_for(tool)) {
            // This refusal has the nearest name.
            tools.pin(&self.name, Value::Null)?;
        }
        Ok(())
    }

    /// The pinned set, and the tools that are withdrawn from it, each with the reason.
    pub fn apply(
        &mut self,
        tools: &ToolSet,
        value: impl Fn(&Tool) -> Value,
    ) -> (ToolSet, Vec<(String, String)>) {
        let mut withdrawn = Vec::new();
        let pinned = tools.try_map(|tool| {
            if !self.holders.contains(tool.name()) && !self.is_for(&tool) {
                return Ok(tool);
            }
            self.holders.insert(tool.name().to_owned());
            tool.pin(&self.name, value(&tool)).or_else(|error| {
                withdrawn.push((tool.name().to_owned(), error.to_string()));
                Ok(tool)
            })
        });
        let gone: HashSet<&str> = withdrawn.iter().map(|(name, _)| name.as_str()).collect();
        // No name has changed, so none clashes.
        let kept = pinned
            .unwrap_or_default()
            .filter(|tool| !gone.contains(tool.name()));
        (kept, withdrawn)
    }

    /// A schema that can't be read may have the field.
    fn is_for(&self, tool: &Tool) -> bool {
        match tool.input_json_schema() {
            Ok(Some(schema)) => !matches!(Field::find(schema, &self.name), Err(Unfit::Missing(_))),
            Ok(None) => false,
            Err(_) => true,
        }
    }
}

/// It looks behind a searchable set's two tools, as filters and pins do.
fn any<'a>(
    tools: impl IntoIterator<Item = &'a Tool>,
    holds: impl Fn(&Tool) -> bool + Copy,
) -> bool {
    tools.into_iter().any(|tool| match tool.front() {
        Some(front) => any(front.hidden.tools(), holds),
        None => holds(tool),
    })
}
