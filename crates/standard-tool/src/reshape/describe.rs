//! What a tool says about itself.

use super::ReshapeError;
use crate::{
    Meta, StandardTool, Tool, ToolSet,
    reach::{Fronts, change_each},
};

impl<I, O> Tool<I, O> {
    /// The same tool with another description.
    #[must_use]
    pub fn with_description(&self, description: impl Into<String>) -> Self {
        self.redefined(self.definition().clone().with_description(description))
    }

    /// The same tool with another name for people.
    #[must_use]
    pub fn with_title(&self, title: impl Into<String>) -> Self {
        self.redefined(self.definition().clone().with_title(title))
    }

    /// The same tool with these facts added. Each replaces the one of its key, and the others
    /// stay, so that a label can't cost a tool its `destructive` hint.
    #[must_use]
    pub fn with_meta(&self, meta: Meta) -> Self {
        let definition = self.definition();
        let mut facts = definition.meta().as_map().clone();
        facts.extend(meta.as_map().clone());
        self.redefined(definition.clone().with_meta(facts.into()))
    }
}

impl ToolSet {
    /// Each tool as `change` gives it, in the same order. It is an error if two end with one name.
    ///
    /// In a [searchable](Self::searchable_except) set, it gets the hidden tools in place of
    /// `search_tools` and `call_tool`.
    ///
    /// ```
    /// use standard_tool::{tool, tool_set};
    ///
    /// /// Sends a message.
    /// #[tool]
    /// fn send(sender: String, text: String) {}
    ///
    /// let tools = tool_set![send_tool()]?.try_map(|tool| match tool.name() {
    ///     "send" => tool.with_description("Writes to the customer.").pin("sender", "support"),
    ///     _ => Ok(tool),
    /// })?;
    /// # Ok::<(), standard_tool::ReshapeError>(())
    /// ```
    pub fn try_map(
        &self,
        mut change: impl FnMut(Tool) -> Result<Tool, ReshapeError>,
    ) -> Result<Self, ReshapeError> {
        let mut change = |tool: &Tool| change(tool.clone()).map(Some);
        let tools = change_each(self.iter().as_slice(), Fronts::Neither, &mut change)?;
        // The hidden tools' names must stay distinct too.
        for front in tools.iter().filter_map(Tool::front) {
            Self::from_tools(front.hidden.tools().iter().cloned())?;
        }
        Ok(Self::from_tools(tools)?)
    }
}
