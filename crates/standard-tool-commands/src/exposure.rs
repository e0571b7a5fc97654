//! The options of a command that listens on a socket: where, and who may call.

use std::env::{self, VarError};

use clap::Args;
use standard_tool_mcp::{__private::Guard, ServerError, ServerErrorKind};

use crate::Failure;

/// Holds the bearer token. It is never an argument, which every user of the machine could read.
pub(crate) const TOKEN_VARIABLE: &str = "STANDARD_TOOL_TOKEN";

#[derive(Debug, Args)]
pub(crate) struct Exposure {
    /// Accept this name in the Host header, beside loopback ones; * accepts any
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Accept requests from pages of this origin
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Listen beyond loopback without a token in $STANDARD_TOOL_TOKEN
    #[arg(long)]
    allow_unauthenticated: bool,
}

impl Exposure {
    pub(crate) fn guard(self) -> Result<Guard, Failure> {
        // An empty token is a secret that failed to load, and must not leave the server open.
        let token = match env::var(TOKEN_VARIABLE) {
            Err(VarError::NotPresent) => None,
            Ok(token) if !token.trim().is_empty() => Some(token.trim().to_owned()),
            _ => {
                return Err(Failure::usage(format!(
                    "{TOKEN_VARIABLE} is set, but holds no token"
                )));
            }
        };
        let Self {
            allow_host: hosts,
            allow_origin: origins,
            allow_unauthenticated,
        } = self;
        Ok(Guard {
            hosts,
            origins,
            token,
            allow_unauthenticated,
        })
    }
}

/// Reads `--http`. A port alone is on loopback.
pub(crate) fn address(text: &str) -> String {
    match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) => text.to_owned(),
    }
}

pub(crate) fn failure(error: ServerError) -> Failure {
    match error.kind() {
        ServerErrorKind::Unprotected => Failure::usage(format!(
            "{error} (set {TOKEN_VARIABLE}, or pass --allow-unauthenticated)"
        )),
        ServerErrorKind::InvalidConfig => Failure::usage(error),
        _ => Failure::failed(error),
    }
}
