//! The recipe for an operation's requests, which the import writes and each call follows.

use std::sync::Arc;

use http::Method;
use reqwest::Url;

use super::{body::Body, style::Style, template::Template};
use crate::{error::Reason, location::Location, reserved::Reserved};

/// Everything needed to make one operation's requests.
pub(crate) struct Endpoint {
    pub(crate) name: String,
    pub(crate) method: Method,
    /// The error says why there is none, and what to do.
    pub(crate) server: Result<Url, Reason>,
    pub(crate) template: Template,
    /// The argument that supplies each parameter and body field.
    pub(crate) slots: Vec<String>,
    pub(crate) parameters: Vec<Parameter>,
    /// A parameter that is the whole query. It is written as a body is.
    pub(crate) query_string: Option<Body>,
    pub(crate) body: Option<Body>,
    pub(crate) accept: String,
    pub(crate) reserved: Arc<Reserved>,
}

pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) style: Style,
    /// The value is written as JSON text first.
    pub(crate) as_json: bool,
    pub(crate) required: bool,
    /// So null is how a model in strict mode leaves it out.
    pub(crate) defaults_to_null: bool,
    pub(crate) slot: usize,
}
