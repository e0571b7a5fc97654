//! What a child gets of our environment, so that one server's token doesn't reach another.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use crate::ConfigError;

/// Lists the configuration files of the gateways that a process runs under.
const WITHIN: &str = "STANDARD_TOOL_WITHIN";

/// In upper case, though proxies are often in lower. The locale's `LC_*` are passed on too.
const BASIC: [&str; 6] = [
    "PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE TMPDIR TEMP TMP",
    "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR",
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY",
    "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE",
    // Without these, programs on Windows find neither their libraries nor the user's folders.
    "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES",
    "PROGRAMFILES(X86) PROGRAMDATA APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH USERNAME USERPROFILE",
];

#[derive(Clone)]
pub(super) enum Environment {
    /// For a command that was named on the command line.
    Inherited,
    Basic(Vec<(OsString, OsString)>),
}

impl Environment {
    /// The environment for the servers of `file`, unless this process is itself one of them.
    pub(super) fn for_servers_of(file: Option<&Path>) -> Result<Self, ConfigError> {
        let within = env::var(WITHIN).unwrap_or_default();
        let mut files: Vec<PathBuf> = within.lines().map(PathBuf::from).collect();
        if let Some(file) = file {
            // As text, which is how it will be read back.
            let file = PathBuf::from(file.to_string_lossy().replace(['\n', '\r'], " "));
            if files.contains(&file) {
                return Err(ConfigError::invalid(
                    "not started, since this process was itself started by an entry of the same \
                     file; switch that entry off, or leave it out with --server",
                ));
            }
            files.push(file);
        }
        let within: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let mut variables: Vec<_> = env::vars_os().filter(|(name, _)| is_basic(name)).collect();
        variables.push((WITHIN.into(), within.join("\n").into()));
        Ok(Self::Basic(variables))
    }

    pub(super) fn give_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        match self {
            // These are ours, and no business of the server behind us.
            Self::Inherited => command
                .env_remove("STANDARD_TOOL_TOKEN")
                .env_remove("STANDARD_TOOL_CLIENT_SECRET"),
            Self::Basic(variables) => command.env_clear().envs(variables.iter().cloned()),
        }
    }
}

fn is_basic(name: &OsString) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    let mut basic = BASIC.iter().flat_map(|names| names.split(' '));
    name.starts_with("LC_") || basic.any(|basic| basic == name)
}
