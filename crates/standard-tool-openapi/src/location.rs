//! The parts of a request that can hold a value.

/// A part of a request, in the order in which they get to keep a name that they share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Location {
    Path,
    Query,
    /// The whole query at once.
    QueryString,
    Header,
    Cookie,
    Body,
}

impl Location {
    pub(crate) fn of_parameter(name: &str) -> Option<Self> {
        [
            Self::Path,
            Self::Query,
            Self::QueryString,
            Self::Header,
            Self::Cookie,
        ]
        .into_iter()
        .find(|location| location.as_str().eq_ignore_ascii_case(name))
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body => "body",
        }
    }

    /// What tells one parameter from another. Only a header's name ignores case.
    pub(crate) fn identity(self, name: &str) -> (Self, String) {
        match self {
            Self::Header => (self, name.to_ascii_lowercase()),
            _ => (self, name.to_owned()),
        }
    }
}
