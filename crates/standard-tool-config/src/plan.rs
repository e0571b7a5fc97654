//! What an entry asks for, in one form for every dialect. It holds secrets, and so has no `Debug`.

use std::{path::PathBuf, time::Duration};

use serde_json::Value;
use standard_tool::__private::{Rules, StandingPin};

use crate::{program::Program, store};

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) endpoint: Endpoint,
    pub(crate) connect_timeout: Option<Duration>,
    pub(crate) call_timeout: Option<Duration>,
    /// The client's own list of the only tools to keep. It has whole names, as `denied` does.
    pub(crate) allowed: Option<Vec<String>>,
    pub(crate) denied: Vec<String>,
    /// All but the pins.
    pub(crate) rules: Rules,
    pub(crate) pins: Vec<Pin>,
    /// The values that were taken from the environment.
    pub(crate) variables: Vec<String>,
}

impl Plan {
    pub(crate) fn new(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            connect_timeout: None,
            call_timeout: None,
            allowed: None,
            denied: Vec::new(),
            rules: Rules::default(),
            pins: Vec::new(),
            variables: Vec::new(),
        }
    }

    pub(crate) fn rules(&self) -> Rules {
        let standing = |pin: Pin| {
            StandingPin::new(pin.name, move |_, _| pin.value.clone())
                .from_environment(pin.is_from_environment)
        };
        Rules {
            pins: self.pins.iter().cloned().map(standing).collect(),
            ..self.rules.clone()
        }
    }

    /// Equal for two plans that run the same server in the same way.
    pub(crate) fn digest(&self) -> String {
        let endpoint = match &self.endpoint {
            Endpoint::Command { program, folder } => {
                let folder = folder.clone().or_else(|| std::env::current_dir().ok());
                format!(
                    "{:?}",
                    (&program.name, &program.arguments, &program.settings, folder)
                )
            }
            Endpoint::Url { url, headers } => format!("{:?}", (url, headers)),
            Endpoint::OpenApi {
                document,
                base_url,
                headers,
            } => format!("{:?}", (document, base_url, headers)),
        };
        let pins = Vec::from_iter(self.pins.iter().map(|pin| (&pin.name, &pin.value)));
        let rest = (
            self.connect_timeout,
            self.call_timeout,
            &self.allowed,
            &self.denied,
            &self.rules,
            pins,
        );
        store::digest(&format!("{endpoint} {rest:?}"))
    }
}

#[derive(Clone)]
pub(crate) enum Endpoint {
    Command {
        program: Program,
        folder: Option<PathBuf>,
    },
    Url {
        url: String,
        headers: Vec<(String, String)>,
    },
    OpenApi {
        document: PathBuf,
        base_url: Option<String>,
        headers: Vec<(String, String)>,
    },
}

#[derive(Clone)]
pub(crate) struct Pin {
    pub(crate) name: String,
    /// It may have stand-ins for long numbers.
    pub(crate) value: Value,
    pub(crate) is_from_environment: bool,
}
