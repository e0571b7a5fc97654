use std::fmt;

/// Something of a source that did not become a tool. It displays as `name: reason`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Skipped {
    name: String,
    reason: String,
}

impl Skipped {
    /// The tool of this name is left out, for this reason.
    pub fn new(name: impl Into<String>, reason: impl fmt::Display) -> Self {
        Self {
            name: name.into(),
            reason: reason.to_string(),
        }
    }

    /// The name that the tool would have had. Without one, it is the place in the source: `tools[3]`, or a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What is wrong or unsupported.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The same, for a tool whose set has got this prefix.
    #[must_use]
    pub fn prefixed(&self, prefix: &str) -> Self {
        Self::new(format!("{prefix}{}", self.name), &self.reason)
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.reason)
    }
}
