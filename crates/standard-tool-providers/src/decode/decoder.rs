use std::borrow::Cow;

use serde_json::Value;
use standard_tool::{Error, ErrorKind, Issue, Json};
use standard_tool_schema::{Budget, Document, Node, Types, digits};

use super::{repair::repair, text, undo};
use crate::{
    near_json,
    rewrite::{Recipe, Rewritten, TooLarge, plan::Plan, rewrite},
};

/// The way back from one rewritten schema.
pub(crate) struct Decoder {
    rewritten: Rewritten,
    original: Document,
    has_json_text: bool,
    /// The schema takes a string where its author meant an object or a list, so a valid value may need repair.
    implies_types: bool,
    declared_bytes: usize,
}

impl Decoder {
    pub(crate) fn new(original: Document, recipe: Recipe) -> Result<Self, TooLarge> {
        let rewritten = rewrite(&original, recipe)?;
        let is_implied = |node: &Node| !node.contains_key("type") && Types::implied(node).is_some();
        Ok(Self {
            implies_types: original.nodes().into_iter().any(is_implied),
            has_json_text: rewritten.plans.values().any(Plan::has_json_text),
            declared_bytes: rewritten.declared.size(),
            rewritten,
            original,
        })
    }

    pub(crate) fn recipe(&self) -> Recipe {
        self.rewritten.recipe
    }

    /// The value in the original form, with stand-ins and not yet validated. What was sent comes
    /// back too if it is in another form, for wording a later error.
    pub(crate) fn decode(&self, sent: Json) -> Result<(Value, Option<Json>), Error> {
        if self.rewritten.plans.is_empty() {
            return Ok((self.read(sent)?.0, None));
        }
        let (value, is_as_declared) = self.read(sent.clone())?;
        let mut value = undo::decode(&self.rewritten, self.declared_bytes, value)
            .map_err(|issue| Error::invalid_input([issue]))?;
        // JSON text, and a value that was sent in its original form, were out of sight the first time.
        if self.recipe().repairs && (self.has_json_text || !is_as_declared) {
            repair(&self.original, &mut value);
        }
        Ok((value, Some(sent)))
    }

    /// What [`decode`](Self::decode) would give, provided that the original schema accepts it.
    pub(crate) fn decode_text<'a>(&self, sent: &'a str) -> Option<Cow<'a, str>> {
        if self.implies_types && self.recipe().repairs {
            return None;
        }
        text::decode(&self.rewritten, sent)
    }

    /// The value, repaired, and whether each part of it has a declared type.
    fn read(&self, sent: Json) -> Result<(Value, bool), Error> {
        if !self.recipe().repairs {
            return Ok((digits::read_input(sent)?, true));
        }
        let mut value = match sent.as_text().map(near_json::parse) {
            Some(Ok(Value::Null)) => Value::Object(Default::default()),
            Some(Ok(value)) => value,
            _ => digits::read_input(sent)?,
        };
        let is_as_declared = repair(&self.rewritten.declared, &mut value);
        Ok((value, is_as_declared))
    }

    /// Gives a refusal's fields the names and places that they had in `sent`.
    pub(crate) fn as_sent(&self, error: Error, sent: &Json) -> Error {
        if error.kind() != ErrorKind::InvalidInput {
            return error;
        }
        let Ok((sent, _)) = self.read(sent.clone()) else {
            return error;
        };
        let budget = Budget::for_value(&sent, self.declared_bytes);
        let mut issues = Vec::new();
        for issue in error.issues() {
            // A message quotes a key between backticks.
            let pieces = issue.message().split('`');
            let pieces: Vec<&str> = pieces.map(|piece| self.rewritten.sent_key(piece)).collect();
            let path = budget.run(|| undo::locate(&self.rewritten, issue.path(), &sent));
            let path = path.unwrap_or_else(|_| issue.path().to_vec());
            issues.push(Issue::new(pieces.join("`")).with_path(path));
        }
        error.with_issues(issues)
    }
}
