use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use standard_tool_mcp::__private::Role;

use crate::{
    ConfigError, Gateway, ServerEntry,
    plan::{Endpoint, Plan},
    program::{Program, file_name},
    read,
    run::Secrets,
    sign_in::SignIn,
};

/// An MCP client's configuration.
///
/// Reading one fills in its variables from the environment, and starts and contacts nothing. A
/// mistake in one entry is that entry's [`problem`](ServerEntry::problem), and costs no other.
///
/// ```
/// use standard_tool_config::Config;
///
/// let config = Config::from_text(r#"{"mcpServers": {"shop": {"command": "shop"}, "broken": {}}}"#)?;
/// let usable = config.servers().iter().filter(|server| server.problem().is_none());
/// assert_eq!(Vec::from_iter(usable.map(|server| server.name())), ["shop"]);
/// # Ok::<(), standard_tool_config::ConfigError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) file: Option<PathBuf>,
    pub(crate) servers: Vec<ServerEntry>,
    pub(crate) is_lazy: bool,
    /// The files that were read or looked for.
    inputs: Vec<PathBuf>,
}

impl Config {
    /// Reads TOML, or JSON that may have comments and trailing commas. The file is UTF-8, or UTF-16
    /// with a byte-order mark.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let path = path.as_ref();
        let (servers, inputs) = read::file(path).map_err(|error| error.at(path.display()))?;
        let file = path.canonicalize().ok();
        Ok(Self {
            file,
            servers,
            is_lazy: false,
            inputs,
        })
    }

    /// Like [`from_file`](Self::from_file), as if the text were a file in the current folder.
    pub fn from_text(text: &str) -> Result<Self, ConfigError> {
        let (servers, inputs) = read::text(text)?;
        Ok(Self {
            file: None,
            servers,
            is_lazy: false,
            inputs,
        })
    }

    /// One server without a prefix, which this program starts. It inherits the environment, except for
    /// `STANDARD_TOOL_TOKEN`.
    pub fn from_command(
        program: impl Into<String>,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self::from_program(Program {
            // Some clients expand this in `command`, which `install` moves into `args`.
            name: crate::read::place::expand_home(program.into()),
            arguments,
            settings: Vec::new(),
        })
    }

    /// Like [`from_command`](Self::from_command), for a line that is split as a shell would split it. It may
    /// begin with `NAME=value`. No shell runs it, and nothing in it is expanded.
    pub fn from_command_line(line: &str) -> Result<Self, ConfigError> {
        Program::from_line(line)
            .map(Self::from_program)
            .map_err(ConfigError::invalid)
    }

    /// One server without a prefix, which gets these headers with each request. Without an
    /// `Authorization` among them, it gets the token of `standard-tool login`.
    pub fn from_url(
        url: impl Into<String>,
        headers: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        Self::from_url_with(url.into(), headers.into_iter().collect(), SignIn::default())
    }

    /// Not part of the public API.
    #[doc(hidden)]
    pub fn from_url_with(url: String, headers: Vec<(String, String)>, mut sign_in: SignIn) -> Self {
        let origin = url::Url::parse(&url)
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default();
        sign_in
            .source
            .splice(..0, ["--mcp-url".to_owned(), Secrets::shown(&url)]);
        Self::of_one(origin, "http", Endpoint::url(url, headers, Some(sign_in)))
    }

    fn from_program(program: Program) -> Self {
        Self::of_one(
            file_name(&program.name).to_owned(),
            "stdio",
            Endpoint::Command {
                program,
                folder: None,
            },
        )
    }

    fn of_one(name: String, transport: &'static str, endpoint: Endpoint) -> Self {
        let entry = ServerEntry {
            target: Some(name.clone()),
            name,
            prefix: String::new(),
            transport: Some(transport),
            is_enabled: true,
            is_gateway: false,
            is_from_file: false,
            is_required: false,
            app: None,
            plan: Ok(Plan::new(endpoint)),
        };
        Self {
            file: None,
            servers: vec![entry],
            is_lazy: false,
            inputs: Vec::new(),
        }
    }

    /// Every entry, also those that are switched off or have a problem.
    pub fn servers(&self) -> &[ServerEntry] {
        &self.servers
    }

    /// The file, and the others that its entries depend on, such as an `envFile`. Some may not exist.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Keeps the entries that `keep` accepts.
    pub fn filter(mut self, keep: impl FnMut(&ServerEntry) -> bool) -> Self {
        self.servers.retain(keep);
        self
    }

    /// Sets the time for connecting and for each call, in place of what the entries say.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        for server in &mut self.servers {
            if let Ok(plan) = &mut server.plan {
                plan.connect_timeout = Some(timeout);
                plan.call_timeout = Some(timeout);
            }
        }
        self
    }

    /// Lets undeclared fields pass, except in the entries that say `"closed": true`.
    pub fn open(mut self) -> Self {
        for plan in self.servers.iter_mut().flat_map(|server| &mut server.plan) {
            plan.rules.is_closed.get_or_insert(false);
        }
        self
    }

    /// Starts the servers side by side, and lists their tools once. It needs a Tokio runtime.
    ///
    /// Those that can't be used are among the gateway's [`failures`](Gateway::failures).
    pub async fn connect(self) -> Gateway {
        Gateway::new(self, Role::Once).started().await
    }

    /// Like [`connect`](Self::connect), and from then on restarts or reconnects each server, and
    /// follows the changes of its list.
    ///
    /// It waits 8 seconds at most. A server that takes longer, or is down, joins when it can.
    pub async fn follow(self) -> Gateway {
        Gateway::new(self, Role::Following).started().await
    }

    /// Like [`follow`](Self::follow), for an MCP server that is given the gateway's [`proxy`](Gateway::proxy).
    /// The servers start when its client has spoken, so that they learn what that client can do. Until
    /// they answer, a file's servers have the tools of their last run.
    pub fn serve(self) -> Gateway {
        let is_single = self.servers.iter().any(|entry| !entry.is_from_file);
        Gateway::new(
            self,
            if is_single {
                Role::Single
            } else {
                Role::Merged
            },
        )
    }

    /// Under [`serve`](Self::serve), a file's server whose list is cached starts at its first use, and
    /// stops after ten idle minutes.
    pub fn lazy(mut self) -> Self {
        self.is_lazy = true;
        self
    }
}
