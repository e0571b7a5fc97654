//! Keeps a request's credentials out of its error. Servers like to quote the key that they refuse.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use reqwest::Url;

/// Anything shorter is no credential, and would blank out ordinary words.
const SHORTEST: usize = 6;

#[derive(Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            self.0.push(secret.to_owned());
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

    pub(super) fn redact(&self, text: &str) -> String {
        let mut secrets: Vec<_> = self.0.iter().collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.into_iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[redacted]")
        })
    }
}
