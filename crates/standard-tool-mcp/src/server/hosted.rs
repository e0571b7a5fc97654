//! A tool's entry and a call's result, for an MCP server in another language.

use standard_tool::{Error, Output, Tool};

use super::{ServerError, catalog::Listing};
use crate::{
    rpc::{Reply, protocol::Version},
    wire::write,
};

/// Both as JSON text, in the form that every version of the protocol from 2025-06-18 on takes.
pub struct Hosted(Listing);

impl Hosted {
    /// It fails if the tool can't be described.
    pub fn new(tool: &Tool) -> Result<Self, ServerError> {
        Listing::new(tool).map(Self)
    }

    /// Its entry in `tools/list`.
    pub fn entry(&self) -> String {
        self.0.entry(Version::LAST_OLDER).get().to_owned()
    }

    /// The result of `tools/call`.
    pub fn result(&self, outcome: Result<Output, Error>) -> String {
        let (version, promise) = (Version::LAST_OLDER, self.0.promise(Version::LAST_OLDER));
        let (Reply::Result(text) | Reply::Error(text)) = match outcome {
            Ok(output) => write::success(output, promise, version),
            Err(error) => write::failure(&error, promise, version),
        };
        text.get().to_owned()
    }
}

impl std::fmt::Debug for Hosted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hosted").finish_non_exhaustive()
    }
}
