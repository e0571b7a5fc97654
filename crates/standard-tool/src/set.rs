use std::{
    collections::HashMap,
    fmt,
    future::ready,
    slice,
    sync::{Arc, OnceLock},
};

use standard_tool_schema::words::{
    nearest,
    phrases::{cut, names},
};

use crate::{
    BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, StandardTool, Tool,
    rank::Index, reshape::each::Reach,
};

/// Tools with distinct names, in the order they were added. Clones are cheap.
///
/// ```
/// use std::time::Duration;
/// use standard_tool::{tool, tool_set};
///
/// /// Says hello.
/// #[tool(meta(read_only))]
/// fn greet(name: String) -> String {
///     format!("Hello, {name}")
/// }
///
/// let tools = tool_set![greet_tool()]?
///     .prefixed("shop_")
///     .filter(|tool| tool.meta().read_only() == Some(true))
///     .timeout(Duration::from_secs(10));
/// assert!(tools.get("shop_greet").is_some());
/// # Ok::<(), standard_tool::ToolSetError>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a method such as `pin` gives a new set, and leaves the old one as it was"]
pub struct ToolSet(Arc<Inner>);

#[derive(Clone, Default)]
struct Inner {
    tools: Vec<Tool>,
    positions: HashMap<String, usize>,
    /// Made at the first search.
    index: OnceLock<Arc<Index>>,
}

/// Makes a [`ToolSet`] of tools of any types. It gives a [`ToolSetError`] if two have one name.
#[macro_export]
macro_rules! tool_set {
    ($($tool:expr),* $(,)?) => {
        $crate::ToolSet::from_tools::<$crate::Tool>([$($crate::Tool::new($tool)),*])
    };
}

impl ToolSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// A set of these tools. For tools of different types, use [`tool_set!`].
    pub fn from_tools<T: StandardTool + 'static>(
        tools: impl IntoIterator<Item = T>,
    ) -> Result<Self, ToolSetError> {
        let mut set = Self::new();
        tools.into_iter().try_for_each(|tool| set.push(tool))?;
        Ok(set)
    }

    /// Adds a tool at the end, unless its name is taken.
    pub fn push(&mut self, tool: impl StandardTool + 'static) -> Result<(), ToolSetError> {
        self.push_tool(Tool::new(tool))
    }

    fn push_tool(&mut self, tool: Tool) -> Result<(), ToolSetError> {
        let name = tool.name().to_owned();
        let is_wrapped = tool.record().input.source.is_envelope && tool.record().hidden.is_none();
        if is_wrapped || self.0.positions.contains_key(&name) {
            return Err(ToolSetError { name, is_wrapped });
        }
        let inner = Arc::make_mut(&mut self.0);
        inner.index.take();
        inner.positions.insert(name, inner.tools.len());
        inner.tools.push(tool);
        Ok(())
    }

    /// These tools, followed by those of `other`.
    pub fn merge(&self, other: &Self) -> Result<Self, ToolSetError> {
        Self::from_tools(self.iter().chain(other).cloned())
    }

    /// The tool of this name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.0.tools.get(*self.0.positions.get(name)?)
    }

    /// The tool of this name, or an unknown-tool error that suggests the nearest.
    pub fn find(&self, name: &str) -> Result<&Tool, Error> {
        self.get(name)
            .ok_or_else(|| unknown_tool(name, self.iter().map(Tool::name)))
    }

    /// Up to `limit` tools that match the words of a query, best first.
    ///
    /// It reads names, descriptions and arguments, and needs no model. A tool whose name is the
    /// query comes first, and ties keep the set's order. Only the first 4,096 characters of a query
    /// count. The first search builds an index, which the set and its clones keep.
    ///
    /// ```
    /// use standard_tool::{tool, tool_set};
    ///
    /// /// Opens a pull request.
    /// #[tool]
    /// fn create_pr(branch: String) {}
    ///
    /// let tools = tool_set![create_pr_tool()]?;
    /// assert_eq!(tools.search("opening pull requests", 5)[0].name(), "create_pr");
    /// assert!(tools.search("weather", 5).is_empty());
    /// # Ok::<(), standard_tool::ToolSetError>(())
    /// ```
    pub fn search(&self, query: &str, limit: usize) -> Vec<&Tool> {
        let best = self.index().best(query, limit, &|_| true);
        best.into_iter().map(|at| &self.0.tools[at]).collect()
    }

    pub(crate) fn index(&self) -> &Index {
        let build = || Arc::new(Index::new(&self.0.tools));
        self.0.index.get_or_init(build)
    }

    /// Runs the tool of this name.
    pub fn execute(
        &self,
        name: &str,
        input: Json,
        context: Context,
    ) -> BoxFuture<'_, Result<Output, Error>> {
        match self.find(name) {
            Ok(tool) => tool.execute(input, context),
            Err(error) => Box::pin(ready(Err(error))),
        }
    }

    /// The tools, in order.
    pub fn iter(&self) -> slice::Iter<'_, Tool> {
        self.0.tools.iter()
    }

    /// How many tools there are.
    pub fn len(&self) -> usize {
        self.0.tools.len()
    }

    /// Whether there are no tools.
    pub fn is_empty(&self) -> bool {
        self.0.tools.is_empty()
    }

    /// The same tools, with `prefix` before each name.
    pub fn prefixed(&self, prefix: &str) -> Self {
        self.filter_map(Reach::All, |tool| {
            Some(tool.renamed(format!("{prefix}{}", tool.name())))
        })
    }

    /// The tools that `keep` accepts. The others can be neither listed nor called.
    ///
    /// In a [searchable](Self::searchable_except) set, it is asked about the hidden tools in place of
    /// `search_tools` and `call_tool`. Those two stay for as long as they hide anything.
    pub fn filter(&self, mut keep: impl FnMut(&Definition) -> bool) -> Self {
        self.filter_map(Reach::Real, |tool| {
            keep(tool.definition()).then(|| tool.clone())
        })
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn of_distinct(tools: Vec<Tool>) -> Self {
        let positions = tools
            .iter()
            .enumerate()
            .map(|(position, tool)| (tool.name().to_owned(), position))
            .collect();
        Self(Arc::new(Inner {
            tools,
            positions,
            index: OnceLock::new(),
        }))
    }
}

/// The error for a call of `name`, when only `known` exist.
pub fn unknown_tool<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let hint = match nearest(name, known.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.clone().next().is_none() => "there are no tools".to_owned(),
        None => format!("the tools are {}", names(known)),
    };
    Error::new(
        ErrorKind::UnknownTool,
        format!("unknown tool `{}`, {hint}", cut(name)),
    )
}

impl<'a> IntoIterator for &'a ToolSet {
    type Item = &'a Tool;
    type IntoIter = slice::Iter<'a, Tool>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for ToolSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ToolSet ")?;
        f.debug_list().entries(self.iter().map(Tool::name)).finish()
    }
}

/// A tool can't join a set: another has its name, or it is a searchable set's `call_tool` within a
/// hand-written wrapper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolSetError {
    name: String,
    is_wrapped: bool,
}

impl ToolSetError {
    /// The name of the tool that was refused.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for ToolSetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_wrapped {
            return write!(
                f,
                "`{}` is within a wrapper, where no pin or layer of this set could reach the tools that it runs; \
                 wrap those tools before `searchable_except`",
                self.name
            );
        }
        write!(
            f,
            "two tools are named `{}`; rename one, or give its set a prefix",
            self.name
        )
    }
}

impl std::error::Error for ToolSetError {}
