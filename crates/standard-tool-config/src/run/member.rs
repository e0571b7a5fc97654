//! One server of a gateway: how it is reached, and its tools after its entry's rules.

use std::sync::Arc;

use standard_tool::__private::{Redactor, Rules};
use standard_tool_mcp::{
    __private::{Front, Settings, Snapshot},
    Client, ClientError, ClientErrorKind,
};
use standard_tool_openapi::{ImportError, OpenApi};
use standard_tool_schema::words::phrases::cut_at;

use super::{environment::Environment, secrets::Secrets};
use crate::{
    ConfigError, ServerEntry,
    plan::{Action, Endpoint, Plan},
};

/// How much of a failed command's error output is shown.
const LAST_LINES: usize = 20;
const LONGEST_LINE: usize = 400;

/// What a server offers just now. Not part of the public API.
#[derive(Clone, Debug, Default)]
pub struct ServerState {
    /// Its entry's name.
    pub name: String,
    /// What stands before its tools' names.
    pub prefix: String,
    /// Its tools.
    pub snapshot: Snapshot,
    /// Whether its entry says that the client can't do without it.
    pub is_required: bool,
    /// Why it can't be used.
    pub failure: Option<ConfigError>,
    /// Whether the tools are known to be the server's, and not only the cache's.
    pub is_listed: bool,
}

pub(super) struct Member {
    pub(super) entry: ServerEntry,
    backend: Result<Backend, ConfigError>,
    rules: Rules,
    /// Whether a list has shown that the rules are spelt right. Until then a fault fails the entry,
    /// and afterwards it costs only the tool that has changed.
    is_proven: bool,
    /// The last list, before and after the rules.
    shaped: Option<(Arc<Snapshot>, Result<Snapshot, ConfigError>)>,
}

enum Backend {
    Mcp(Client),
    OpenApi(Arc<Snapshot>),
}

impl Member {
    pub(super) fn new(
        entry: ServerEntry,
        front: &Front,
        environment: Result<&Environment, &ConfigError>,
        settings: Settings,
    ) -> Self {
        let plan = entry.plan.as_ref();
        let backend = plan
            .and_then(|plan| Ok((plan, environment?)))
            .map_err(Clone::clone);
        let backend = backend
            .and_then(|(plan, environment)| Backend::new(plan, front, environment, settings));
        let rules = Rules {
            prefix: entry.prefix.clone(),
            ..plan.map(Plan::rules).unwrap_or_default()
        };
        Self {
            entry,
            backend,
            rules,
            is_proven: false,
            shaped: None,
        }
    }

    pub(super) fn client(&self) -> Option<&Client> {
        match &self.backend {
            Ok(Backend::Mcp(client)) => Some(client),
            _ => None,
        }
    }

    pub(super) fn is_unusable(&self) -> bool {
        self.backend.is_err()
    }

    pub(super) fn state(&mut self, is_starting: bool) -> ServerState {
        // Read first: if there is no failure, the tools that are read next are a real list.
        let (failure, is_listed, list) = match &self.backend {
            Ok(Backend::Mcp(client)) => (
                client.failure().map(|error| self.explain(&error)),
                client.is_listed(),
                client.snapshot(),
            ),
            Ok(Backend::OpenApi(list)) => (None, true, Some(list.clone())),
            Err(problem) => (Some(problem.clone()), false, None),
        };
        let (snapshot, failure) = match list.map(|list| self.shape(list, is_listed)) {
            Some(Ok(snapshot)) => (snapshot, failure),
            Some(Err(mistake)) if is_listed => (Snapshot::default(), Some(mistake)),
            _ => (
                Snapshot::default(),
                failure.or_else(|| {
                    (!is_starting).then(|| ConfigError::unavailable("it is still starting"))
                }),
            ),
        };
        let (name, prefix) = (self.entry.name.clone(), self.entry.prefix.clone());
        let failure = failure.map(|failure| {
            if self.entry.is_from_file {
                failure.about(&name)
            } else {
                failure
            }
        });
        ServerState {
            name,
            prefix,
            snapshot,
            is_required: self.entry.is_required,
            failure,
            is_listed,
        }
    }

    fn shape(&mut self, list: Arc<Snapshot>, is_listed: bool) -> Result<Snapshot, ConfigError> {
        let shaped = match self
            .shaped
            .take()
            .filter(|(last, _)| Arc::ptr_eq(last, &list))
        {
            Some((_, shaped)) => shaped,
            None => self.apply_rules(Snapshot::clone(&list)),
        };
        if shaped.is_err()
            && !is_listed
            && let Some(client) = self.client().cloned()
        {
            // The cache may be out of date, and a lazy server without tools would never start.
            tokio::spawn(async move { client.refresh().await });
        }
        self.is_proven |= shaped.is_ok() && is_listed;
        self.shaped.insert((list, shaped)).1.clone()
    }

    fn apply_rules(&mut self, mut list: Snapshot) -> Result<Snapshot, ConfigError> {
        if !self.is_proven {
            self.check(&list)?;
        }
        // The client's own lists are not checked: it accepts names that are out of date, so we do.
        let plan = self.entry.plan.as_ref().map_err(Clone::clone)?;
        list.tools = list
            .tools
            .filter(|tool| plan.action(tool.name()) != Action::Deny);
        list.skipped
            .retain(|tool| plan.action(tool.name()) != Action::Deny);
        list.tools = list
            .tools
            .needs_approval_if(|tool| match plan.action(tool.name()) {
                Action::AskIfDestructive => tool.meta().destructive() == Some(true),
                Action::AskUnlessReadOnly => tool.meta().read_only() != Some(true),
                action => action == Action::Ask,
            });
        match list.apply(&mut self.rules).first() {
            Some(reason) if !self.is_proven => Err(ConfigError::invalid(format!(
                "{reason}. Mend the `pin`, or `exclude` the tool"
            ))),
            _ => Ok(list),
        }
    }

    fn check(&self, Snapshot { tools, skipped, .. }: &Snapshot) -> Result<(), ConfigError> {
        for pin in &self.rules.pins {
            pin.check_is_used(tools).map_err(ConfigError::invalid)?;
        }
        match self
            .rules
            .globs()
            .find(|(_, glob)| !glob.is_used(tools, skipped))
        {
            Some((key, idle)) => Err(ConfigError::invalid(format!(
                "`{key}` has '{}', which matches no tool; write the server's own names, without the prefix",
                idle.text
            ))),
            None => Ok(()),
        }
    }

    fn explain(&self, error: &ClientError) -> ConfigError {
        let Ok(plan) = &self.entry.plan else {
            return failure(error, error.to_string());
        };
        let mut message = if self.entry.is_from_file {
            error.reason()
        } else {
            error.to_string()
        };
        message += hint(plan, error).unwrap_or_default();
        let mut secrets = Secrets::of(plan).0;
        plan.pins.iter().for_each(|pin| secrets.add(&pin.value));
        // Redacted before it is cut, so that no part of a secret is left.
        let output = secrets.text(error.stderr().unwrap_or_default());
        let lines: Vec<&str> = output
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        for line in &lines[lines.len().saturating_sub(LAST_LINES)..] {
            message += &format!("\n  | {}", cut_at(line, LONGEST_LINE));
        }
        failure(error, message)
    }
}

impl Backend {
    fn new(
        plan: &Plan,
        front: &Front,
        environment: &Environment,
        mut settings: Settings,
    ) -> Result<Self, ConfigError> {
        let mut secrets = Secrets::of(plan);
        let mut builder = match &plan.endpoint {
            Endpoint::OpenApi {
                document,
                base_url,
                headers,
            } => {
                let list = OpenApi::from_file(document)
                    .and_then(|api| import(api, plan, base_url.as_deref(), headers));
                let mut list =
                    list.map_err(|error| ConfigError::invalid(secrets.0.text(&error.to_string())))?;
                hide_in_errors(&mut list, secrets.0);
                return Ok(Self::OpenApi(Arc::new(list)));
            }
            Endpoint::Url {
                url,
                headers,
                sign_in,
            } => {
                let builder = sign_in
                    .iter()
                    .fold(Client::url(url), |builder, it| builder.oauth(it.oauth()));
                headers.iter().fold(builder, |builder, (name, value)| {
                    builder.header(name, value)
                })
            }
            Endpoint::Command { program, folder } => {
                let mut command = program.command(|command| environment.give_to(command));
                if let Some(folder) = folder {
                    command.current_dir(folder);
                }
                if let Environment::Inherited = environment {
                    secrets.add_inherited();
                    Client::command(command)
                } else {
                    Client::command(command).capture_stderr()
                }
            }
        };
        if let Some(timeout) = plan.connect_timeout {
            builder = builder.connect_timeout(timeout);
        }
        if let Some(timeout) = plan.call_timeout {
            builder = builder.timeout(timeout);
        }
        settings.secrets = secrets.0;
        front
            .client(builder, settings)
            .map(Self::Mcp)
            .map_err(|error| failure(&error, error.to_string()))
    }
}

fn import(
    mut api: OpenApi,
    plan: &Plan,
    base_url: Option<&str>,
    headers: &[(String, String)],
) -> Result<Snapshot, ImportError> {
    api = base_url.into_iter().fold(api, OpenApi::base_url);
    api = headers
        .iter()
        .fold(api, |api, (name, value)| api.header(name, value));
    api = plan
        .pins
        .iter()
        .fold(api, |api, pin| api.expect_pin(&pin.name));
    let import = plan
        .call_timeout
        .into_iter()
        .fold(api, OpenApi::timeout)
        .import()?;
    Ok(Snapshot {
        skipped: import.skipped().to_vec(),
        tools: import.into_tools(),
        raw: Vec::new(),
    })
}

fn hide_in_errors(list: &mut Snapshot, secrets: Redactor) {
    if !secrets.is_empty() {
        list.tools = list.tools.around(move |call, next| async move {
            next.run(call).await.map_err(|error| secrets.error(error))
        });
    }
}

fn failure(error: &ClientError, message: String) -> ConfigError {
    match error.kind() {
        ClientErrorKind::InvalidConfig => ConfigError::invalid(message),
        _ => ConfigError::unavailable(message),
    }
}

fn hint(plan: &Plan, error: &ClientError) -> Option<&'static str> {
    match &plan.endpoint {
        Endpoint::Url { sign_in: None, .. } if error.kind() == ClientErrorKind::Denied => {
            Some("; check its `Authorization` header, or leave that out and use `login`")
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
