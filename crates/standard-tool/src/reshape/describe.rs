//! What a tool says about itself.

use super::{
    ReshapeError,
    each::{self, Reach},
};
use crate::{Definition, Meta, StandardTool, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    fn redefined(&self, change: impl FnOnce(Definition) -> Definition) -> Self {
        self.edited(|record| record.redefine(change))
    }

    /// The same tool under another name.
    pub fn renamed(&self, name: impl Into<String>) -> Self {
        self.redefined(|definition| definition.with_name(name))
    }

    /// The same tool with another description.
    pub fn with_description(&self, description: impl Into<String>) -> Self {
        self.redefined(|definition| definition.with_description(description))
    }

    /// The same tool with another name for people.
    pub fn with_title(&self, title: impl Into<String>) -> Self {
        self.redefined(|definition| definition.with_title(title))
    }

    /// The same tool with these facts added. Each replaces the one of its key, and the others
    /// stay, so that a label can't cost a tool its `destructive` hint. Approval is never unset.
    pub fn with_meta(&self, meta: Meta) -> Self {
        let old = self.definition().meta();
        let facts = meta.as_map().clone().into_iter();
        let merged = facts.fold(old.clone(), |all, (key, value)| all.with(key, value));
        let tool = self.redefined(|definition| definition.with_meta(merged));
        if old.needs_approval() || meta.needs_approval() {
            tool.needs_approval()
        } else {
            tool
        }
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
        let tools = each::try_map(self.iter().as_slice(), Reach::Real, &mut change)?;
        // The hidden tools' names must stay distinct too.
        for hidden in tools
            .iter()
            .filter_map(|tool| tool.record().hidden.as_ref())
        {
            _ = Self::from_tools(hidden.tools.iter().cloned())?;
        }
        Ok(Self::from_tools(tools)?)
    }
}
