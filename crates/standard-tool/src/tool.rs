use std::{any::Any, fmt, marker::PhantomData, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use standard_tool_schema::dialect;

use crate::{
    BoxFuture, Context, ConversionError, Definition, Error, InputLimit, Json, Output, Schema,
    StandardTool,
    call::{
        Prepared, catch_panic,
        input::{Codec, Input, Source, Validation},
    },
    record::{Handler, Record},
    typed,
};

/// A tool that is cheap to clone and safe to hand to a model.
///
/// It is a handler with a record of settings. Each method that gives a new tool changes the record,
/// and every call takes the same stages in the same order, whatever the order of those methods.
///
/// `I` and `O` are the types that [`call`](Self::call) takes and gives. A plain `Tool` uses JSON values for both.
///
/// ```
/// use standard_tool::{Context, serde_json::json, tool};
///
/// /// Greets a person.
/// #[tool]
/// fn greet(name: String) -> String {
///     format!("Hello, {name}")
/// }
///
/// # futures_executor::block_on(async {
/// let tool = greet_tool().erase();
/// assert_eq!(tool.call(json!({"name": "Ada"}), Context::new()).await?, "Hello, Ada");
/// assert!(tool.call(json!({"name": 7}), Context::new()).await.is_err());
/// # Ok::<(), standard_tool::Error>(()) })?;
/// # Ok::<(), standard_tool::Error>(())
/// ```
#[must_use = "a method such as `pin` gives a new tool, and leaves the old one as it was"]
pub struct Tool<I = Value, O = Value> {
    record: Arc<Record>,
    types: PhantomData<fn(I) -> O>,
}

impl Tool {
    /// Takes any tool. One that is written by hand becomes the handler, and enforces its own schemas.
    pub fn new(tool: impl StandardTool + 'static) -> Self {
        if let Some(record) = tool.as_any().and_then(|it| it.downcast_ref()) {
            return Self::of(Arc::clone(record));
        }
        let (definition, tool) = (tool.definition().clone(), Arc::new(tool));
        Self::wrapper(
            definition,
            Validation::ByTool,
            None,
            move |input, context| async move { tool.execute(input, context).await },
        )
    }

    /// A tool that enforces the definition's schemas around a function on JSON.
    ///
    /// This is the form for importers: unlike a builder's handler, the function chooses the kind of its errors.
    pub fn from_definition<F, Fut>(definition: Definition, run: F) -> Self
    where
        F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let output = definition.output_schema().cloned();
        Self::wrapper(definition, Validation::Supplied, output, run)
    }

    fn wrapper<F, Fut>(
        definition: Definition,
        validation: Validation,
        output: Option<Arc<dyn Schema>>,
        run: F,
    ) -> Self
    where
        F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let handler = Handler::Run {
            run: Arc::new(move |input, context| Box::pin(run.clone()(input, context))),
            output,
            wraps: Some(definition.name().into()),
        };
        Self::with_handler(definition, validation, handler)
    }
}

impl<I, O> Tool<I, O> {
    pub(crate) fn of(record: Arc<Record>) -> Self {
        let types = PhantomData;
        Self { record, types }
    }

    pub(crate) fn with_handler(
        definition: Definition,
        validation: Validation,
        handler: Handler,
    ) -> Self {
        let source = Source::new(definition.input_schema().cloned(), validation);
        Self::of(Arc::new(Record::new(
            definition,
            Input::new(source),
            handler,
        )))
    }

    pub(crate) fn record(&self) -> &Arc<Record> {
        &self.record
    }

    /// The same tool with its own record changed, and not those of any tools that it hides.
    pub(crate) fn edited(&self, change: impl FnOnce(&mut Record)) -> Self {
        let mut record = Record::clone(&self.record);
        change(&mut record);
        Self::of(Arc::new(record))
    }

    /// The name that calls use.
    pub fn name(&self) -> &str {
        self.record.definition.name()
    }

    /// What the tool accepts, as draft 2020-12. A schema that only speaks draft-07 is converted.
    pub fn input_json_schema(&self) -> Result<Option<Value>, ConversionError> {
        let side = self.definition().input_schema();
        side.map(|side| dialect::modern(|target| side.input(target)))
            .transpose()
    }

    /// What the tool gives, as draft 2020-12. A schema that only speaks draft-07 is converted.
    pub fn output_json_schema(&self) -> Result<Option<Value>, ConversionError> {
        let side = self.definition().output_schema();
        side.map(|side| dialect::modern(|target| side.output(target)))
            .transpose()
    }

    /// The same tool, taking and giving JSON values.
    pub fn erase(&self) -> Tool {
        Tool::of(Arc::clone(&self.record))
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

/// A tool's input schema in its own form, whether or not it is fitted.
pub fn own_input_schema(tool: &Tool) -> Option<Arc<dyn Schema>> {
    match tool.record.input.codec {
        Some(_) => tool.record.input.own_schema(),
        None => tool.definition().input_schema().cloned(),
    }
}

/// The tool in a provider's form, in place of any other.
pub fn fitted(
    tool: &Tool,
    codec: Arc<dyn Codec>,
    describe: impl FnOnce(Definition) -> Definition,
) -> Tool {
    tool.edited(|record| {
        record.change_input(|input| input.codec = Some(codec));
        record.redefine(describe);
    })
}

impl<I, O> StandardTool for Tool<I, O> {
    fn definition(&self) -> &Definition {
        &self.record.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        execute(&self.record, input, context)
    }

    /// So a set takes a tool as it is, whatever its types and whatever pointer holds it.
    fn as_any(&self) -> Option<&dyn Any> {
        Some(&self.record)
    }
}

/// Not generic, so that the stages are compiled once, here.
fn execute(
    tool: &Arc<Record>,
    input: Json,
    context: Context,
) -> BoxFuture<'_, Result<Output, Error>> {
    Box::pin(catch_panic(async move {
        let limit = context.get().copied().unwrap_or(InputLimit::DEFAULT);
        Prepared::new(tool, input, limit).run(context).await
    }))
}

impl<I, O> Clone for Tool<I, O> {
    fn clone(&self) -> Self {
        Self::of(Arc::clone(&self.record))
    }
}

impl<I, O> fmt::Debug for Tool<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(self.definition()).finish()
    }
}
