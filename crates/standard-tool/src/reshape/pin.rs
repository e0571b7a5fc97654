//! An argument that the host fills in, and that a model never hears of.

use std::sync::Arc;

use serde_json::{Map, Value};
use standard_tool_schema::{Checker, ops::argument::Unfit, validate::Origin};

use super::{
    ReshapeError,
    argument::{Change, LookAlikes},
    redact::Redactor,
};
use crate::{
    BoxFuture, Context, ConversionError, Definition, Error, ErrorKind, Issue, Json, Output,
    PathSegment, Schema, StandardJsonSchema, StandardSchema, StandardTool, Target, Tool, ToolSet,
    tool::catch_panic,
};

type Compute = dyn Fn(&Context) -> Result<Value, Error> + Send + Sync;

#[derive(Clone)]
enum Supply {
    Fixed(Arc<Value>),
    Computed(Arc<Compute>),
}

impl<I, O> Tool<I, O> {
    /// The same tool without one argument, which always has this value, whatever a caller sends.
    ///
    /// The value appears in no schema, and is blanked out of the tool's errors. It is an error if
    /// the tool lacks the field, or if its schema refuses the value.
    ///
    /// ```
    /// use standard_tool::{Context, serde_json::json, tool};
    ///
    /// /// Opens an issue.
    /// #[tool]
    /// fn open_issue(repo: String, title: String) -> String {
    ///     format!("{repo}: {title}")
    /// }
    ///
    /// let tool = open_issue_tool().pin("repo", "ours")?;
    /// # futures_executor::block_on(async {
    /// let sent = json!({"repo": "theirs", "title": "Hi"});
    /// assert_eq!(tool.call(sent, Context::new()).await.unwrap(), "ours: Hi");
    /// # });
    /// # Ok::<(), standard_tool::ReshapeError>(())
    /// ```
    pub fn pin(&self, name: &str, value: impl Into<Value>) -> Result<Tool, ReshapeError> {
        pin_one(&self.erase(), name, &Supply::Fixed(Arc::new(value.into())))
    }

    /// Like [`pin`](Self::pin), with a value that is worked out for each call, such as the
    /// caller's account. If that fails, its error is the call's, and the tool doesn't run.
    ///
    /// It is also an error if the value decides what else the tool takes, as a union's tag does.
    pub fn pin_with(
        &self,
        name: &str,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Result<Tool, ReshapeError> {
        pin_one(&self.erase(), name, &Supply::Computed(Arc::new(value)))
    }
}

impl ToolSet {
    /// [Pins](Tool::pin) an argument in each tool that has it. It is an error if none has.
    pub fn pin(&self, name: &str, value: impl Into<Value>) -> Result<Self, ReshapeError> {
        let supply = Supply::Fixed(Arc::new(value.into()));
        change(name).across(self, |tool| pin(tool, name, &supply))
    }

    /// Like [`pin`](Self::pin), with a value that is [worked out for each call](Tool::pin_with).
    pub fn pin_with(
        &self,
        name: &str,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Result<Self, ReshapeError> {
        let supply = Supply::Computed(Arc::new(value));
        change(name).across(self, |tool| pin(tool, name, &supply))
    }
}

fn change(name: &str) -> Change<'_> {
    Change { verb: "pin", name }
}

fn pin_one(tool: &Tool, name: &str, supply: &Supply) -> Result<Tool, ReshapeError> {
    pin(tool, name, supply).map_err(|unfit| change(name).refused(tool.name(), unfit))
}

fn pin(tool: &Tool, name: &str, supply: &Supply) -> Result<Tool, Unfit> {
    let field = change(name).field_of(tool)?;
    let declared = match supply {
        Supply::Fixed(value) => field.hide(Some(value))?,
        Supply::Computed(_) => field.hide(None)?,
    };
    let definition = tool.definition();
    let pin = Arc::new(Pin {
        name: name.to_owned(),
        look_alikes: LookAlikes::new(name, &field),
        supply: supply.clone(),
        declared: Checker::trusted(declared, Origin::Written),
        original: definition.input_schema().cloned(),
    });
    Ok(tool.wrapped_in(|inner| Pinned {
        inner,
        definition: definition.clone().with_input_schema(Arc::clone(&pin)),
        pin,
    }))
}

/// The input schema of a pinned tool.
struct Pin {
    name: String,
    look_alikes: LookAlikes,
    supply: Supply,
    /// The schema without the field.
    declared: Checker,
    original: Option<Arc<dyn Schema>>,
}

impl Pin {
    /// What the caller sent, without any try at the field.
    fn arguments(&self, input: Json) -> Result<Value, Error> {
        let Value::Object(mut fields) = input.into_value()? else {
            return Err(Error::invalid_input([Issue::new("must be an object")]));
        };
        fields.retain(|key, _| *key != self.name && !self.look_alikes.contains(key));
        Ok(fields.into())
    }

    fn fill(&self, arguments: &Value, value: &Value) -> Json {
        let mut fields = arguments.as_object().cloned().unwrap_or_else(Map::new);
        fields.insert(self.name.clone(), value.clone());
        Value::Object(fields).into()
    }

    /// The error of a filled call, as the caller may read it.
    fn conceal(&self, error: Error, arguments: &Value, value: &Value) -> Error {
        let redactor = Redactor::new(value);
        if error.kind() != ErrorKind::InvalidInput {
            return redactor.error(error);
        }
        // The declared schema knows nothing of the field, so its words are safe as they are.
        let involves_field = error.issues().iter().any(|issue| self.is_involved(issue));
        if (involves_field || redactor.finds(&error.to_string()))
            && let Err(refusal) = self.declared.check(arguments)
        {
            return refusal;
        }
        if error.issues().iter().any(|issue| self.is_blamed(issue)) {
            let message = "the tool refused a value that the host supplies";
            return Error::new(ErrorKind::Internal, message).with_source(redactor.causes(&error));
        }
        redactor.error(error)
    }

    fn is_blamed(&self, issue: &Issue) -> bool {
        matches!(issue.path().first(), Some(PathSegment::Key(key)) if *key == self.name)
    }

    /// Whether an issue is about the field, names it, or is about the object that it is part of.
    fn is_involved(&self, issue: &Issue) -> bool {
        self.is_blamed(issue) || issue.path().is_empty() || issue.message().contains(&self.name)
    }
}

impl StandardSchema for Pin {
    fn vendor(&self) -> &str {
        "standard-tool"
    }

    /// It gives the arguments as they came. What the original schema makes of them holds the
    /// pinned value.
    fn validate(&self, input: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            let arguments = self.arguments(input)?;
            if let (Supply::Fixed(value), Some(original)) = (&self.supply, &self.original) {
                let verdict = original.validate(self.fill(&arguments, value)).await;
                verdict.map_err(|error| self.conceal(error, &arguments, value))?;
            } else {
                self.declared.check(&arguments)?;
            }
            Ok(arguments.into())
        })
    }
}

impl StandardJsonSchema for Pin {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.declared.write_for(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

struct Pinned {
    inner: Arc<dyn StandardTool>,
    definition: Definition,
    pin: Arc<Pin>,
}

impl StandardTool for Pinned {
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(async move {
            let arguments = self.pin.arguments(input)?;
            let value = match &self.pin.supply {
                Supply::Fixed(value) => Arc::clone(value),
                Supply::Computed(compute) => Arc::new(compute(&context)?),
            };
            let filled = self.pin.fill(&arguments, &value);
            // The text of a panic may quote the value too.
            let result = catch_panic(async { self.inner.execute(filled, context).await }).await;
            result.map_err(|error| self.pin.conceal(error, &arguments, &value))
        })
    }
}
