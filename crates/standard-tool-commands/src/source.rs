use std::fmt;

use standard_tool::{BoxFuture, Context, Skipped, Tool, ToolSet};
use standard_tool_mcp::RawList;
use tokio::sync::mpsc;

use crate::{Failure, terminal};

/// The tools that the commands work on, and what comes with them.
#[must_use]
pub struct Source {
    pub(crate) tools: ToolSet,
    pub(crate) context: Context,
    pub(crate) instructions: Option<String>,
    pub(crate) skipped: Vec<Skipped>,
    /// The lists that the tools were read from, if any.
    pub(crate) raw_lists: Vec<RawList>,
    /// Whether `--open` was given.
    pub(crate) is_open: bool,
    /// What `--output-limit` has cut the tools' errors to.
    pub(crate) output_limit: Option<usize>,
    pub(crate) cleanup: Option<std::sync::Mutex<BoxFuture<'static, ()>>>,
    /// The prefixes of the servers whose tools are missing, since they are down or were not started.
    pub(crate) absent: Vec<String>,
    /// Whether none of its servers can be reached.
    pub(crate) is_down: bool,
    /// The lists that replace this one.
    pub(crate) updates: Option<mpsc::Receiver<Source>>,
}

impl Source {
    /// Without the tools that no provider is told of, which are named on standard error.
    pub(crate) fn for_model(mut self) -> Self {
        self.tools = self.tools.filter(|tool| {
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
        Self {
            tools,
            context: Context::new(),
            instructions: None,
            skipped: Vec::new(),
            raw_lists: Vec::new(),
            is_open: false,
            output_limit: None,
            cleanup: None,
            absent: Vec::new(),
            is_down: false,
            updates: None,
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
        self.skipped.push(Skipped::new(name, reason));
        self
    }

    /// Sets work to do once the command has ended or was interrupted, such as closing a connection.
    pub fn on_exit(mut self, cleanup: impl Future<Output = ()> + Send + 'static) -> Self {
        self.cleanup = Some(std::sync::Mutex::new(Box::pin(cleanup)));
        self
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool, Failure> {
        self.tools.find(name).map_err(|error| {
            match self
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

/// Marks a source that lacks the tools whose names start with these prefixes, and that is
/// down if it has no other server.
pub fn lacking(mut source: Source, prefixes: Vec<String>, is_down: bool) -> Source {
    source.absent = prefixes;
    source.is_down = is_down;
    source
}

/// Gives what sends a source's later lists to `serve` and `ui`.
pub fn updates(source: &mut Source) -> mpsc::Sender<Source> {
    let (sender, receiver) = mpsc::channel(1);
    source.updates = Some(receiver);
    sender
}

/// Records a list that some of the tools were read from, for `lint`.
pub fn read_from(mut source: Source, list: RawList) -> Source {
    source.raw_lists.push(list);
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
