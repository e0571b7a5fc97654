use std::{collections::HashMap, fmt, future::ready, slice, sync::Arc, time::Duration};

use standard_tool_schema::words::{
    nearest,
    phrases::{cut, names},
};

use crate::{BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, StandardTool, Tool};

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
pub struct ToolSet(Arc<Inner>);

#[derive(Clone, Default)]
struct Inner {
    tools: Vec<Tool>,
    positions: HashMap<String, usize>,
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
        let name = tool.definition().name().to_owned();
        if self.0.positions.contains_key(&name) {
            return Err(ToolSetError { name });
        }
        let inner = Arc::make_mut(&mut self.0);
        inner.positions.insert(name, inner.tools.len());
        inner.tools.push(Tool::new(tool));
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
    #[must_use]
    pub fn prefixed(&self, prefix: &str) -> Self {
        self.map(|tool| tool.renamed(format!("{prefix}{}", tool.name())))
    }

    /// The tools that `keep` accepts. The others can be neither listed nor called.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(&Definition) -> bool) -> Self {
        Self::of_distinct(self.iter().filter(|tool| keep(tool.definition())).cloned())
    }

    /// The same tools, each with a [timeout](Tool::timeout).
    #[must_use]
    pub fn timeout(&self, limit: Duration) -> Self {
        self.map(|tool| tool.timeout(limit))
    }

    /// The same tools, taking arguments of up to this many bytes in place of 16 MiB.
    #[must_use]
    pub fn input_limit(&self, bytes: usize) -> Self {
        self.map(|tool| tool.input_limit(bytes))
    }

    /// Each tool, changed in a way that keeps their names distinct.
    pub(crate) fn map(&self, change: impl FnMut(&Tool) -> Tool) -> Self {
        Self::of_distinct(self.iter().map(change))
    }

    pub(crate) fn of_distinct(tools: impl Iterator<Item = Tool>) -> Self {
        let tools: Vec<Tool> = tools.collect();
        let positions = tools
            .iter()
            .enumerate()
            .map(|(position, tool)| (tool.name().to_owned(), position))
            .collect();
        Self(Arc::new(Inner { tools, positions }))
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

/// A tool can't join a set, since another has its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolSetError {
    name: String,
}

impl ToolSetError {
    /// The name of the tool that was refused.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for ToolSetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "two tools are named `{}`; rename one, or give its set a prefix",
            self.name
        )
    }
}

impl std::error::Error for ToolSetError {}
