//! Keeps a request's secrets out of its error. Servers like to quote what they refuse.
//!
//! A pin's redactor also finds parts of a value, by an index that costs a hundred times its size.
//! Here a secret may be a caller's argument of many megabytes, so only whole values are looked for.

use std::collections::HashSet;

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use reqwest::Url;
use serde_json::Value;

use super::style::{NOT_UNRESERVED, plain};

const MARK: &str = "[redacted]";
/// Anything shorter is no credential, and would blank out parts of ordinary words. A pinned value
/// or a password that is shorter is redacted where it stands alone.
const SHORTEST: usize = 6;

#[derive(Default)]
pub(super) struct Secrets(HashSet<String>);

impl Secrets {
    /// Takes a credential.
    pub(super) fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            self.add_spellings(secret);
        }
    }

    /// Takes each string and number of a pinned value or a secret argument.
    pub(super) fn add_value(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_value(field)),
            Value::String(_) | Value::Number(_) => self.add_spellings(plain(value).trim()),
            Value::Bool(_) | Value::Null => {}
        }
    }

    /// A server may quote a value as it understood it, or as it arrived in a body or a URL.
    fn add_spellings(&mut self, secret: &str) {
        if secret.is_empty() {
            return;
        }
        let in_url = utf8_percent_encode(secret, NOT_UNRESERVED).to_string();
        let in_json = escaped(secret);
        self.0.extend([
            secret.to_owned(),
            in_url.replace("%20", "+"),
            in_url,
            escaped(&in_json),
            in_json,
        ]);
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

    pub(super) fn redact(&self, text: &str) -> String {
        let mut found = Vec::new();
        for secret in &self.0 {
            for (start, _) in text.match_indices(secret) {
                let end = start + secret.len();
                if secret.len() >= SHORTEST || is_between_words(&text[..start], &text[end..]) {
                    found.push((start, end));
                }
            }
        }
        found.sort_unstable();

        let (mut clean, mut passed) = (String::new(), 0);
        for (start, end) in found {
            if start >= passed {
                clean.extend([&text[passed..start], MARK]);
            }
            passed = passed.max(end);
        }
        clean + &text[passed..]
    }

    pub(super) fn redact_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact(text).into(),
            Value::Number(_) if self.0.contains(&*plain(value)) => MARK.into(),
            Value::Array(items) => items.iter().map(|item| self.redact_value(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (self.redact(key), self.redact_value(field)))
                .collect(),
            _ => value.clone(),
        }
    }
}

/// A text as it stands between the quotes of a JSON string.
fn escaped(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}

fn is_between_words(before: &str, after: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    // An escape, such as `\n`, ends in a letter and is no part of a word.
    let follows_escape = matches!(before.as_bytes(), [.., b'\\', _]);
    (follows_escape || !before.ends_with(is_word)) && !after.starts_with(is_word)
}
