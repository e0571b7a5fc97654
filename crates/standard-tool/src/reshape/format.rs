//! Outcomes in another form. They are formatted last, after secrets are hidden and errors masked.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    BoxError, Error, Output, Tool, ToolSet,
    record::{Formatter, Record},
    rejection, typed,
};

fn format_errors(record: &mut Record) {
    record.formats_errors = true;
    record.drop_output_schema();
}

impl<I, O> Tool<I, O> {
    /// The same tool, with any failure turned into the result `{"error": message}`. It has no output
    /// schema, since that result would break it.
    pub fn with_formatted_output(&self) -> Tool<I> {
        Tool::of(Arc::clone(self.record())).configured(&format_errors)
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
    pub fn with_formatter<T, F, Fut>(&self, formatter: F) -> Tool<I, T>
    where
        O: DeserializeOwned + 'static,
        T: Serialize + 'static,
        F: FnOnce(Result<O, Error>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<T, BoxError>> + Send + 'static,
    {
        let invalid = |issue| Error::invalid_output([issue]);
        let format: Arc<Formatter> = Arc::new(move |outcome| {
            let (read, output) = match outcome {
                Ok(output) => (typed::read(output.json()).map_err(invalid), output),
                Err(error) => (Err(error), Output::new(Value::Null)),
            };
            let formatting = formatter.clone()(read);
            Box::pin(async move {
                let failed =
                    |error: BoxError| error.downcast().map_or_else(rejection::classify, |it| *it);
                let value = typed::write(&formatting.await.map_err(failed)?).map_err(invalid)?;
                Ok(output.without_text().with_json(value))
            })
        });
        Tool::of(Arc::clone(self.record())).configured(&|record| {
            record.formatters.push(Arc::clone(&format));
            record.drop_output_schema();
        })
    }
}

impl ToolSet {
    /// The same tools, each with its [failures as results](Tool::with_formatted_output).
    pub fn with_formatted_output(&self) -> Self {
        self.configured(&format_errors)
    }
}
