//! [`Builder`], and the types that track where each of its schemas comes from.

use std::{future::ready, marker::PhantomData, sync::Arc};

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    BoxError, BoxFuture, Context, Definition, DerivedSchema, IntoOutput, Json, Meta, Schema, Tool,
    call::input::Validation, media, record::Handler, rejection, typed,
};

/// A tool that lacks only its handler. [`Tool::builder`] starts one.
///
/// Each side's schema is [`Derived`] from the handler's type unless one is [`Supplied`].
#[derive(Debug)]
#[must_use = "finish the tool with `.handler(..)`"]
pub struct Builder<A = Derived, B = Derived> {
    definition: Definition,
    sides: PhantomData<(A, B)>,
}

/// The schema comes from the handler's type, which is also what [`Tool::call`] uses.
#[derive(Debug)]
#[non_exhaustive]
pub struct Derived;

/// The schema was given, or declined. It may transform, so [`Tool::call`] uses a JSON value on this side.
#[derive(Debug)]
#[non_exhaustive]
pub struct Supplied;

impl Tool {
    /// Starts a tool that is written as a closure.
    ///
    /// ```
    /// use standard_tool::{Context, Tool};
    ///
    /// let sum = Tool::builder("sum", "Adds numbers.")
    ///     .handler(|numbers: Vec<f64>, _: Context| async move { Ok(numbers.iter().sum::<f64>()) });
    ///
    /// # futures_executor::block_on(async {
    /// assert_eq!(sum.call(vec![1.0, 2.0], Context::new()).await?, 3.0);
    /// # Ok::<(), standard_tool::Error>(()) }).unwrap();
    /// ```
    pub fn builder(name: impl Into<String>, description: impl Into<String>) -> Builder {
        Builder::of(Definition::new(name, description))
    }
}

impl<B> Builder<Derived, B> {
    /// Validates the input with this schema. The handler gets the value that it gives.
    pub fn input_schema(self, schema: impl Schema + 'static) -> Builder<Supplied, B> {
        Builder::of(self.definition.with_input_schema(schema))
    }

    /// Declares no input schema, so any input reaches the handler.
    pub fn without_input_schema(self) -> Builder<Supplied, B> {
        Builder::of(self.definition)
    }
}

impl<A> Builder<A, Derived> {
    /// Validates the output with this schema. The caller gets the value that it gives.
    pub fn output_schema(self, schema: impl Schema + 'static) -> Builder<A, Supplied> {
        Builder::of(self.definition.with_output_schema(schema))
    }

    /// Declares no output schema, so any output reaches the caller.
    pub fn without_output_schema(self) -> Builder<A, Supplied> {
        Builder::of(self.definition)
    }
}

impl<A, B> Builder<A, B> {
    fn of(definition: Definition) -> Self {
        Self {
            definition,
            sides: PhantomData,
        }
    }

    /// Sets a name for people.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self::of(self.definition.with_title(title))
    }

    /// Sets the static facts that consumers read.
    pub fn meta(self, meta: Meta) -> Self {
        Self::of(self.definition.with_meta(meta))
    }

    /// Finishes the tool. The closure is cloned for each call, so it may move an `Arc` into its future.
    ///
    /// Its error is reported as a failure, unless it is or wraps a [`Rejection`](crate::Rejection).
    pub fn handler<I, O, F, Fut>(self, handler: F) -> Tool<A::Caller, B::Caller>
    where
        A: InputSide<I>,
        B: OutputSide<O::Value>,
        I: DeserializeOwned + 'static,
        O: IntoOutput + 'static,
        F: FnOnce(I, Context) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<O, BoxError>> + Send + 'static,
    {
        let mut definition = self.definition;
        let output = definition.output_schema().cloned();
        let mut validation = Validation::Supplied;
        let supplied_input = definition.input_schema().cloned();
        let (derived_input, derived_output) = (A::derive(), B::derive());
        if let Some(schema) = &derived_input {
            validation = Validation::Derived;
            definition = definition.with_input_schema(schema.clone());
        }
        if let Some(schema) = &derived_output {
            definition = definition.with_output_schema(schema.clone());
        }
        let read = move |input: &Json| {
            typed::check_digits::<I>(input, derived_input.as_ref())?;
            typed::read(input).map_err(|issue| match &derived_input {
                Some(schema) => schema.unreadable(issue, input),
                None => typed::unreadable_input(issue, supplied_input.as_deref()),
            })
        };
        let run = move |input: Json, context: Context| -> BoxFuture<'static, _> {
            let schema = derived_output.clone();
            match read(&input) {
                Ok(input) => Box::pin(handler.clone()(input, context).map(move |result| {
                    media::output(result.map_err(rejection::classify)?, schema.as_ref())
                })),
                Err(refusal) => Box::pin(ready(Err(refusal))),
            }
        };
        let handler = Handler::Run {
            run: Arc::new(run),
            output,
            wraps: None,
        };
        Tool::with_handler(definition, validation, handler)
    }
}

/// Where the schema of a handler's input `T` comes from. Sealed.
pub trait InputSide<T>: sealed::Sealed {
    /// What [`Tool::call`] takes.
    type Caller;

    #[doc(hidden)]
    fn derive() -> Option<DerivedSchema> {
        None
    }
}

/// Where the schema of a handler's output `T` comes from. Sealed.
pub trait OutputSide<T>: sealed::Sealed {
    /// What [`Tool::call`] gives.
    type Caller;

    #[doc(hidden)]
    fn derive() -> Option<DerivedSchema> {
        None
    }
}

impl<T: JsonSchema + DeserializeOwned> InputSide<T> for Derived {
    type Caller = T;

    fn derive() -> Option<DerivedSchema> {
        Some(DerivedSchema::for_input::<T>())
    }
}

impl<T: JsonSchema> OutputSide<T> for Derived {
    type Caller = T;

    /// "Nothing" and "anything" tell a reader nothing, and would burden results that are media alone.
    fn derive() -> Option<DerivedSchema> {
        let id = T::schema_id();
        (id != <()>::schema_id() && id != Value::schema_id()).then(DerivedSchema::for_output::<T>)
    }
}

impl<T> InputSide<T> for Supplied {
    type Caller = Value;
}

impl<T> OutputSide<T> for Supplied {
    type Caller = Value;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Derived {}
    impl Sealed for super::Supplied {}
}
