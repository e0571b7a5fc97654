use std::fmt;

use standard_tool::{BoxFuture, Context, Tool, ToolSet};

use crate::Failure;

/// The tools that the commands work on, and what comes with them.
#[must_use]
pub struct Source {
    pub(crate) tools: ToolSet,
    pub(crate) context: Context,
    pub(crate) instructions: Option<String>,
    /// Names, with reasons.
    pub(crate) skipped: Vec<(String, String)>,
    /// Whether the source has seen to `--pin` itself.
    pub(crate) is_pinned: bool,
    /// What `--output-limit` has cut the tools' errors to.
    pub(crate) output_limit: Option<usize>,
    pub(crate) cleanup: Option<std::sync::Mutex<BoxFuture<'static, ()>>>,
}

impl Source {
    /// These tools, with an empty context.
    pub fn new(tools: ToolSet) -> Self {
        Self {
            tools,
            context: Context::new(),
            instructions: None,
            skipped: Vec::new(),
            is_pinned: false,
            output_limit: None,
            cleanup: None,
        }
    }

    /// Sets the context that every call starts from.
    pub fn context(mut self, context: Context) -> Self {
        self.context = context;
        self
    }

    /// Sets the advice on using the tools that `serve` gives to clients.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Records a tool that could not be loaded. It is named on standard error, and counts as refused.
    pub fn skipped(mut self, name: impl Into<String>, reason: impl fmt::Display) -> Self {
        self.skipped.push((name.into(), reason.to_string()));
        self
    }

    /// Sets work to do once the command has ended or was interrupted, such as closing a connection.
    pub fn on_exit(mut self, cleanup: impl Future<Output = ()> + Send + 'static) -> Self {
        self.cleanup = Some(std::sync::Mutex::new(Box::pin(cleanup)));
        self
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool, Failure> {
        self.tools.find(name).map_err(|error| {
            match self.skipped.iter().find(|(skipped, _)| skipped == name) {
                Some((_, reason)) => {
                    Failure::failed(format!("`{name}` could not be loaded: {reason}"))
                }
                None => Failure::usage(error),
            }
        })
    }
}

/// Marks a source that has applied `--pin` in a way of its own.
pub fn already_pinned(mut source: Source) -> Source {
    source.is_pinned = true;
    source
}

impl From<ToolSet> for Source {
    fn from(tools: ToolSet) -> Self {
        Self::new(tools)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("tools", &self.tools)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}
