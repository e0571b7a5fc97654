//! `--mcp-command` and `--mcp-url`.

use std::{process::Command, time::Duration};

use standard_tool_commands::{
    __private::{TOKEN_VARIABLE, log_to_stderr},
    Failure, Flags, Source,
};
use standard_tool_mcp::{Client, ClientBuilder, ClientErrorKind};

use crate::headers;

/// The line is split as a shell would split it, but no shell runs it, and nothing in it is expanded.
pub(crate) async fn command(line: &str, flags: &Flags) -> Result<Source, Failure> {
    if flags.is_set("header") {
        return Err(Failure::usage(
            "--header is for a URL; a command reads its secrets from the environment",
        ));
    }
    // On Windows a backslash belongs to a path.
    let line = if cfg!(windows) {
        line.replace('\\', "/")
    } else {
        line.to_owned()
    };
    let words = shell_words::split(&line)
        .map_err(|error| Failure::usage(format!("--mcp-command: {error}")))?;
    let settings: Vec<_> = words.iter().map_while(|word| setting(word)).collect();
    let [program, arguments @ ..] = &words[settings.len()..] else {
        return Err(Failure::usage("--mcp-command needs a program to run"));
    };
    // Launchers such as `npx` are `.cmd` files there, which a bare name doesn't find.
    #[cfg(windows)]
    let program = which::which(program).unwrap_or_else(|_| program.into());
    let mut command = Command::new(program);
    // The token is for the callers of `serve`, and no business of the server behind it.
    command
        .args(arguments)
        .env_remove(TOKEN_VARIABLE)
        .envs(settings);
    connect(Client::command(command), flags).await
}

/// A leading `NAME=value`.
fn setting(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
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
    let client = builder
        .connect()
        .await
        .map_err(|error| match error.kind() {
            ClientErrorKind::InvalidConfig => Failure::usage(error),
            _ => Failure::unavailable(error),
        })?;
    let mut source = client
        .instructions()
        .into_iter()
        .fold(Source::new(client.tools()), Source::instructions);
    source = client.skipped().iter().fold(source, |source, tool| {
        source.skipped(tool.name(), tool.reason())
    });
    Ok(source.on_exit(async move { client.shutdown().await }))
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
