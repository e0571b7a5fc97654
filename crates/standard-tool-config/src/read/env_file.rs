//! An `envFile`, as VS Code reads one. The dotenv crates fill in `$NAME`, which would change a password.

/// The variables, in order. A line that sets none is passed over.
pub(super) fn parse(text: &str) -> Vec<(String, String)> {
    text.lines().filter_map(setting).collect()
}

fn setting(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    let (name, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once(['=', ':'])?;
    let (name, value) = (name.trim(), value.trim());
    if name.is_empty() || name.starts_with('#') {
        return None;
    }
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => {
            quoted(&value[1..], quote).unwrap_or_else(|| value.to_owned())
        }
        _ => value
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_end()
            .to_owned(),
    };
    Some((name.to_owned(), value))
}

/// The text up to the closing quote, if there is one.
fn quoted(rest: &str, quote: char) -> Option<String> {
    let (mut text, mut letters) = (String::new(), rest.chars().peekable());
    loop {
        match (letters.next()?, letters.peek()) {
            (letter, _) if letter == quote => return Some(text),
            ('\\', Some(&next @ ('n' | 'r' | '"'))) if quote == '"' => {
                letters.next();
                text.push(match next {
                    'n' => '\n',
                    'r' => '\r',
                    other => other,
                });
            }
            (letter, _) => text.push(letter),
        }
    }
}
