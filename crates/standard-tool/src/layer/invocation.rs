use std::{fmt, sync::Arc};

use serde_json::Value;

#[cfg(feature = "tower")]
use super::attempts::Attempts;
use super::{arguments::Arguments, boundary, call_id::CallId};
use crate::{Context, Definition, Error, Json, Output, StandardTool};

/// A call on its way to a tool, as a layer sees it. Clones are cheap: run one to call again.
#[derive(Clone)]
pub struct Invocation {
    tool: Arc<dyn StandardTool>,
    /// Shared, so that what one clone has read holds for the one that is run.
    arguments: Arc<Arguments>,
    context: Context,
    #[cfg(feature = "tower")]
    pub(super) attempts: Arc<Attempts>,
}

impl Invocation {
    pub(super) fn new(tool: Arc<dyn StandardTool>, input: Json, context: Context) -> Self {
        Self {
            tool,
            arguments: Arc::new(Arguments::new(input)),
            context: boundary::for_handler(context),
            #[cfg(feature = "tower")]
            attempts: Arc::default(),
        }
    }

    /// The tool, as it was when the layer was added: a later prefix is not in its name.
    pub fn definition(&self) -> &Definition {
        self.tool.definition()
    }

    /// The caller's [id](CallId) for the call, if it gave one.
    pub fn id(&self) -> Option<&str> {
        self.context.get().map(CallId::as_str)
    }

    /// The arguments, which the tool has yet to validate.
    ///
    /// Text that is not JSON reads as null, and running the call then refuses it.
    pub fn arguments(&self) -> &Value {
        self.arguments.get()
    }

    /// The arguments, to change. The tool validates them as it would the caller's.
    pub fn arguments_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.arguments).get_mut()
    }

    /// The call's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The context, to change for the inner layers and the tool.
    pub fn context_mut(&mut self) -> &mut Context {
        &mut self.context
    }

    pub(super) async fn run(self) -> Result<Output, Error> {
        let input = Arc::unwrap_or_clone(self.arguments).into_input(&self.context)?;
        self.tool.execute(input, self.context).await
    }
}

/// Leaves out the arguments, which may be private.
impl fmt::Debug for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invocation")
            .field("tool", &self.definition().name())
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}
