//! Calling an operation: from arguments to a request, and from the response to a result.

pub(crate) mod body;
mod client;
mod credentials;
mod endpoint;
mod multipart;
mod query_string;
mod redirect;
mod request;
mod response;
pub(crate) mod style;
pub(crate) mod template;
mod values;

pub(crate) use self::{
    client::Client,
    endpoint::{Endpoint, Parameter},
    redirect::is_read,
};
