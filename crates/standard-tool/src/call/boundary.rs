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

use std::sync::Arc;

use super::id::CallId;
#[cfg(feature = "tracing")]
use super::span;
use crate::{Context, Definition};

/// The call that a context was last used for.
struct Mark {
    id: Option<CallId>,
    passes_to: Option<Arc<str>>,
}

/// Makes a context right for a tool, and says whether the call is a new one.
pub(super) fn enter(tool: &Definition, context: &mut Context) -> bool {
    let Some(mark) = context.get::<Mark>() else {
        return true;
    };
    if mark.passes_to.as_deref() == Some(tool.name()) {
        return false;
    }
    if let (Some(outer), Some(id)) = (&mark.id, context.get::<CallId>())
        && id.is_clone_of(outer)
    {
        context.remove::<CallId>();
    }
    true
}

/// The context for a call from a framework that may have opened its `execute_tool` span already.
pub fn from_framework(context: Context) -> Context {
    #[cfg(feature = "tracing")]
    if span::is_wanted() {
        return context.with(span::FromFramework);
    }
    context
}

/// The context for the user's code, which passes its call on to the tool of this name, if any.
pub(crate) fn marked(context: Context, passes_to: Option<&Arc<str>>) -> Context {
    let id = context.get::<CallId>().cloned();
    // A call with neither id nor span has nothing to keep from another, and pays for no mark.
    if id.is_none() && !is_traced() {
        return context;
    }
    let passes_to = passes_to.cloned();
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
