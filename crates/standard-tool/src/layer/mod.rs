//! The Layers stage: functions of the user's, and tower's layers.

mod around;
mod invocation;
#[cfg(feature = "tower")]
mod service;
#[cfg(feature = "tower")]
mod service_error;

pub use around::Next;
pub use invocation::Invocation;
pub(crate) use invocation::run;
