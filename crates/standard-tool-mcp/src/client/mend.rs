//! Getting what can be had from a message that is not quite JSON.

use std::borrow::Cow;

/// The message as text, with U+FFFD for bytes that are not UTF-8 and for half of a surrogate pair. JavaScript writes
/// `"\ud83d"` when it cuts a string within an emoji.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // The strict check is several times quicker than the lossy one.
    let mut text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    if !text.contains("\\u") {
        return text;
    }
    let mut next = 0;
    while let Some(start) = find_backslash(text.as_bytes(), next) {
        next = match (escaped_unit(&text, start), escaped_unit(&text, start + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => start + 12,
            (Some(0xd800..=0xdfff), _) => {
                text.to_mut().replace_range(start..start + 6, "\\ufffd");
                start + 6
            }
            _ => start + 2,
        };
    }
    text
}

fn find_backslash(bytes: &[u8], from: usize) -> Option<usize> {
    let distance = bytes.get(from..)?.iter().position(|byte| *byte == b'\\')?;
    Some(from + distance)
}

fn escaped_unit(text: &str, start: usize) -> Option<u16> {
    let digits = text.get(start..start + 6)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

/// Far more than the top level of any message takes.
const MOST_KEPT: usize = 4096;

/// The top level of a message of any size, which tells the request that it answers.
///
/// ```text
/// before   {"result": {"mean": NaN}, "jsonrpc": "2.0", "id": 7}
/// after    {"result": 0, "jsonrpc": "2.0", "id": 7}
/// ```
#[derive(Default)]
pub(super) struct Skeleton {
    kept: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Skeleton {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let mut skeleton = Self::default();
        skeleton.feed(bytes);
        skeleton
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.is_in_string,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            match (depth_before, self.depth) {
                _ if self.kept.len() == MOST_KEPT => {}
                (1, 2) => self.kept.push(b'0'),
                (0 | 1, _) => self.kept.push(byte),
                _ => {}
            }
        }
    }

    /// Closed, if the message broke off.
    pub(super) fn finish(&self) -> Vec<u8> {
        let end: &[u8] = if self.depth > 0 { b"}" } else { b"" };
        [&self.kept, end].concat()
    }
}
