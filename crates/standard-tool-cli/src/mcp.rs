//! `--mcp-command` and `--mcp-url`.

use std::time::Duration;

use standard_tool_commands::{
    __private::{
        Purpose, TOKEN_VARIABLE, lacking, log_to_stderr, note, purpose, read_from, updates, warn,
    },
    Failure, Flags, Source,
};
use standard_tool_config::__private::Program;
use standard_tool_mcp::{Client, ClientBuilder, ClientErrorKind};

use crate::headers;

/// The line is split as a shell would split it, but no shell runs it, and nothing in it is expanded.
pub(crate) async fn command(line: &str, flags: &Flags) -> Result<Source, Failure> {
    if flags.is_set("header") {
        return Err(Failure::usage(
            "--header is for a URL; a command reads its secrets from the environment",
        ));
    }
    let program = Program::from_line(line)
        .map_err(|problem| Failure::usage(format!("--mcp-command: {problem}")))?;
    // The token is for the callers of `serve`, and no business of the server behind it.
    let command = program.command(|command| command.env_remove(TOKEN_VARIABLE));
    connect(Client::command(command), flags).await
}

pub(crate) async fn url(url: &str, flags: &Flags) -> Result<Source, Failure> {
    let add = |builder: ClientBuilder, (name, value): (_, &http::HeaderValue)| {
        builder.header(name, String::from_utf8_lossy(value.as_bytes()))
    };
    connect(
        headers::read(flags)?.iter().fold(Client::url(url), add),
        flags,
    )
    .await
}

async fn connect(mut builder: ClientBuilder, flags: &Flags) -> Result<Source, Failure> {
    log_to_stderr();
    if let Some(timeout) = timeout(flags)? {
        builder = builder.connect_timeout(timeout).timeout(timeout);
    }
    let follows = matches!(purpose(flags), Purpose::Serving { .. });
    let connected = if follows {
        builder.follow().await
    } else {
        builder.connect().await
    };
    let client = connected.map_err(|error| match error.kind() {
        ClientErrorKind::InvalidConfig => Failure::usage(error),
        _ => Failure::unavailable(error),
    })?;
    let mut reported = None;
    let mut source = current(&client, &mut reported);
    if follows {
        let (mut client, updates) = (client.clone(), updates(&mut source));
        tokio::spawn(async move {
            while client.changed().await
                && updates.send(current(&client, &mut reported)).await.is_ok()
            {}
        });
    }
    Ok(source.on_exit(async move { client.shutdown().await }))
}

/// The client's state as a source. The operator is told of each failure once.
fn current(client: &Client, reported: &mut Option<String>) -> Source {
    // Read first: if there is no failure, the tools that are read next are a real list.
    let failure = client.failure().map(|failure| failure.to_string());
    match &failure {
        Some(message) if failure != *reported => warn(message),
        None if reported.is_some() => note("the server is up"),
        _ => {}
    }
    let is_down = failure.is_some();
    *reported = failure;

    let mut source = read_from(Source::new(client.tools()), client.raw_list());
    if let Some(instructions) = client.instructions() {
        source = source.instructions(instructions);
    }
    for tool in client.skipped() {
        source = source.skipped(tool.name(), tool.reason());
    }
    // Any name may be one of this server's.
    let absent = Vec::from_iter(is_down.then(String::new));
    lacking(source, absent, is_down)
}

pub(crate) fn timeout(flags: &Flags) -> Result<Option<Duration>, Failure> {
    let parse = |text: &str| {
        Duration::try_from_secs_f64(text.parse().ok()?)
            .ok()
            .filter(|time| !time.is_zero())
    };
    let invalid = || Failure::usage("--timeout takes a number of seconds above zero");
    flags
        .get("timeout")
        .map(|text| parse(text).ok_or_else(invalid))
        .transpose()
}
