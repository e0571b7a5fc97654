//! What an entry asks for, in one form for every dialect. It holds secrets, and so has no `Debug`.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    time::Duration,
};

use serde_json::Value;
use standard_tool::__private::{Glob, Rules, StandingPin};

use crate::{program::Program, sign_in::SignIn, store};

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) endpoint: Endpoint,
    pub(crate) connect_timeout: Option<Duration>,
    pub(crate) call_timeout: Option<Duration>,
    /// The client's own list of the only tools to keep, by their whole names.
    pub(crate) allowed: Option<Vec<String>>,
    /// The client's own rules. Of those that match a tool, the last holds.
    pub(crate) policies: Vec<Policy>,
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
            policies: Vec::new(),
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
            Endpoint::Url {
                url,
                headers,
                sign_in,
            } => format!(
                "{:?}",
                (
                    url,
                    headers,
                    BuildHasherDefault::<DefaultHasher>::new().hash_one(sign_in)
                )
            ),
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
            &self.policies,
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
        /// `None` if the entry switches OAuth off, or brings its own `Authorization`.
        sign_in: Option<Box<SignIn>>,
    },
    OpenApi {
        document: PathBuf,
        base_url: Option<String>,
        headers: Vec<(String, String)>,
    },
}

impl Endpoint {
    pub(crate) fn url(
        url: String,
        headers: Vec<(String, String)>,
        sign_in: Option<SignIn>,
    ) -> Self {
        let has_own = headers
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        Self::Url {
            url,
            headers,
            sign_in: sign_in.filter(|_| !has_own).map(Box::new),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub(crate) tools: Tools,
    pub(crate) action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Tools {
    All,
    Named(String),
    /// A glob on the name that the client gives the tool, which starts with this prefix.
    Matching(String, Glob),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Allow,
    AskIfDestructive,
    AskUnlessReadOnly,
    Ask,
    Deny,
}

impl Plan {
    pub(crate) fn action(&self, tool: &str) -> Action {
        if self
            .allowed
            .as_ref()
            .is_some_and(|names| !names.iter().any(|name| name == tool))
        {
            return Action::Deny;
        }
        let matches = |policy: &&Policy| match &policy.tools {
            Tools::All => true,
            Tools::Named(name) => name == tool,
            Tools::Matching(prefix, glob) => glob.matches(
                &format!("{prefix}{tool}")
                    .replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"),
            ),
        };
        self.policies
            .iter()
            .rfind(matches)
            .map_or(Action::Allow, |policy| policy.action)
    }
}

#[derive(Clone)]
pub(crate) struct Pin {
    pub(crate) name: String,
    /// It may have stand-ins for long numbers.
    pub(crate) value: Value,
    pub(crate) is_from_environment: bool,
}
