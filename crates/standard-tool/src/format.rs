use std::{fmt, marker::PhantomData, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    BoxError, BoxFuture, Context, Definition, Error, Json, Output, StandardTool, Tool, rejection,
    tool::catch_panic, typed,
};

/// A tool whose results and failures pass through a formatter.
///
/// It has no output schema, since a formatted failure would break it, and it can't be formatted again.
pub struct Formatted<I = Value, O = Value> {
    tool: Arc<dyn StandardTool>,
    types: PhantomData<fn(I) -> O>,
}

impl<I, O> Tool<I, O> {
    /// The same tool, with any failure turned into the result `{"error": message}`.
    pub fn with_formatted_output(&self) -> Formatted<I> {
        self.format(|result| async {
            Ok(result.unwrap_or_else(|error| Output::new(json!({"error": error.to_string()}))))
        })
    }

    /// The same tool, with every outcome passed once through `formatter`, whose own error is passed on as it is.
    ///
    /// The formatted value replaces the result's value and text. Media and metadata are kept.
    ///
    /// ```
    /// use standard_tool::{Context, Tool};
    ///
    /// let half = Tool::builder("half", "Halves a number.")
    ///     .handler(|n: u8, _: Context| async move { Ok(n / 2) })
    ///     .with_formatter(|result| async move { Ok(format!("it is {}", result?)) });
    ///
    /// # futures_executor::block_on(async {
    /// assert_eq!(half.call(8, Context::new()).await?, "it is 4");
    /// # Ok::<(), standard_tool::Error>(()) }).unwrap();
    /// ```
    pub fn with_formatter<T, F, Fut>(&self, formatter: F) -> Formatted<I, T>
    where
        O: DeserializeOwned + 'static,
        T: Serialize + 'static,
        F: FnOnce(Result<O, Error>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<T, BoxError>> + Send + 'static,
    {
        self.format(move |result| {
            let extras = result
                .as_ref()
                .map_or_else(|_| Output::new(Value::Null), media_and_metadata);
            let read = |output: Output| {
                typed::read(output.json()).map_err(|issue| Error::invalid_output([issue]))
            };
            let formatting = formatter(result.and_then(read));
            async move {
                let value = formatting
                    .await
                    .map_err(|error| error.downcast().map_or_else(rejection::classify, |e| *e))?;
                Ok(extras.with_json(
                    typed::write(&value).map_err(|issue| Error::invalid_output([issue]))?,
                ))
            }
        })
    }

    fn format<T, F, Fut>(&self, formatter: F) -> Formatted<I, T>
    where
        F: FnOnce(Result<Output, Error>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let definition = self.definition().clone().without_output_schema();
        Formatted {
            tool: Arc::new(Formatting {
                inner: self.erase(),
                definition,
                formatter,
            }),
            types: PhantomData,
        }
    }
}

fn media_and_metadata(output: &Output) -> Output {
    let media = output
        .media()
        .iter()
        .cloned()
        .fold(Output::new(Value::Null), Output::with_media);
    output.metadata().fold(media, |extras, (key, value)| {
        extras.with_metadata(key, value.clone())
    })
}

struct Formatting<F> {
    inner: Tool,
    definition: Definition,
    formatter: F,
}

impl<F, Fut> StandardTool for Formatting<F>
where
    F: FnOnce(Result<Output, Error>) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send,
{
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(catch_panic(async move {
            let result = self.inner.execute(input, context).await;
            self.formatter.clone()(result).await
        }))
    }
}

impl<I: Serialize, O: DeserializeOwned> Formatted<I, O> {
    /// Calls the tool with Rust values, as [`Tool::call`] does.
    pub async fn call(&self, input: I, context: Context) -> Result<O, Error> {
        typed::call(self, input, context).await
    }
}

impl<I, O> StandardTool for Formatted<I, O> {
    fn definition(&self) -> &Definition {
        self.tool.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.tool.execute(input, context)
    }
}

impl<I, O> Clone for Formatted<I, O> {
    fn clone(&self) -> Self {
        Self {
            tool: Arc::clone(&self.tool),
            types: PhantomData,
        }
    }
}

impl<I, O> fmt::Debug for Formatted<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Formatted").field(self.definition()).finish()
    }
}
