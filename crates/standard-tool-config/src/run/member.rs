//! One server of a gateway, from its start to its end.

use std::path::Path;

use standard_tool_mcp::{Client, ClientBuilder, ClientError, ClientErrorKind, RawList};
use standard_tool_openapi::{ImportError, OpenApi};
use standard_tool_schema::words::phrases::cut_at;
use tokio::sync::watch;

use super::{
    environment::Environment,
    secrets::Secrets,
    shape::{List, Shaper},
};
use crate::{
    ConfigError,
    plan::{Endpoint, Plan},
};

/// How much of a failed command's error output is shown.
const LAST_LINES: usize = 20;
const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Once,
    Following,
}

/// What a server offers just now.
#[derive(Clone, Default)]
pub(super) struct Status {
    pub(super) list: List,
    /// An MCP server's list before any of our rules.
    pub(super) raw: RawList,
    pub(super) instructions: Option<String>,
    pub(super) failure: Option<ConfigError>,
}

impl Status {
    pub(super) fn failed(failure: ConfigError) -> Self {
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }
}

pub(super) struct Member {
    plan: Plan,
    environment: Environment,
    shaper: Shaper,
}

impl Member {
    pub(super) fn new(plan: Plan, prefix: String, environment: Environment) -> Self {
        let shaper = Shaper::new(plan.rules.clone(), prefix);
        Self {
            plan,
            environment,
            shaper,
        }
    }

    /// Reports the server's status, and each change of it. Once `stop` is true the server is shut
    /// down. If its sender is only dropped, the server stays for as long as any of its tools does.
    pub(super) async fn run(
        mut self,
        mode: Mode,
        report: impl Fn(Status),
        mut stop: watch::Receiver<bool>,
    ) {
        let builder = match &self.plan.endpoint {
            Endpoint::OpenApi {
                document,
                base_url,
                headers,
            } => {
                let list = self.import(document, base_url.as_deref(), headers);
                let list = list.map_err(|error| {
                    ConfigError::invalid(Secrets::of(&self.plan).blank(&error.to_string()))
                });
                return report(self.shaped(list, None));
            }
            Endpoint::Url { url, headers } => {
                let mut builder = Client::url(url);
                for (name, value) in headers {
                    builder = builder.header(name, value);
                }
                builder
            }
            Endpoint::Command { program, folder } => {
                let mut command = program.command(|command| self.environment.give_to(command));
                if let Some(folder) = folder {
                    command.current_dir(folder);
                }
                Client::command(command).capture_stderr()
            }
        };
        let connected = tokio::select! {
            connected = self.connect(builder, mode) => connected,
            _ = stop.changed() => return,
        };
        let mut client = match connected {
            Ok(client) => client,
            Err(error) => return report(Status::failed(self.explain(&error))),
        };
        report(self.status(&client));
        loop {
            tokio::select! {
                true = client.changed(), if mode == Mode::Following => report(self.status(&client)),
                _ = stop.changed() => break,
            }
        }
        if *stop.borrow() {
            client.shutdown().await;
        }
    }

    async fn connect(&self, mut builder: ClientBuilder, mode: Mode) -> Result<Client, ClientError> {
        if let Some(timeout) = self.plan.connect_timeout {
            builder = builder.connect_timeout(timeout);
        }
        if let Some(timeout) = self.plan.call_timeout {
            builder = builder.timeout(timeout);
        }
        match mode {
            Mode::Once => builder.connect().await,
            Mode::Following => builder.follow().await,
        }
    }

    fn import(
        &self,
        document: &Path,
        base_url: Option<&str>,
        headers: &[(String, String)],
    ) -> Result<List, ImportError> {
        let mut api = OpenApi::from_file(document)?;
        if let Some(url) = base_url {
            api = api.base_url(url);
        }
        for (name, value) in headers {
            api = api.header(name, value);
        }
        for pin in &self.plan.rules.pins {
            api = api.expect_pin(&pin.name);
        }
        if let Some(timeout) = self.plan.call_timeout {
            api = api.timeout(timeout);
        }
        let import = api.import()?;
        Ok(List {
            skipped: import.skipped().to_vec(),
            tools: import.into_tools(),
        })
    }

    fn status(&mut self, client: &Client) -> Status {
        // Read first: if there is no failure, the tools that are read next are a real list.
        let failure = client.failure().map(|error| self.explain(&error));
        let tools = client.tools();
        if tools.is_empty()
            && let Some(failure) = failure
        {
            return Status::failed(failure);
        }
        let list = List {
            tools,
            skipped: client.skipped(),
        };
        let mut status = self.shaped(Ok(list), client.instructions());
        status.failure = status.failure.or(failure);
        status.raw = client.raw_list();
        status
    }

    fn shaped(&mut self, list: Result<List, ConfigError>, instructions: Option<String>) -> Status {
        match list.and_then(|list| self.shaper.apply(list)) {
            Ok(list) => Status {
                list,
                instructions,
                ..Status::default()
            },
            Err(failure) => Status::failed(failure),
        }
    }

    fn explain(&self, error: &ClientError) -> ConfigError {
        let secrets = Secrets::of(&self.plan);
        let mut message = secrets.blank(&error.to_string());
        message += self.hint(error).unwrap_or_default();
        // Blanked before it is cut, so that no part of a secret is left.
        let output = secrets.blank(error.stderr().unwrap_or_default());
        let lines: Vec<&str> = output.lines().filter(|l| !l.trim().is_empty()).collect();
        for line in &lines[lines.len().saturating_sub(LAST_LINES)..] {
            message += &format!("\n  | {}", cut_at(line, LONGEST_LINE));
        }
        match error.kind() {
            ClientErrorKind::InvalidConfig => ConfigError::invalid(message),
            _ => ConfigError::unavailable(message),
        }
    }

    fn hint(&self, error: &ClientError) -> Option<&'static str> {
        match &self.plan.endpoint {
            Endpoint::Url { .. } if error.kind() == ClientErrorKind::Denied => {
                Some("; give it a token in `headers`, since a client's own sign-in is not shared")
            }
            // Gemini CLI's `url` means that transport, and other clients fall back to it.
            Endpoint::Url { url, .. } if url.split(['/', '?']).any(|part| part == "sse") => Some(
                "; the old `sse` transport is not supported, so use the server's Streamable HTTP URL",
            ),
            Endpoint::Command {
                folder: Some(folder),
                ..
            } if !folder.is_dir() => Some("; its `cwd` is not a folder"),
            _ => None,
        }
    }
}
