//! Respells a pattern that was written for a more forgiving engine.
//!
//! JSON Schema's patterns are JavaScript's in Unicode mode. Outside that mode, and in most other
//! engines, a dash after `\w` in a class and a brace that starts no count stand for themselves.
//! `\A` and `\Z` are Python's anchors.
//!
//! ```text
//! before   \A[\w-.]{x}\Z
//! after    ^[\w\-.]\{x\}$
//! ```
//!
//! `regex-syntax` can't do this, since it refuses the very patterns that need it.

pub(super) fn strict_pattern(pattern: &str) -> String {
    let mut strict = String::with_capacity(pattern.len());
    let mut rest = pattern;
    let mut in_class = false;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '\\' => rest = copy_escape(rest, in_class, &mut strict),
            '{' if !in_class && starts_count(rest) => {
                strict.push('{');
                rest = copy_through_brace(rest, &mut strict);
            }
            '{' | '}' if !in_class => strict.extend(['\\', first]),
            '[' | ']' => {
                in_class = first == '[';
                strict.push(first);
            }
            _ => strict.push(first),
        }
    }
    strict
}

/// Copies the escape whose backslash stood before `rest`, and gives what follows it.
fn copy_escape<'a>(rest: &'a str, in_class: bool, strict: &mut String) -> &'a str {
    let Some(escaped) = rest.chars().next() else {
        strict.push('\\');
        return rest;
    };
    let after = &rest[escaped.len_utf8()..];
    match escaped {
        'A' if !in_class => strict.push('^'),
        'Z' | 'z' if !in_class => strict.push('$'),
        'p' | 'P' | 'u' | 'x' if after.starts_with('{') => {
            strict.extend(['\\', escaped]);
            return copy_through_brace(after, strict);
        }
        'w' | 'd' | 's' if in_class && after.starts_with('-') && !after.starts_with("-]") => {
            strict.extend(['\\', escaped, '\\', '-']);
            return &after[1..];
        }
        _ => strict.extend(['\\', escaped]),
    }
    after
}

/// Whether what follows an opening brace is a count, such as `2,8}`.
fn starts_count(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    after.len() < rest.len() && after.starts_with('}')
}

/// Copies up to and with the next closing brace, if there is one, and gives what follows.
fn copy_through_brace<'a>(rest: &'a str, strict: &mut String) -> &'a str {
    let end = rest.find('}').map_or(0, |brace| brace + 1);
    strict.push_str(&rest[..end]);
    &rest[end..]
}
