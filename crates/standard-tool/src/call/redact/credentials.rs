//! Credentials that show by their form, whoever they belong to.

use std::ops::Range;

/// Where a text has the password of a URL, or a bearer token.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let passwords = text
        .match_indices("://")
        .filter_map(|(at, _)| password(text, at + 3));
    let lower = text.to_ascii_lowercase();
    let tokens = lower.match_indices("bearer ").filter_map(|(at, word)| {
        let is_header = lower[..at]
            .trim_end_matches([' ', ':', '=', '"', '\'', '\\'])
            .ends_with("authorization");
        token(text, at + word.len(), is_header)
    });
    passwords.chain(tokens).collect()
}

/// `start` is that of the URL's authority. An `@` in a password is seldom escaped, so the last one counts.
fn password(text: &str, start: usize) -> Option<Range<usize>> {
    let ends = |c: char| c.is_whitespace() || matches!(c, '/' | '"' | '<' | '>');
    let (user_info, _) = text[start..].split(ends).next()?.rsplit_once('@')?;
    let (user, password) = user_info.split_once(':')?;
    (!password.is_empty()).then(|| start + user.len() + 1..start + user_info.len())
}

/// "Bearer token is missing" and `Bearer realm="api"` have none.
fn token(text: &str, start: usize, is_header: bool) -> Option<Range<usize>> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-._~+/|:".contains(c);
    let word = text[start..]
        .split(|c| !is_part(c))
        .next()?
        .trim_end_matches(['.', ':']);
    let rest = &text[start + word.len()..];
    let after_padding = rest.trim_start_matches('=');
    let is_parameter = rest.starts_with('=')
        && after_padding.starts_with(|c: char| is_part(c) || matches!(c, '"' | '\\'))
        && word
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_prose = word.len() < 16 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_token = word.len() >= 6 && !is_parameter && (is_header || !is_prose);
    is_token.then(|| start..text.len() - after_padding.len())
}
