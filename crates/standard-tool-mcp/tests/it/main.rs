//! Servers and clients on real sockets and pipes. `scripts/suites/mcp` adds the official ones.
#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers of tests fail as tests do"
)]

#[cfg(unix)]
mod child;
#[cfg(unix)]
mod follow;
mod guard;
mod import;
mod list;
#[cfg(feature = "oauth")]
mod oauth;
mod replies;
mod reshaped;
mod rust_types;
mod serve;
mod shapes;
#[cfg(unix)]
mod stdio;
mod support;
mod trace;
