use std::fmt;

use standard_tool::ToolSetError;

macro_rules! errors {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub(crate) String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl std::error::Error for $name {}
    )*};
}

errors! {
    /// A value is not a whole response of this provider, or it reports that the request failed.
    ResponseError,
    /// No provider has this name.
    UnknownProvider,
}

/// Something can't be put to a provider: a set, a choice of its tools, or a schema for output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindError {
    kind: BindErrorKind,
    tool: Option<String>,
    message: String,
}

/// The class of a [`BindError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindErrorKind {
    /// There are more tools than a request may have.
    TooManyTools,
    /// There is no tool, and one is needed.
    NoTools,
    /// A schema can't be declared: it is past a limit, or has no JSON Schema.
    Refused,
    /// A choice names a tool that was not declared.
    UnknownTool,
    /// The API has no way to express a choice, or to defer tools.
    Unsupported,
}

impl BindError {
    pub(crate) fn new(kind: BindErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            tool: None,
            message: message.into(),
        }
    }

    pub(crate) fn from_clash(clash: ToolSetError) -> Self {
        Self::new(BindErrorKind::Refused, clash.to_string()).about(clash.name())
    }

    pub(crate) fn about(self, tool: &str) -> Self {
        Self {
            tool: Some(tool.to_owned()),
            ..self
        }
    }

    /// The class of the error.
    pub fn kind(&self) -> BindErrorKind {
        self.kind
    }

    /// The tool's own name, if the error is about one tool.
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for BindError {}
