use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeStruct};

/// A key longer than this is cut when it is displayed, since the caller chose it.
const LONGEST_KEY: usize = 100;

/// One thing that is wrong with a value, and where. It displays as `items.0.qty: must be at least 1`, and serialises
/// as `{"message": "…", "path": ["items", 0, "qty"]}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Issue {
    message: String,
    path: Vec<PathSegment>,
}

impl Issue {
    /// An issue with the value as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            path: Vec::new(),
        }
    }

    /// Sets the place of the issue.
    #[must_use]
    pub fn with_path(mut self, path: impl IntoIterator<Item = impl Into<PathSegment>>) -> Self {
        self.path = path.into_iter().map(Into::into).collect();
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The steps from the whole value to the part that is wrong.
    pub fn path(&self) -> &[PathSegment] {
        &self.path
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.path.iter().enumerate() {
            match segment {
                PathSegment::Key(key) if key.chars().nth(LONGEST_KEY).is_some() => {
                    write!(f, "{key:.LONGEST_KEY$}…")?
                }
                _ => write!(f, "{segment}")?,
            }
            f.write_str(if index + 1 == self.path.len() {
                ": "
            } else {
                "."
            })?;
        }
        f.write_str(&self.message)
    }
}

impl Serialize for Issue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut issue = serializer.serialize_struct("Issue", 2)?;
        issue.serialize_field("message", &self.message)?;
        issue.serialize_field("path", &self.path)?;
        issue.end()
    }
}

/// One step into a JSON value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathSegment {
    /// A property of an object.
    Key(String),
    /// An element of an array.
    Index(usize),
}

impl From<&str> for PathSegment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<String> for PathSegment {
    fn from(key: String) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for PathSegment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl fmt::Display for PathSegment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Index(index) => index.fmt(f),
        }
    }
}

impl Serialize for PathSegment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Key(key) => key.serialize(serializer),
            Self::Index(index) => index.serialize(serializer),
        }
    }
}
