//! Logs, on standard error alone, since standard output may be carrying MCP.

use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use crate::terminal;

const LEVEL_VARIABLE: &str = "STANDARD_TOOL_LOG";

/// Starts logging, unless the program has a subscriber of its own.
pub(crate) fn log_to_stderr() {
    let level = std::env::var(LEVEL_VARIABLE)
        .ok()
        .filter(|level| !level.is_empty())
        .map(|level| level.parse());
    let level = level.unwrap_or(Ok(LevelFilter::WARN)).unwrap_or_else(|_| {
        terminal::warn(format!(
            "{LEVEL_VARIABLE} must be off, error, warn, info, debug or trace"
        ));
        LevelFilter::WARN
    });
    // rmcp logs authorization codes.
    let filter = Targets::new()
        .with_default(level)
        .with_target("rmcp", LevelFilter::OFF);
    // Another crate in the build can switch colour on, and a log is seldom a terminal.
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_ansi(false);
    _ = tracing_subscriber::registry()
        .with(lines.with_filter(filter))
        .try_init();
}
