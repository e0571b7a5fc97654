//! What the user chose, shared by every tool of an import.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use http::{HeaderMap, HeaderName};
use reqwest::Url;
use serde_json::Value;
use standard_tool::{Context, Error};

use crate::limits;

/// A value that is worked out for each call.
type Computed<T> = Arc<dyn Fn(&Context) -> Result<T, Error> + Send + Sync>;
pub(crate) type Pin = Computed<Value>;

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) base_url: Option<Url>,
    /// Where the document was fetched from.
    pub(crate) document_url: Option<Url>,
    pub(crate) headers: HeaderMap,
    pub(crate) computed_headers: Vec<(HeaderName, Computed<String>)>,
    pub(crate) pins: BTreeMap<String, Pin>,
    pub(crate) timeout: Duration,
    pub(crate) response_limit: usize,
    pub(crate) check_output: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base_url: None,
            document_url: None,
            headers: HeaderMap::new(),
            computed_headers: Vec::new(),
            pins: BTreeMap::new(),
            timeout: limits::DEFAULT_TIMEOUT,
            response_limit: limits::DEFAULT_RESPONSE_BYTES,
            check_output: false,
        }
    }
}
