//! The Check stage: undeclared fields, restrictions, and the schema.

use std::{borrow::Cow, collections::HashSet};

use serde_json::Value;
use standard_tool_schema::{
    digits,
    ops::{close::Refuse, equality::is_among},
    validate::finish_issues,
};

use super::{Input, Undeclared, Validation};
use crate::{
    Context, Error, ErrorKind, Issue, Json, PathSegment,
    call::{
        pin::{Pins, Supply, refused_pin},
        redact::Redactor,
    },
};

impl Input {
    /// The handler's input, from arguments that have every pin.
    ///
    /// A hand-written tool validates for itself. If the call `is_doubted`, because a person or a
    /// provider is promised valid arguments, they are held to its JSON Schema here as well.
    pub(crate) async fn check(
        &self,
        filled: Json,
        pins: &Pins,
        is_doubted: bool,
        context: &Context,
    ) -> Result<Json, Error> {
        if filled.as_text().is_some_and(|text| self.accepts_text(text)) {
            return Ok(filled);
        }
        let checked = Box::pin(self.check_tree(digits::read_input(filled)?, pins, is_doubted));
        checked
            .await
            .map_err(|error| Redactor::of(context).error(error))
    }

    /// Whether text that [can pass](Self::can_pass_as_text) is sure to be good.
    pub(crate) fn accepts_text(&self, text: &str) -> bool {
        let checker = self.source.whole_checker();
        self.source.schema.is_none()
            || checker.is_some_and(|it| it.accepts_text(text, self.refuses()))
    }

    async fn check_tree(
        &self,
        filled: Value,
        pins: &Pins,
        is_doubted: bool,
    ) -> Result<Json, Error> {
        let Some(schema) = &self.source.schema else {
            return Ok(digits::release(filled));
        };
        self.check_rules(&filled)?;
        let explain = |error, filled: &Value| self.explain(error, filled, pins);
        if let Some(checker) = self.source.whole_checker() {
            checker
                .check(&filled)
                .map_err(|error| explain(error, &filled))?;
        } else if self.source.validation != Validation::ByTool {
            let kept = self.reshaped.is_some().then(|| filled.clone());
            let verdict = schema.validate(digits::release(filled)).await;
            return verdict.map_err(|error| explain(error, &kept.unwrap_or_default()));
        } else if is_doubted || self.reshaped.is_some() {
            self.check_declared(&filled)?;
        }
        Ok(digits::release(filled))
    }

    /// What can be known with no context and no waiting, of arguments that have no pin.
    pub(crate) fn preview(&self, arguments: &Value) -> Result<(), Error> {
        self.check_rules(&self.with_fixed_pins(arguments))?;
        self.check_declared(arguments)
    }

    /// The verdict of the tool's own schema, unless a computed pin is lacking for that.
    pub(crate) async fn confirm(&self, arguments: &Value) -> Result<(), Error> {
        let filled = self.with_fixed_pins(arguments);
        self.check_rules(&filled)?;
        let is_whole = self
            .pins
            .iter()
            .all(|pin| matches!(pin.supply, Supply::Fixed(_)));
        match &self.source.schema {
            Some(schema) if is_whole => {
                let verdict = schema
                    .validate(digits::release(Value::clone(&filled)))
                    .await;
                verdict
                    .map(drop)
                    .map_err(|error| self.explain(error, &filled, &self.pin_values(None)))
            }
            _ => self.check_declared(arguments),
        }
    }

    /// Whether arguments that have no pin keep to the restrictions and the rule on undeclared fields.
    pub(crate) fn keeps_to_rules(&self, arguments: &Value) -> bool {
        self.check_rules(&self.with_fixed_pins(arguments)).is_ok()
    }

    fn with_fixed_pins<'a>(&self, arguments: &'a Value) -> Cow<'a, Value> {
        if self.pins.is_empty() {
            return Cow::Borrowed(arguments);
        }
        let filled = self.pin_values(None).fill(arguments.clone().into());
        filled
            .and_then(Json::into_value)
            .map_or(Cow::Borrowed(arguments), Cow::Owned)
    }

    fn refuses(&self) -> Option<Refuse> {
        match self.undeclared {
            // serde would drop an undeclared field, or read it as another.
            _ if self.source.is_rust_type() => Some(Refuse::All),
            Undeclared::Closed => Some(Refuse::All),
            Undeclared::Default => Some(Refuse::Slips),
            Undeclared::Open => None,
        }
    }

    fn check_rules(&self, filled: &Value) -> Result<(), Error> {
        if let (Undeclared::Closed, Some(fault)) = (self.undeclared, self.source.fault()) {
            let message = format!("the tool is closed, and can't tell its fields: {fault}");
            return Err(Error::new(ErrorKind::Internal, message));
        }
        let mut issues = self.broken_restrictions(filled);
        if let (Some(refuse), Some(checker)) = (self.refuses(), self.source.checker()) {
            issues.extend(
                checker
                    .plan()
                    .strays(filled, refuse, &|name| self.is_pinned(name)),
            );
        }
        if issues.is_empty() {
            return Ok(());
        }
        Err(self.with_schema_issues(filled, issues))
    }

    /// One refusal tells of every fault. Where both speak of one field, the schema's words are kept.
    pub(super) fn with_schema_issues(&self, filled: &Value, issues: Vec<Issue>) -> Error {
        let (of_pins, mut issues): (Vec<_>, Vec<_>) =
            issues.into_iter().partition(|it| self.is_about_pin(it));
        let of_schema = self.check_declared(filled).err();
        let mut all = of_schema.map(|it| it.issues().to_vec()).unwrap_or_default();
        let told: HashSet<_> = all.iter().map(|issue| issue.path().to_vec()).collect();
        issues.retain(|issue| !told.contains(issue.path()));
        all.append(&mut issues);
        match all.is_empty() {
            true => refused_pin(Error::invalid_input(of_pins)),
            false => Error::invalid_input(finish_issues(all)),
        }
    }

    fn broken_restrictions(&self, filled: &Value) -> Vec<Issue> {
        let mut issues = Vec::new();
        for restriction in &self.restrictions {
            let name = restriction.field.name.as_str();
            let Value::Object(fields) = filled else {
                return vec![Issue::new("must be an object")];
            };
            let is_allowed = match fields.get(name) {
                Some(value) => is_among(value, &restriction.values),
                None => !restriction.is_required || self.is_pinned(name),
            };
            if !is_allowed {
                issues.push(Issue::new("must be one of the allowed values").with_path([name]));
            }
            for key in fields
                .keys()
                .filter(|key| *key != name && restriction.field.matches(key))
            {
                let message = format!("unknown field, did you mean `{name}`?");
                issues.push(Issue::new(message).with_path([key.as_str()]));
            }
        }
        issues
    }

    /// Holds arguments to the JSON Schema that the caller was given, which knows nothing of the pins.
    /// One that doesn't compile leaves the verdict to whoever wrote it.
    fn check_declared(&self, arguments: &Value) -> Result<(), Error> {
        let mut arguments = Cow::Borrowed(arguments);
        if !self.pins.is_empty() {
            self.drop_pinned(arguments.to_mut());
        }
        match self.checker().map(|checker| checker.check(&arguments)) {
            Some(Err(refusal)) if refusal.kind() == ErrorKind::InvalidInput => Err(refusal),
            _ => Ok(()),
        }
    }

    /// The original schema may name a pinned field, or list values that a restriction took away.
    fn explain(&self, error: Error, filled: &Value, pins: &Pins) -> Error {
        if self.reshaped.is_some()
            && error.kind() == ErrorKind::InvalidInput
            && let Err(refusal) = self.check_declared(filled)
        {
            // It quotes only the caller's own words. To redact a guess would tell that it was right.
            return refusal;
        }
        pins.redactor().error(self.blame_pins(error))
    }

    /// A refusal of a pinned value becomes the host's fault.
    pub(crate) fn blame_pins(&self, error: Error) -> Error {
        let is_blamed = error.issues().iter().any(|issue| self.is_about_pin(issue));
        if is_blamed && error.kind() == ErrorKind::InvalidInput {
            refused_pin(error)
        } else {
            error
        }
    }

    fn is_about_pin(&self, issue: &Issue) -> bool {
        matches!(issue.path().first(), Some(PathSegment::Key(key)) if self.is_pinned(key))
    }
}
