use std::fmt;

/// Why a document gave no tools at all. A fault in one operation is a [`Skipped`](standard_tool::Skipped) instead.
#[derive(Clone, Debug)]
pub struct ImportError(String);

impl ImportError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ImportError {}

/// Why one operation can't be a tool.
pub(crate) type Reason = String;

/// Text from the document, made fit for a message: short, and with no control characters.
pub(crate) fn printable(text: &str) -> String {
    const LONGEST: usize = 200;
    let shown: String = text
        .chars()
        .take(LONGEST)
        .map(|c| if c.is_control() { '\u{fffd}' } else { c })
        .collect();
    format!(
        "{shown}{}",
        if text.chars().nth(LONGEST).is_some() {
            "…"
        } else {
            ""
        }
    )
}

pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", printable(text))
}
