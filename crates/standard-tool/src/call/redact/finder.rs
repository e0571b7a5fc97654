//! Finds secrets in text, in the spellings that servers quote them in.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
    ops::Range,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::credentials;

pub(super) const MARK: &str = "[hidden]";

/// A long secret is often quoted in part, so an error loses any run of this many of its bytes.
const RUN: usize = 16;

/// A shorter secret is redacted only where it stands alone, and not as a part of some word.
const DISTINCTIVE: usize = 6;

/// Past this many bytes of secrets, runs are taken end to end and not at each byte, to bound the index.
const MOST_INDEXED: usize = 64 << 10;

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) enum Finder {
    /// For errors: runs in any ASCII case, and credentials by their form.
    Parts {
        /// In lower case.
        runs: HashSet<Box<[u8]>>,
        lengths: BTreeSet<usize>,
    },
    /// For results.
    Wholes(BTreeSet<String>),
}

impl Finder {
    pub(super) fn of_parts<'a>(secrets: impl Iterator<Item = &'a str> + Clone) -> Self {
        let is_large = secrets.clone().map(str::len).sum::<usize>() > MOST_INDEXED;
        let (mut runs, mut lengths) = (HashSet::new(), BTreeSet::new());
        for spelling in secrets.flat_map(spellings) {
            let bytes = spelling.as_bytes().to_ascii_lowercase();
            let length = bytes.len().min(RUN);
            let windows = bytes
                .windows(length)
                .step_by(if is_large { RUN } else { 1 });
            runs.extend(
                windows
                    .chain([&bytes[bytes.len() - length..]])
                    .map(Box::from),
            );
            lengths.insert(length);
        }
        Self::Parts { runs, lengths }
    }

    pub(super) fn of_wholes<'a>(secrets: impl Iterator<Item = &'a str>) -> Option<Self> {
        let spellings: BTreeSet<String> = secrets.flat_map(spellings).collect();
        (!spellings.is_empty()).then_some(Self::Wholes(spellings))
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let (runs, lengths) = match self {
            Self::Parts { runs, lengths } => (runs, lengths),
            Self::Wholes(spellings) => {
                let found = spellings
                    .iter()
                    .flat_map(|it| text.match_indices(it.as_str()));
                return found.map(|(at, it)| at..at + it.len()).collect();
            }
        };
        let mut found = credentials::find(text);
        for &length in lengths {
            let bytes = text.as_bytes().to_ascii_lowercase();
            for (start, run) in bytes.windows(length).enumerate() {
                let end = start + length;
                if runs.contains(run)
                    && (length >= DISTINCTIVE || stands_alone(&bytes[..start], &bytes[end..]))
                {
                    found.push(text.floor_char_boundary(start)..text.ceil_char_boundary(end));
                }
            }
        }
        found
    }

    pub(super) fn finds(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// Only longer runs of text count, since a short secret is in any picture by chance.
    pub(super) fn finds_in_bytes(&self, bytes: &[u8]) -> bool {
        let runs = bytes.utf8_chunks().map(|chunk| chunk.valid());
        runs.filter(|text| text.len() >= RUN)
            .any(|text| self.finds(text))
    }

    pub(super) fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut found = self.find(text);
        if found.is_empty() {
            return text.into();
        }
        found.sort_unstable_by_key(|at| at.start);
        let (mut clean, mut passed) = (String::new(), 0);
        for Range { start, end } in found {
            if start > passed || clean.is_empty() {
                clean.extend([&text[passed..start], MARK]);
            }
            passed = passed.max(end);
        }
        (clean + &text[passed..]).into()
    }
}

/// As it is, and as it stands in a URL or a JSON string by the habits of Rust, Python, PHP and Go.
fn spellings(text: &str) -> BTreeSet<String> {
    if text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
    {
        return BTreeSet::from([text.to_owned()]);
    }
    let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
    let escaped = |text: &str| unquoted(Value::from(text).to_string());
    let json = escaped(text);
    let in_url = utf8_percent_encode(text, IN_URL).to_string();
    BTreeSet::from([
        text.to_owned(),
        unquoted(format!("{text:?}")),
        with_unicode_escapes(&json, |unit| unit > 127),
        with_unicode_escapes(&json, |unit| {
            matches!(u8::try_from(unit), Ok(b'<' | b'>' | b'&'))
        }),
        json.replace('/', "\\/"),
        escaped(&json),
        json,
        in_url.replace("%20", "+"),
        in_url,
    ])
}

fn with_unicode_escapes(json: &str, is_escaped: impl Fn(u32) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_escaped(character.into()) {
            let mut units = [0; 2];
            escaped.extend(
                character
                    .encode_utf16(&mut units)
                    .iter()
                    .map(|it| format!("\\u{it:04x}")),
            );
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn stands_alone(before: &[u8], after: &[u8]) -> bool {
    // An escape, such as `%2f` or `\n`, ends in a letter and is no part of a word.
    let follows_escape = matches!(before, [.., b'%', _, _] | [.., b'\\', _]);
    (follows_escape || !before.last().is_some_and(u8::is_ascii_alphanumeric))
        && !after.first().is_some_and(u8::is_ascii_alphanumeric)
}
