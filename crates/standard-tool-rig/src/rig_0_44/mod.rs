//! The adapters for rig 0.44.
//!
//! A call's context crosses in both directions. A standard tool's [`Context`] holds rig's [`ToolContext`], and a rig
//! tool finds the [`Context`] among its scopes.

mod from_rig;
mod to_rig;

use std::sync::Arc;

pub use from_rig::{from_rig, from_rig_dynamic};
use rig_core_0_44::tool::ToolContext;
use standard_tool::Context;
pub use to_rig::to_rig;

/// The value to give a run's `tool_context`, so that its standard tools are called with this context.
///
/// It is a scope of rig's, which can hold what can't be serialised. To add it to a `ToolContext` that you already
/// have, write `with_scope(Arc::new(context))`.
pub fn tool_context(context: Context) -> ToolContext {
    ToolContext::new().with_scope(Arc::new(context))
}
