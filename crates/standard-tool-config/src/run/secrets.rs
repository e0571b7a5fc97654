//! Blanks an entry's secrets in what its server says of a failure.
//!
//! Every variable and header may be one. Of the arguments only those that look it are, since
//! "cannot find module" is of no use without the module.

use standard_tool::__private::Redactor;
use url::Url;

use crate::plan::{Endpoint, Plan};

/// A shorter value, such as `1` or `true`, is a secret only if its name says so.
const SHORTEST: usize = 6;
const SECRET_WORDS: [&str; 7] = [
    "auth",
    "cookie",
    "credential",
    "key",
    "pass",
    "secret",
    "token",
];

const INHERITED_WORDS: &str =
    "token secret password passwd credential credentials apikey secretkey accesskey privatekey";

pub(crate) struct Secrets(pub(super) Redactor);

impl Secrets {
    pub(super) fn of(plan: &Plan) -> Self {
        let mut secrets = Self(Redactor::default());
        for value in &plan.variables {
            secrets.add(value);
        }
        let (url, settings) = match &plan.endpoint {
            Endpoint::Command { program, .. } => {
                secrets.add_arguments(&program.arguments);
                (None, &program.settings)
            }
            Endpoint::Url {
                url,
                headers,
                sign_in,
            } => {
                sign_in
                    .iter()
                    .flat_map(|it| &it.client_secret)
                    .for_each(|secret| secrets.add(secret));
                (Some(url), headers)
            }
            Endpoint::OpenApi {
                base_url, headers, ..
            } => (base_url.as_ref(), headers),
        };
        if let Some(url) = url {
            secrets.add_url(url);
        }
        for (name, value) in settings {
            if value.len() >= SHORTEST || names_a_secret(name) {
                secrets.add_credential(value);
            }
        }
        secrets
    }

    /// A command from the command line inherits every variable, and few of those are secrets.
    pub(super) fn add_inherited(&mut self) {
        for (name, value) in std::env::vars_os() {
            let (name, value) = (
                name.to_string_lossy().to_lowercase(),
                value.to_string_lossy(),
            );
            // `SORT_KEY=created` is no secret.
            let is_key = name.ends_with("key") && (value.len() >= 20 || looks_random(&value));
            let name = name.replace('_', "");
            if is_key
                || (value.len() >= SHORTEST
                    && INHERITED_WORDS.split(' ').any(|word| name.ends_with(word)))
            {
                self.add_credential(&value);
            }
        }
    }

    /// A URL as it may be shown.
    pub(crate) fn shown(url: &str) -> String {
        let mut secrets = Self(Redactor::default());
        if let Ok(url) = Url::parse(url) {
            url.query_pairs()
                .filter(|(name, value)| names_a_secret(name) || looks_random(value))
                .for_each(|(_, value)| secrets.add(&value));
            url.path()
                .split('/')
                .filter(|segment| looks_random(segment))
                .for_each(|segment| secrets.add(segment));
        }
        secrets.0.text(url)
    }

    fn add(&mut self, secret: &str) {
        self.0.add(&secret.into());
    }

    /// The value, and the parts that may be quoted alone: a password, or what follows `Bearer`.
    fn add_credential(&mut self, value: &str) {
        self.add(value);
        self.add_url(value);
        if let Some((_, token)) = value.rsplit_once(' ') {
            self.add(token);
        }
    }

    fn add_url(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else {
            return;
        };
        self.add(url.password().unwrap_or(url.username()));
        for (name, value) in url.query_pairs() {
            if value.len() >= SHORTEST || names_a_secret(&name) {
                self.add(&value);
            }
        }
        for segment in url
            .path()
            .split('/')
            .filter(|segment| looks_random(segment))
        {
            self.add(segment);
        }
    }

    fn add_arguments(&mut self, arguments: &[String]) {
        let mut follows_secret_flag = false;
        for argument in arguments {
            let (name, value) = match argument.split_once(['=', ':']) {
                Some((name, value)) if is_word(name) => (name, value),
                _ => ("", argument.as_str()),
            };
            if follows_secret_flag || names_a_secret(name) || looks_random(value) {
                self.add_credential(value.trim());
            }
            self.add_url(argument);
            self.add_url(value);
            follows_secret_flag =
                argument.starts_with('-') && is_word(argument) && names_a_secret(argument);
        }
    }
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn is_word(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

/// As keys do: one long word with digits in it.
fn looks_random(text: &str) -> bool {
    text.len() >= 12 && is_word(text) && text.contains(|c: char| c.is_ascii_digit())
}
