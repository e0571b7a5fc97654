//! Where one call ends and another begins.
//!
//! A `Tool` may be executed by a wrapper, which passes its own call on, or by a tool that makes a
//! new call. A new call gets a span and leaves the outer call's id behind; the other must do
//! neither. Both hand over a context, so the context is marked on its way into the user's code:
//!
//! | The context comes from | It passes its call on to |
//! |---|---|
//! | A handler, or a layer's function | No tool |
//! | `Tool::from_definition`, or a `StandardTool` written by hand | A tool of the same name |
//!
//! This crate's own wrappers need no mark, since they hold what is inside a `Tool`.

use std::sync::Arc;

use super::call_id::CallId;
#[cfg(feature = "tracing")]
use super::span;
use crate::{BoxFuture, Context, Definition, Error, Json, Output, StandardTool};

/// The call that a context was last used for.
struct Mark {
    id: Option<CallId>,
    passes_to: Option<Arc<str>>,
}

/// Runs a tool with a context that is right for it, and in a span if the call is a new one.
pub(crate) fn enter<'a, Fut>(
    tool: &'a Definition,
    mut context: Context,
    run: impl FnOnce(Context) -> Fut + Send + 'a,
) -> BoxFuture<'a, Result<Output, Error>>
where
    Fut: Future<Output = Result<Output, Error>> + Send + 'a,
{
    if let Some(mark) = context.get::<Mark>() {
        if mark.passes_to.as_deref() == Some(tool.name()) {
            return Box::pin(run(context));
        }
        if let (Some(outer), Some(id)) = (&mark.id, context.get::<CallId>())
            && id.is_clone_of(outer)
        {
            context.remove::<CallId>();
        }
    }
    #[cfg(feature = "tracing")]
    if span::is_wanted() {
        return Box::pin(span::traced(tool, context, run));
    }
    Box::pin(run(context))
}

/// The context for code whose calls of other tools are all new calls.
pub(crate) fn for_handler(context: Context) -> Context {
    marked(context, || None)
}

/// The context with which a wrapper passes its call on to the tool of this name, whatever the
/// wrapper's own name is.
pub fn passed_to(tool: &str, context: Context) -> Context {
    marked(context, || Some(tool.into()))
}

/// The context for a call from a framework that may have opened its `execute_tool` span already.
pub fn from_framework(context: Context) -> Context {
    #[cfg(feature = "tracing")]
    if span::is_wanted() {
        return context.with(span::FromFramework);
    }
    context
}

/// A call with neither id nor span has nothing to keep from another, and pays for no mark.
fn marked(context: Context, passes_to: impl FnOnce() -> Option<Arc<str>>) -> Context {
    let id = context.get::<CallId>().cloned();
    if id.is_none() && !is_traced() {
        return context;
    }
    let passes_to = passes_to();
    context.with(Mark { id, passes_to })
}

#[cfg(feature = "tracing")]
fn is_traced() -> bool {
    span::is_wanted()
}

#[cfg(not(feature = "tracing"))]
fn is_traced() -> bool {
    false
}

/// A tool of the user's own code, which may be a wrapper around another.
pub(crate) struct Foreign<T>(pub(crate) T);

impl<T: StandardTool> StandardTool for Foreign<T> {
    fn definition(&self) -> &Definition {
        self.0.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        let context = passed_to(self.definition().name(), context);
        self.0.execute(input, context)
    }
}
