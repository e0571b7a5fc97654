use std::fmt;

use serde_json::Value;

use crate::{BoxFuture, Context, Definition};

/// A call that waits for a yes or a no. [`Context::on_approval`] gets it.
#[derive(Clone)]
pub struct ApprovalRequest {
    definition: Definition,
    arguments: Value,
    context: Context,
}

struct Approver(Box<dyn Fn(ApprovalRequest) -> BoxFuture<'static, bool> + Send + Sync>);

impl ApprovalRequest {
    /// The tool's name.
    pub fn tool(&self) -> &str {
        self.definition.name()
    }

    /// The tool that would run.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The validated arguments, for a person to read. Secrets are left out or masked, and a number
    /// that a `Value` would round is a string of its digits.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// The call's context, which may say whom to ask.
    pub fn context(&self) -> &Context {
        &self.context
    }
}

/// Leaves out the arguments, which may be private.
impl fmt::Debug for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ApprovalRequest")
            .field("tool", &self.tool())
            .finish_non_exhaustive()
    }
}

impl Context {
    /// Sets the function that decides on a call that [needs approval](crate::Meta::NEEDS_APPROVAL).
    /// The call runs if it gives true. Without one, such a call is denied.
    ///
    /// The function is cloned for each request. Keep what requests share in an `Arc`.
    ///
    /// ```
    /// use standard_tool_core::Context;
    ///
    /// let context = Context::new().on_approval(|request| async move { request.tool() != "wipe" });
    /// ```
    #[must_use]
    pub fn on_approval<F, Fut>(self, decide: F) -> Self
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = bool> + Send + 'static,
    {
        self.with(Approver(Box::new(move |request| {
            Box::pin(decide.clone()(request))
        })))
    }

    /// Asks whether a tool may run with these arguments. It gives `None` if there is nobody to ask.
    pub async fn ask_approval(&self, definition: &Definition, arguments: Value) -> Option<bool> {
        let Approver(decide) = self.get()?;
        let request = ApprovalRequest {
            definition: definition.clone(),
            arguments,
            context: self.clone(),
        };
        Some(decide(request).await)
    }
}
