//! Standard tools in a [rig](https://docs.rs/rig) agent, and rig's tools as standard tools.
//!
//! Turn on the feature for your version of rig, and use the module of the same name: `rig-0_44` gives `rig_0_44`.
//!
//! ```
//! # #[cfg(feature = "rig-0_44")]
//! # fn main() -> Result<(), standard_tool::BoxError> {
//! use rig_agent::AgentBuilder;
//! use standard_tool::{tool, tool_set};
//! use standard_tool_rig::rig_0_44::to_rig;
//!
//! /// Adds two numbers.
//! #[tool]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! # let model = rig_agent::test_utils::MockCompletionModel::text("4");
//! let agent = AgentBuilder::new(model).dynamic_tools(to_rig(&tool_set![add_tool()]?)?).build();
//! # Ok(())
//! # }
//! # #[cfg(not(feature = "rig-0_44"))]
//! # fn main() {}
//! ```

#[cfg(feature = "rig-0_44")]
pub mod rig_0_44;

/// Why a tool can't be converted: its input schema is unusable on the other side.
#[cfg(feature = "rig-0_44")]
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot convert the tool `{tool}`: {reason}")]
pub struct AdapterError {
    tool: String,
    reason: String,
}

#[cfg(feature = "rig-0_44")]
impl AdapterError {
    fn new(tool: &str, reason: impl ToString) -> Self {
        Self {
            tool: tool.to_owned(),
            reason: reason.to_string(),
        }
    }
}
