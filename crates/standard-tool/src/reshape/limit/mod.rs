//! A bound on what a model reads of one call.

mod error;
mod result;

use crate::{StandardTool, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    /// The same tool, with each result and error cut to this many bytes of text.
    ///
    /// A result that is too long becomes a string: its start, and then a note that the call
    /// succeeded and of how much is missing. So the tool no longer declares an output schema,
    /// though the original one is still enforced before the cut. Images, audio and other bytes
    /// are neither counted nor cut.
    ///
    /// ```
    /// use standard_tool::{Context, serde_json::json, tool};
    ///
    /// /// Gives the log.
    /// #[tool]
    /// fn log() -> String {
    ///     "line\n".repeat(10_000)
    /// }
    ///
    /// # futures_executor::block_on(async {
    /// let result = log_tool().output_limit(1000).call(json!({}), Context::new()).await?;
    /// let text = result.as_str().unwrap();
    /// assert!(text.len() <= 1000 && text.ends_with("49077 more bytes are not shown.]"));
    /// # Ok::<(), standard_tool::Error>(()) }).unwrap();
    /// ```
    #[must_use]
    pub fn output_limit(&self, bytes: usize) -> Tool {
        self.erase()
            .redefined(self.definition().clone().without_output_schema())
            .map_outcome(move |outcome| match outcome {
                Ok(output) => Ok(result::cut(output, bytes)),
                Err(error) => Err(error::cut(error, bytes)),
            })
    }
}

impl ToolSet {
    /// The same tools, each with an [output limit](Tool::output_limit).
    #[must_use]
    pub fn output_limit(&self, bytes: usize) -> Self {
        self.map(|tool| tool.output_limit(bytes))
    }
}
