use std::fmt;

use crate::{ConfigError, plan::Plan};

/// One server of a [`Config`](crate::Config). It shows nothing that may hold a secret.
#[derive(Clone)]
pub struct ServerEntry {
    pub(crate) name: String,
    pub(crate) prefix: String,
    pub(crate) transport: Option<&'static str>,
    pub(crate) target: Option<String>,
    pub(crate) is_enabled: bool,
    pub(crate) is_gateway: bool,
    /// The others were named on the command line.
    pub(crate) is_from_file: bool,
    pub(crate) plan: Result<Plan, ConfigError>,
}

impl ServerEntry {
    /// Its key in the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What is put before the names of its tools.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// `stdio`, `http`, `sse` or `openapi`, if the entry says.
    pub fn transport(&self) -> Option<&str> {
        self.transport
    }

    /// The program's name without its folder, or the URL's origin.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// Whether it is switched on. One that is off is never started.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// Whether it runs `standard-tool` on this same file. Such an entry is for the client, and is
    /// never started.
    pub fn is_gateway(&self) -> bool {
        self.is_gateway
    }

    /// Why it can't be used, as far as that is known without starting it.
    pub fn problem(&self) -> Option<&ConfigError> {
        self.plan.as_ref().err()
    }
}

impl fmt::Debug for ServerEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerEntry")
            .field("name", &self.name)
            .field("transport", &self.transport)
            .field("target", &self.target)
            .finish_non_exhaustive()
    }
}
