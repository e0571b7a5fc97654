use std::{fmt, ops::Deref, slice};

use serde::{Serialize, Serializer};

/// Every change that was made to fit a provider, in the order of the tools. It reads as a slice of [`Finding`]s.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report(pub(crate) Vec<Finding>);

/// One change to one tool. It serialises as `{provider, tool, path, kind, message}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub(crate) provider: &'static str,
    pub(crate) tool: String,
    pub(crate) path: String,
    pub(crate) kind: FindingKind,
    pub(crate) message: String,
}

/// What a change costs. The kinds are ordered from the least to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// The schema is spelled differently, with the same meaning.
    Rewritten,
    /// The model may send something that the call then refuses.
    Loosened,
    /// The tool is sent without strict mode, although that was asked for.
    NotStrict,
    /// Some valid argument can no longer be sent.
    Narrowed,
    /// The tool is not sent at all.
    Refused,
}

impl FindingKind {
    /// `rewritten`, `loosened`, `not-strict`, `narrowed` or `refused`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rewritten => "rewritten",
            Self::Loosened => "loosened",
            Self::NotStrict => "not-strict",
            Self::Narrowed => "narrowed",
            Self::Refused => "refused",
        }
    }
}

impl Serialize for FindingKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Finding {
    /// The provider's [name](crate::Provider::name).
    pub fn provider(&self) -> &str {
        self.provider
    }

    /// The tool's own name, even if it is sent under another.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The argument, such as `items.*.qty`. Empty for the tool as a whole. A shared type is reported at its first use.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What the change costs.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// What was changed, for a person to read.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = if self.path.is_empty() { "" } else { " at " };
        write!(
            f,
            "{}: {}{at}{}: {}",
            self.kind, self.tool, self.path, self.message
        )
    }
}

impl Deref for Report {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Report {
    type Item = &'a Finding;
    type IntoIter = slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// One finding to a line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|finding| writeln!(f, "{finding}"))
    }
}
