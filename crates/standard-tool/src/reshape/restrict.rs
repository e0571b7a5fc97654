//! An argument that takes only some of its values.

use std::sync::Arc;

use serde_json::Value;
use standard_tool_schema::ops::{argument::Unfit, equality::is_among};

use super::{
    ReshapeError,
    argument::{Change, field, reshape},
};
use crate::{
    Tool, ToolSet,
    call::{
        input::{Input, Restriction},
        pin::{FieldName, Supply},
    },
};

impl<I, O> Tool<I, O> {
    /// The same tool, with one argument narrowed to these values, in its schema too.
    ///
    /// An optional argument becomes required, unless its declared default is one of the values. It
    /// is an error if the tool lacks the field, or if its schema refuses one of the values. Of
    /// two restrictions of one field, only the values that both have are left.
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
        let tool =
            change(name).within(self.erase(), &|tool, name| restrict(tool, name, &values))?;
        Ok(Self::of(Arc::clone(tool.record())))
    }
}

impl ToolSet {
    /// [Restricts](Tool::restrict) an argument in each tool that has it, in any case and with any
    /// separators. It is an error if none has.
    pub fn restrict(
        &self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Result<Self, ReshapeError> {
        let values: Vec<Value> = values.into_iter().map(Into::into).collect();
        change(name).across(self, &|tool, name| restrict(tool, name, &values))
    }
}

fn change(name: &str) -> Change<'_> {
    Change {
        verb: "restrict",
        name,
    }
}

fn restrict(tool: &Tool, name: &str, values: &[Value]) -> Result<Tool, Unfit> {
    let input = &tool.record().input;
    let pin = input.pins.iter().find(|pin| pin.field.name == name);
    let values = match pin.is_some() || input.restrictions.iter().any(|it| it.field.name == name) {
        true => still_allowed(input, name, values)?,
        false => values.to_vec(),
    };
    let (field, narrowed) = match pin.map(|pin| (&pin.field, &pin.supply)) {
        Some((_, Supply::Fixed(value))) if !is_among(value, &values) => {
            return Err(Unfit::Unsound("it is pinned to another value".to_owned()));
        }
        // A computed pin is held to the values on each call.
        Some((field, _)) => (field.clone(), None),
        None => {
            let field = field(input, input.checker(), name)?;
            (
                FieldName::new(name, field.all_names()),
                Some(field.narrow(&values)?),
            )
        }
    };
    let is_required = narrowed.as_ref().is_some_and(|it| it.becomes_required);
    Ok(tool.edited(|record| {
        record.change_input(|input| {
            input.restrictions.push(Arc::new(Restriction {
                field,
                values,
                is_required,
            }));
            if let Some(narrowed) = narrowed {
                reshape(input, narrowed.schema);
            }
        });
    }))
}

/// Those of the values that every earlier restriction has. Each must suit the original schema.
fn still_allowed(input: &Input, name: &str, values: &[Value]) -> Result<Vec<Value>, Unfit> {
    field(input, input.source.checker(), name)?.narrow(values)?;
    let mut values = values.to_vec();
    for earlier in input.restrictions.iter().filter(|it| it.field.name == name) {
        values.retain(|value| is_among(value, &earlier.values));
    }
    if values.is_empty() {
        return Err(Unfit::Unsound(
            "an earlier restriction leaves none of these values".to_owned(),
        ));
    }
    Ok(values)
}
