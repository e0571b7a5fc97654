//! An argument that takes only some of its values.

use serde_json::Value;
use standard_tool_schema::{Checker, ops::argument::Unfit, validate::Origin};

use super::{
    ReshapeError,
    argument::{Change, LookAlikes},
    guard::Guard,
};
use crate::{ConversionError, Error, ErrorKind, Issue, Target, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    /// The same tool, with one argument narrowed to these values, in its schema too.
    ///
    /// An optional argument becomes required, unless its declared default is one of the values. It
    /// is an error if the tool lacks the field, or if its schema refuses one of the values.
    ///
    /// ```
    /// use standard_tool::{serde_json::json, tool};
    ///
    /// /// Empties a queue.
    /// #[tool]
    /// fn purge(queue: String) {}
    ///
    /// let tool = purge_tool().restrict("queue", ["drafts", "spam"])?;
    /// let schema = tool.input_json_schema()?.unwrap();
    /// assert_eq!(schema["properties"]["queue"]["enum"], json!(["drafts", "spam"]));
    /// # Ok::<(), standard_tool::BoxError>(())
    /// ```
    pub fn restrict(
        &self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Result<Self, ReshapeError> {
        let values: Vec<Value> = values.into_iter().map(Into::into).collect();
        restrict(self, name, &values).map_err(|unfit| change(name).refused(self.name(), unfit))
    }
}

impl ToolSet {
    /// [Restricts](Tool::restrict) an argument in each tool that has it. It is an error if none
    /// has.
    pub fn restrict(
        &self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Result<Self, ReshapeError> {
        let values: Vec<Value> = values.into_iter().map(Into::into).collect();
        change(name).across(self, |tool| restrict(tool, name, &values))
    }
}

fn change(name: &str) -> Change<'_> {
    Change {
        verb: "restrict",
        name,
    }
}

fn restrict<I, O>(tool: &Tool<I, O>, name: &str, values: &[Value]) -> Result<Tool<I, O>, Unfit> {
    let field = change(name).field_of(tool)?;
    let narrowed = field.narrow(values)?;
    Ok(tool.guarded(|_| Restriction {
        name: name.to_owned(),
        look_alikes: LookAlikes::new(name, &field),
        condition: Checker::trusted(narrowed.condition, Origin::Written),
        declared: Checker::trusted(narrowed.schema, Origin::Written),
    }))
}

struct Restriction {
    name: String,
    look_alikes: LookAlikes,
    condition: Checker,
    declared: Checker,
}

impl Guard for Restriction {
    fn issues(&self, arguments: &Value) -> Result<Vec<Issue>, Error> {
        let mut issues = match self.condition.check(arguments) {
            Ok(()) => Vec::new(),
            Err(refusal) if refusal.kind() == ErrorKind::InvalidInput => refusal.issues().to_vec(),
            Err(error) => return Err(error),
        };
        for (key, _) in arguments.as_object().into_iter().flatten() {
            if self.look_alikes.contains(key) {
                let message = format!("unknown field, did you mean `{}`?", self.name);
                issues.push(Issue::new(message).with_path([key.as_str()]));
            }
        }
        Ok(issues)
    }

    fn declared(&self, target: &Target) -> Result<Value, ConversionError> {
        self.declared.write_for(target)
    }
}
