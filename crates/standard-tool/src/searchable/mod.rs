//! A large set behind two tools, for any consumer.

mod call;
mod names;
mod search;
mod signature;
mod summary;

pub use search::native_search;

use crate::{Definition, StandardTool, Tool, ToolSet, record::Hidden};

impl ToolSet {
    /// The tools that `visible` accepts, followed by `search_tools` and `call_tool`, by which a
    /// model finds and runs the others. With no others, those two are left out.
    ///
    /// What is done to the set afterwards reaches the hidden tools. A [filter](Self::filter) is
    /// asked about each of them, and a [layer](Self::around) sees a call of the real tool, once.
    /// `call_tool` has the least safe hints of what it hides. A tool that its server
    /// [keeps from the model](crate::Meta::is_for_model) stays listed, for the server's view.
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
    pub fn searchable_except(&self, visible: impl FnMut(&Definition) -> bool) -> Self {
        searchable(self, visible, false)
    }
}

/// A searchable set. If it `offers_reads` and hides a read-only tool, it also has `call_read_only_tool`.
pub fn searchable(
    tools: &ToolSet,
    mut visible: impl FnMut(&Definition) -> bool,
    offers_reads: bool,
) -> ToolSet {
    let stays = |tool: &Tool| {
        tool.record().hidden.is_some()
            || !tool.definition().meta().is_for_model()
            || visible(tool.definition())
    };
    let (mut listed, hidden): (Vec<_>, Vec<_>) = tools.iter().cloned().partition(stays);
    if !hidden.is_empty() {
        let is_taken = |name: &str| listed.iter().any(|tool| tool.name() == name);
        let [search, call, read] =
            names::free([names::SEARCH, names::CALL, names::READ], &is_taken);
        let offers_reads = offers_reads && hidden.iter().any(call::is_read_only);
        let hidden = ToolSet::of_distinct(hidden);
        let mut list = |tool: Tool, attach: fn(&mut _, Hidden)| {
            let hidden = Hidden {
                tools: hidden.clone(),
                indexed: hidden.clone(),
                attach,
            };
            listed.push(tool.edited(|record| attach(record, hidden)));
        };
        list(
            search::tool(search),
            if offers_reads {
                search::attach::<true>
            } else {
                search::attach::<false>
            },
        );
        list(call::tool(call), call::attach::<false>);
        if offers_reads {
            list(call::tool(read), call::attach::<true>);
        }
    }
    ToolSet::of_distinct(listed)
}

impl Hidden {
    fn search(&self, query: &str, limit: usize) -> Vec<&Tool> {
        let all = self.indexed.iter().as_slice();
        let ours = |position: usize| self.tools.get(all[position].name());
        let best = self
            .indexed
            .index()
            .best(query, limit, &|position| ours(position).is_some());
        best.into_iter().filter_map(ours).collect()
    }
}
