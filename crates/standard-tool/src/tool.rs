use std::{any::Any, fmt, marker::PhantomData, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use standard_tool_schema::{Checker, dialect, validate::Checked};

use crate::{
    BoxFuture, Context, ConversionError, Definition, Error, ErrorKind, InputLimit, Json, Output,
    StandardTool,
    front::{Front, Hidden, Role},
    input::{admit, takes_null},
    layer::boundary::{self, Foreign},
    pipeline::{Check, ChecksFirst, Pipeline},
    typed,
    wrappers::{Redefined, Timeout},
};

/// A tool that is cheap to clone and safe to hand to a model.
///
/// Around whatever it holds, [`execute`](StandardTool::execute) refuses oversized input, reads blank or null
/// arguments as `{}`, and turns a panic into an internal error.
///
/// `I` and `O` are the types that [`call`](Self::call) takes and gives. A plain `Tool` uses JSON values for both.
pub struct Tool<I = Value, O = Value> {
    inner: Arc<dyn StandardTool>,
    /// `inner` again, as long as nothing stands between this type and the check of the input.
    bare: Option<Arc<dyn ChecksFirst>>,
    limit: Option<InputLimit>,
    front: Option<Front<Tool>>,
    types: PhantomData<fn(I) -> O>,
}

impl Tool {
    /// Wraps any tool. Enforcing its schemas stays that tool's own job.
    pub fn new(tool: impl StandardTool + 'static) -> Self {
        match (&tool as &dyn Any).downcast_ref::<Self>() {
            Some(tool) => tool.clone(),
            None => {
                let mut outer = Self::wrap(Foreign(tool));
                // A lower limit is left to the tool, which may answer a refusal in its own way.
                outer.limit = outer
                    .limit
                    .filter(|limit| limit.bytes() > InputLimit::DEFAULT.bytes());
                outer
            }
        }
    }

    /// A tool that enforces the definition's schemas around a function on JSON.
    ///
    /// This is the form for importers: unlike a builder's handler, the function chooses the kind of its errors.
    pub fn from_definition<F, Fut>(definition: Definition, run: F) -> Self
    where
        F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let (input, output) = (
            Check::of(definition.input_schema()),
            Check::of(definition.output_schema()),
        );
        Self::wrap(Foreign(Pipeline {
            definition,
            input,
            output,
            run,
        }))
    }

    pub(crate) fn front(&self) -> Option<&Front<Self>> {
        self.front.as_ref()
    }

    /// This tool as a front for these, in place of any that it had.
    pub(crate) fn in_front_of(&self, role: Role, hidden: Arc<dyn Hidden<Self>>) -> Self {
        let mut tool = hidden.describe(role, self);
        tool.front = Some(Front { role, hidden });
        tool
    }
}

/// A tool within another crate's wrapper. What it hides moves to the outside, where a set can still
/// reach it.
pub fn rewrap(tool: &Tool, wrapper: impl FnOnce(Tool) -> Tool) -> Tool {
    let mut bare = tool.clone();
    let Some(front) = bare.front.take() else {
        return wrapper(bare);
    };
    Tool {
        limit: bare.limit.take(),
        front: Some(front),
        ..wrapper(bare)
    }
}

impl<I, O> Tool<I, O> {
    pub(crate) fn wrap(tool: impl StandardTool + 'static) -> Self {
        Self {
            limit: tool.definition().input_limit().map(InputLimit::new),
            inner: Arc::new(tool),
            bare: None,
            front: None,
            types: PhantomData,
        }
    }

    pub(crate) fn of_pipeline(pipeline: Arc<dyn ChecksFirst>) -> Self {
        Self {
            limit: pipeline.definition().input_limit().map(InputLimit::new),
            inner: pipeline.clone(),
            bare: Some(pipeline),
            front: None,
            types: PhantomData,
        }
    }

    /// This tool inside a wrapper. It keeps its types and its limit.
    pub(crate) fn wrapped_in<W: StandardTool + 'static>(
        &self,
        wrapper: impl FnOnce(Arc<dyn StandardTool>) -> W,
    ) -> Self {
        Self {
            inner: Arc::new(wrapper(Arc::clone(&self.inner))),
            bare: None,
            front: self.front.clone(),
            ..*self
        }
    }

    /// The name that calls use.
    pub fn name(&self) -> &str {
        self.inner.definition().name()
    }

    /// What the tool accepts, as draft 2020-12. A schema that only speaks draft-07 is converted.
    pub fn input_json_schema(&self) -> Result<Option<Value>, ConversionError> {
        let side = self.inner.definition().input_schema();
        side.map(|side| dialect::modern(|target| side.input(target)))
            .transpose()
    }

    /// What the tool gives, as draft 2020-12. A schema that only speaks draft-07 is converted.
    pub fn output_json_schema(&self) -> Result<Option<Value>, ConversionError> {
        let side = self.inner.definition().output_schema();
        side.map(|side| dialect::modern(|target| side.output(target)))
            .transpose()
    }

    /// The same tool, taking and giving JSON values.
    pub fn erase(&self) -> Tool {
        Tool {
            inner: Arc::clone(&self.inner),
            bare: self.bare.clone(),
            limit: self.limit,
            front: self.front.clone(),
            types: PhantomData,
        }
    }

    /// The same tool under another name.
    #[must_use]
    pub fn renamed(&self, name: impl Into<String>) -> Self {
        self.redefined(self.definition().clone().with_name(name))
    }

    pub(crate) fn redefined(&self, definition: Definition) -> Self {
        Self {
            // Other words about a tool change nothing in what it does with its input.
            bare: self.bare.clone(),
            ..self.wrapped_in(|inner| Redefined { inner, definition })
        }
    }

    /// The same tool, cancelled with a timed-out error once `limit` has passed.
    ///
    /// Only a waiting future can be cancelled: a sync handler that runs inline holds its thread until it returns.
    /// Mark a slow one `#[tool(blocking)]`.
    #[must_use]
    pub fn timeout(&self, limit: Duration) -> Self {
        self.wrapped_in(|inner| Timeout::new(inner, limit))
    }

    /// The same tool, taking arguments of up to this many bytes in place of 16 MiB. The limit goes
    /// with it into any set or wrapper.
    #[must_use]
    pub fn input_limit(&self, bytes: usize) -> Self {
        self.input_limit_within(bytes, 0)
    }

    /// The same, for arguments that come within an envelope of this many more bytes.
    pub(crate) fn input_limit_within(&self, bytes: usize, envelope: usize) -> Self {
        // The definition carries it out through wrappers that hide this type, such as an `Arc`.
        let definition = self.definition().clone().with_input_limit(bytes);
        Self {
            limit: Some(InputLimit::new(bytes.saturating_add(envelope))),
            ..self.redefined(definition)
        }
    }

    /// Calls the tool with Rust values. They make the same validated trip through JSON as a model's would.
    pub async fn call(&self, input: I, context: Context) -> Result<O, Error>
    where
        I: Serialize,
        O: DeserializeOwned,
    {
        typed::call(self, input, context).await
    }
}

impl<I, O> StandardTool for Tool<I, O> {
    fn definition(&self) -> &Definition {
        self.inner.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.admitting(input, context, |input, context| {
            self.inner.execute(input, context)
        })
    }
}

impl<I, O> Tool<I, O> {
    /// Starts a call within all that this type adds to it.
    fn admitting<'a>(
        &'a self,
        input: Json,
        mut context: Context,
        start: impl FnOnce(Json, Context) -> BoxFuture<'a, Result<Output, Error>> + Send + 'a,
    ) -> BoxFuture<'a, Result<Output, Error>> {
        if let Some(front) = &self.front {
            Arc::clone(&front.hidden).supply(&mut context);
        }
        // The limit travels in the context so that the tools which this one wraps apply it too.
        if let Some(limit) = self.limit {
            context.insert(limit);
        }
        boundary::enter(self.definition(), context, move |context| {
            catch_panic(async move {
                let input = admit(input, &context, || takes_null(self.input_json_schema()))?;
                start(input, context).await
            })
        })
    }
}

/// The checker that a tool's input meets first, with no layer before it.
pub fn input_checker(tool: &Tool) -> Option<&Arc<Checker>> {
    tool.bare.as_ref()?.checker()
}

/// Executes a tool. Its input is not checked again if it has passed the [`input_checker`].
pub fn execute_checked(
    tool: &Tool,
    input: Checked,
    context: Context,
) -> BoxFuture<'_, Result<Output, Error>> {
    // Null may yet be read as `{}`, which is another value.
    let has_passed = !input.value().is_null()
        && input_checker(tool).is_some_and(|checker| input.has_passed(checker));
    let input = input.into_value().into();
    match &tool.bare {
        Some(bare) if has_passed => tool.admitting(input, context, |input, context| {
            bare.execute_valid(input, context)
        }),
        _ => tool.execute(input, context),
    }
}

pub(crate) async fn catch_panic<T>(
    call: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    AssertUnwindSafe(call)
        .catch_unwind()
        .await
        .unwrap_or_else(|panic| {
            let text = panic
                .downcast_ref::<&str>()
                .copied()
                .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
            Err(Error::new(
                ErrorKind::Internal,
                "the tool failed with an internal error",
            )
            .with_source(format!("panicked: {}", text.unwrap_or("no message"))))
        })
}

impl<I, O> Clone for Tool<I, O> {
    fn clone(&self) -> Self {
        Self {
            inner: Arc::clone(&self.inner),
            bare: self.bare.clone(),
            limit: self.limit,
            front: self.front.clone(),
            types: PhantomData,
        }
    }
}

impl<I, O> fmt::Debug for Tool<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool")
            .field(self.inner.definition())
            .finish()
    }
}
