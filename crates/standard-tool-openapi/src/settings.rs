//! What the user chose, shared by every tool of an import.

use std::{sync::Arc, time::Duration};

use http::{HeaderMap, HeaderName};
use reqwest::Url;
use standard_tool::{Context, Error};
use standard_tool_schema::words::fold;

use crate::limits;

/// A value that is worked out for each call.
type Computed<T> = Arc<dyn Fn(&Context) -> Result<T, Error> + Send + Sync>;
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) base_url: Option<Url>,
    /// Where the document was fetched from.
    pub(crate) document_url: Option<Url>,
    pub(crate) headers: HeaderMap,
    pub(crate) computed_headers: Vec<(HeaderName, Computed<String>)>,
    /// The [folded](fold) names of the fields that are pinned, here or by whoever takes the tools.
    pub(crate) pinned: Vec<String>,
    pub(crate) timeout: Duration,
    pub(crate) response_limit: usize,
    pub(crate) check_output: bool,
}

impl Settings {
    pub(crate) fn is_pinned(&self, name: &str) -> bool {
        !self.pinned.is_empty() && self.pinned.contains(&fold(name))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base_url: None,
            document_url: None,
            headers: HeaderMap::new(),
            computed_headers: Vec::new(),
            pinned: Vec::new(),
            timeout: limits::DEFAULT_TIMEOUT,
            response_limit: limits::DEFAULT_RESPONSE_BYTES,
            check_output: false,
        }
    }
}
