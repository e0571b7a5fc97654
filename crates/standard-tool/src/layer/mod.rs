//! What surrounds a call: functions of the user's, tower's layers, an id and a span.

mod arguments;
mod around;
#[cfg(feature = "tower")]
mod attempts;
pub(crate) mod boundary;
mod call_id;
mod invocation;
#[cfg(feature = "tower")]
mod service;
#[cfg(feature = "tracing")]
mod span;
#[cfg(feature = "tracing")]
mod traced_arguments;

pub use around::Next;
pub use call_id::CallId;
pub use invocation::Invocation;

/// The key of `Meta` by which a tool says that it has secret arguments, where its schema may not.
pub const SECRET_ARGUMENTS: &str = "standard-tool/secretArguments";
