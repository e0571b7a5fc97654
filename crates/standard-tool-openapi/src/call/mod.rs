//! Calling an operation: from arguments to a request, and from the response to a result.

pub(crate) mod body;
mod client;
mod multipart;
mod request;
mod response;
mod secrets;
pub(crate) mod style;
pub(crate) mod template;

use std::sync::Arc;

use http::Method;
use reqwest::Url;

pub(crate) use self::client::Client;
use self::{body::Body, style::Style, template::Template};
use crate::{error::Reason, parameter::Reserved, settings::Pin};

/// Everything needed to make one operation's requests.
pub(crate) struct Endpoint {
    pub(crate) name: String,
    pub(crate) method: Method,
    pub(crate) server: Result<Url, Reason>,
    pub(crate) template: Template,
    pub(crate) slots: Vec<Slot>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Option<Body>,
    pub(crate) accept: String,
    pub(crate) reserved: Arc<Reserved>,
}

/// Where the value of a parameter or a body field comes from.
pub(crate) enum Slot {
    Argument(String),
    Pinned(Pin),
}

pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) style: Style,
    /// The value is written as JSON text first.
    pub(crate) as_json: bool,
    pub(crate) slot: usize,
}

/// A part of a request, in the order in which they get to keep a name that they share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Location {
    Path,
    Query,
    Header,
    Cookie,
    Body,
}

impl Location {
    pub(crate) fn of_parameter(name: &str) -> Option<Self> {
        [Self::Path, Self::Query, Self::Header, Self::Cookie]
            .into_iter()
            .find(|location| location.as_str().eq_ignore_ascii_case(name))
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body => "body",
        }
    }
}
