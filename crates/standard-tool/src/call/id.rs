use std::{fmt, sync::Arc};

/// The id that a provider, an MCP client or a framework gave a call. It travels in the call's
/// [`Context`](crate::Context).
///
/// It is whatever the caller chose to send, and two callers may well send the same. A tool that a
/// handler calls with its own context does not inherit it, since that is another call.
///
/// ```
/// use standard_tool::{CallId, Context, serde_json::json, tool};
///
/// /// Names the call.
/// #[tool]
/// fn which(#[context] id: Option<&CallId>) -> Option<String> {
///     id.map(CallId::to_string)
/// }
///
/// # futures_executor::block_on(async {
/// let context = Context::new().with(CallId::new("toolu_1"));
/// assert_eq!(which_tool().call(json!({}), context).await?, "toolu_1");
/// # Ok::<(), standard_tool::Error>(()) }).unwrap();
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallId(Arc<str>);

impl CallId {
    /// An id for the call whose context it is put in.
    pub fn new(id: impl AsRef<str>) -> Self {
        Self(id.as_ref().into())
    }

    /// The id, as the caller sent it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal text would not do: a model that a handler talks to may number its calls afresh.
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
