use std::{collections::HashMap, fmt, sync::Mutex};

use standard_tool::{BoxFuture, Context, Skipped, Tool, ToolSet};
use standard_tool_mcp::__private::Snapshot;

use crate::{Failure, follow::Feed, terminal};

/// The tools that the commands work on, and what comes with them.
#[must_use]
pub struct Source {
    pub(crate) list: Snapshot,
    pub(crate) context: Context,
    pub(crate) instructions: Option<String>,
    /// Whether `--open` was given.
    pub(crate) is_open: bool,
    /// What `--output-limit` has cut the tools' errors to.
    pub(crate) output_limit: Option<usize>,
    pub(crate) cleanup: Option<Mutex<BoxFuture<'static, ()>>>,
    /// The name of each tool's server.
    pub(crate) servers: HashMap<String, String>,
    /// The prefixes of the servers that have not given their tools, since they are down or were not started.
    pub(crate) absent: Vec<String>,
    /// The name of each of those that was started, and why it has not.
    pub(crate) troubles: Vec<(String, String)>,
    /// Whether none of its servers has been reached.
    pub(crate) is_down: bool,
    /// Whether the absent servers are still waited for.
    pub(crate) is_starting: bool,
    /// Whether its file has been edited since the start. A mistake then ends nothing, since the next edit may mend it.
    pub(crate) is_edited: bool,
    /// Gives the lists that replace this one.
    pub(crate) feed: Option<Mutex<Feed>>,
}

impl Source {
    /// Without the tools that no provider is told of, which are named on standard error.
    pub(crate) fn for_model(mut self) -> Self {
        self.list.tools = self.list.tools.filter(|tool| {
            let is_for_model = tool.meta().is_for_model();
            if !is_for_model {
                terminal::note(format!(
                    "`{}` is left out: its server hides it from the model",
                    tool.name()
                ));
            }
            is_for_model
        });
        self
    }

    /// These tools, with an empty context.
    pub fn new(tools: ToolSet) -> Self {
        Self::of(Snapshot {
            tools,
            ..Snapshot::default()
        })
    }

    pub(crate) fn of(list: Snapshot) -> Self {
        Self {
            list,
            context: Context::new(),
            instructions: None,
            is_open: false,
            output_limit: None,
            cleanup: None,
            servers: HashMap::new(),
            absent: Vec::new(),
            troubles: Vec::new(),
            is_down: false,
            is_starting: false,
            is_edited: false,
            feed: None,
        }
    }

    pub(crate) fn take_feed(&mut self) -> Option<Feed> {
        self.feed.take()?.into_inner().ok()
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
        self.list.skipped.push(Skipped::new(name, reason));
        self
    }

    /// Sets work to do once the command has ended or was interrupted, such as closing a connection.
    pub fn on_exit(mut self, cleanup: impl Future<Output = ()> + Send + 'static) -> Self {
        self.cleanup = Some(Mutex::new(Box::pin(cleanup)));
        self
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool, Failure> {
        self.list.tools.find(name).map_err(|error| {
            match self
                .list
                .skipped
                .iter()
                .find(|it| it.name() == name)
                .map(Skipped::reason)
            {
                Some(reason) => Failure::failed(format!("`{name}` could not be loaded: {reason}")),
                None => Failure::usage(error),
            }
        })
    }
}

impl From<ToolSet> for Source {
    fn from(tools: ToolSet) -> Self {
        Self::new(tools)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("tools", &self.list.tools)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}
