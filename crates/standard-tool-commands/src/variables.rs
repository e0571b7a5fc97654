//! `${NAME}` in the value of a flag, which keeps a secret off the command line.

/// The text with each variable's value from the environment. An error never repeats a value.
pub(crate) fn expand(template: &str) -> Result<String, String> {
    let mut pieces = template.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (variable, rest) = piece.split_once('}').ok_or("`${` has no `}`")?;
        match std::env::var(variable) {
            Ok(value) if !value.is_empty() => text += &value,
            _ => return Err(format!("the environment variable {variable} is not set")),
        }
        text += rest;
    }
    Ok(text)
}
