use std::fmt;

use standard_tool_mcp::oauth::OAuth;

use crate::{
    App, ConfigError,
    plan::{Endpoint, Plan},
};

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
    pub(crate) is_required: bool,
    pub(crate) app: Option<App>,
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

    /// The client that it was written for, if the file's place or keys tell.
    pub fn app(&self) -> Option<App> {
        self.app
    }

    /// Whether its program can't be found. Starting it is still tried, since it may be installed meanwhile.
    pub fn lacks_program(&self) -> bool {
        matches!(&self.plan, Ok(Plan { endpoint: Endpoint::Command { program, folder }, .. }) if !program.exists(folder.as_deref()))
    }

    /// Its URL, which may hold a secret, and how it signs in there, unless it has no use for OAuth.
    pub fn oauth(&self) -> Option<(&str, OAuth)> {
        match &self.plan.as_ref().ok()?.endpoint {
            Endpoint::Url { url, sign_in, .. } => Some((url, sign_in.as_ref()?.oauth())),
            _ => None,
        }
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
