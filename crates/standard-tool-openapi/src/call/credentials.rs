//! What a request has that its error must not repeat. Servers like to quote what they refuse.

use percent_encoding::percent_decode_str;
use reqwest::Url;
use standard_tool::__private::Redactor;

/// Anything shorter is no credential, but a setting such as `1` or `en`.
const SHORTEST: usize = 6;

pub(super) fn add(secrets: &mut Redactor, credential: &str) {
    if credential.len() >= SHORTEST {
        secrets.add(&credential.into());
    }
}

/// The whole value, the token after a scheme such as `Basic`, and the value of each cookie.
pub(super) fn add_header(secrets: &mut Redactor, value: &str) {
    let token = value.split_once(' ').map(|(_, token)| token);
    let cookies = value
        .split(';')
        .filter_map(|pair| Some(pair.split_once('=')?.1));
    for credential in cookies.chain(token).chain([value]) {
        add(secrets, credential);
    }
}

pub(super) fn add_url(secrets: &mut Redactor, url: &Url) {
    let pairs = url.query().unwrap_or_default().split('&');
    let query = pairs.filter_map(|pair| Some(pair.split_once('=')?.1));
    for credential in query.chain([url.username()]).chain(url.password()) {
        add(secrets, credential);
        add(secrets, &percent_decode_str(credential).decode_utf8_lossy());
    }
}
