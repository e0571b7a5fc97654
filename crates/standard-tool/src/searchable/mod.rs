//! A large set behind two tools, for any consumer.

mod behind;
mod call;
mod catalog;
mod names;
mod search;
mod signature;
mod summary;

use std::sync::Arc;

pub use search::native_search;

use self::catalog::Catalog;
use crate::{Definition, StandardTool, Tool, ToolSet, front::Role};

impl ToolSet {
    /// The tools that `visible` accepts, followed by `search_tools` and `call_tool`, by which a
    /// model finds and runs the others. With no others, those two are left out.
    ///
    /// What is done to the set afterwards reaches the hidden tools. A [filter](Self::filter) is
    /// asked about each of them, and a [layer](Self::around) sees a call of the real tool, once.
    /// `call_tool` has the least safe hints of what it hides.
    ///
    /// ```
    /// use standard_tool::{Context, serde_json::json, tool, tool_set};
    ///
    /// /// Adds two numbers.
    /// #[tool]
    /// fn add(a: u8, b: u8) -> u16 {
    ///     u16::from(a) + u16::from(b)
    /// }
    ///
    /// let tools = tool_set![add_tool()]?.searchable_except(|_| false);
    /// # futures_executor::block_on(async {
    /// let query = json!({"query": "adding"});
    /// let found = tools.execute("search_tools", query.into(), Context::new()).await?;
    /// assert!(found.into_value().to_string().contains("add(a: integer, b: integer)"));
    ///
    /// let call = json!({"name": "add", "arguments": {"a": 1, "b": 2}});
    /// assert_eq!(tools.execute("call_tool", call.into(), Context::new()).await?.into_value(), 3);
    /// # Ok::<(), standard_tool::Error>(()) }).unwrap();
    /// # Ok::<(), standard_tool::ToolSetError>(())
    /// ```
    #[must_use]
    pub fn searchable_except(&self, mut visible: impl FnMut(&Definition) -> bool) -> Self {
        let stays = |tool: &Tool| tool.front().is_some() || visible(tool.definition());
        let (listed, hidden) = self.iter().cloned().partition(stays);
        with_fronts(listed, hidden)
    }
}

fn with_fronts(mut listed: Vec<Tool>, hidden: Vec<Tool>) -> ToolSet {
    if !hidden.is_empty() {
        let is_taken = |name: &str| listed.iter().any(|tool| tool.name() == name);
        let [search, call] = names::free([names::SEARCH, names::CALL], &is_taken);
        let catalog = Arc::new(Catalog::new(hidden));
        listed.push(search::tool(search).in_front_of(Role::Search, catalog.clone()));
        listed.push(call::tool(call).in_front_of(Role::Call, catalog));
    }
    ToolSet::of_distinct(listed)
}
