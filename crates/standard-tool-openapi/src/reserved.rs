//! The names in a request that are the host's to set.

use std::collections::HashSet;

use http::{HeaderMap, header::COOKIE};

use crate::{location::Location, settings::Settings};

/// Headers that belong to the client or carry credentials, whatever a document says.
const OWN_HEADERS: &[&str] = &[
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "host",
    "proxy-authorization",
    "transfer-encoding",
    "upgrade",
];

/// The parameters that a caller may never set: credentials, and what the user supplies.
pub(crate) struct Reserved(HashSet<(Location, String)>);

impl Reserved {
    pub(crate) fn new<'a>(
        api_keys: impl Iterator<Item = (Location, &'a str)>,
        settings: &Settings,
    ) -> Self {
        let mut names = HashSet::new();
        for (location, name) in api_keys {
            names.insert(location.identity(name));
        }
        for name in OWN_HEADERS {
            names.insert(Location::Header.identity(name));
        }
        for name in settings.headers.keys() {
            names.insert(Location::Header.identity(name.as_str()));
        }
        for (name, _) in &settings.computed_headers {
            names.insert(Location::Header.identity(name.as_str()));
        }
        if let Some(url) = &settings.base_url {
            for (name, _) in url.query_pairs() {
                names.insert(Location::Query.identity(&name));
            }
        }
        for name in cookie_names(&settings.headers) {
            names.insert(Location::Cookie.identity(name));
        }
        Self(names)
    }

    pub(crate) fn contains(&self, location: Location, name: &str) -> bool {
        self.0.contains(&location.identity(name))
    }
}

fn cookie_names(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    headers
        .get_all(COOKIE)
        .iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(';'))
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, _)| name.trim())
}
