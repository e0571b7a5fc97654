//! Keeps a request's secrets out of its error. Servers like to quote what they refuse.

use percent_encoding::percent_decode_str;
use reqwest::Url;
use serde_json::Value;
use standard_tool::__private::Redactor;

use super::style::plain;

/// Anything shorter is no credential, and would blank out parts of ordinary words. A pinned value
/// or a password that is shorter is redacted where it stands alone.
const SHORTEST: usize = 6;

#[derive(Default)]
pub(super) struct Secrets(Vec<Value>);

impl Secrets {
    /// Takes a credential.
    pub(super) fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            self.0.push(secret.into());
        }
    }

    /// Takes each string and number of a pinned value or a secret argument.
    pub(super) fn add_value(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_value(field)),
            Value::String(_) | Value::Number(_) => self.0.push(plain(value).trim().into()),
            Value::Bool(_) | Value::Null => {}
        }
    }

    /// Takes the whole value, the token after a scheme such as `Bearer`, and the value of each cookie.
    pub(super) fn add_header(&mut self, value: &str) {
        self.add(value);
        self.add(value.split_once(' ').map_or("", |(_, token)| token));
        value
            .split(';')
            .filter_map(|pair| pair.split_once('='))
            .for_each(|(_, cookie)| self.add(cookie));
    }

    pub(super) fn add_url(&mut self, url: &Url) {
        let query = url
            .query()
            .unwrap_or_default()
            .split('&')
            .filter_map(|pair| Some(pair.split_once('=')?.1));
        for secret in query.chain([url.username()]).chain(url.password()) {
            self.add(secret);
            self.add(&percent_decode_str(secret).decode_utf8_lossy());
        }
    }

    pub(super) fn redactor(&self) -> Redactor {
        Redactor::new(&self.0.clone().into()).with_mark("[redacted]")
    }
}
