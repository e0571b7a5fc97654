//! Blanks a pinned value out of an error. Tools like to quote what they could not find.
//!
//! ```text
//! value    "acme/billing"
//! before   no repository "ACME/billing" at /repos/acme%2Fbilling
//! after    no repository "[hidden]" at /repos/[hidden]
//! ```

use std::{
    collections::{BTreeSet, HashSet},
    error::Error as StdError,
    fmt,
    iter::successors,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{Attachment, Error, ErrorKind, Issue, PathSegment};

const MARK: &str = "[hidden]";
/// A long value is often quoted in part, so any run of this many of its bytes is blanked.
const RUN: usize = 16;
/// A shorter value is blanked only where it stands alone, and not as a part of some word.
const DISTINCTIVE: usize = 6;
/// Causes that are followed. Only a chain that loops has more.
const MOST_CAUSES: usize = 64;

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The text without the strings and numbers that `secrets` holds.
pub fn redact(text: &str, secrets: &Value) -> String {
    Redactor::new(secrets).text(text)
}

/// Finds the strings and numbers of one value.
#[derive(Default)]
pub(super) struct Redactor {
    /// In lower case.
    pieces: HashSet<Vec<u8>>,
    lengths: BTreeSet<usize>,
    first_bytes: BTreeSet<u8>,
}

impl Redactor {
    pub(super) fn new(value: &Value) -> Self {
        let mut redactor = Self::default();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => redactor.add_spellings(text),
                Value::Number(number) => redactor.add(&number.to_string()),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values()),
                Value::Bool(_) | Value::Null => {}
            }
        }
        redactor
    }

    fn add_spellings(&mut self, text: &str) {
        let json = Value::from(text).to_string();
        let json = &json[1..json.len() - 1];
        let debug = format!("{text:?}");
        let in_url = utf8_percent_encode(text, IN_URL).to_string();
        let spellings = BTreeSet::from([
            text.to_owned(),
            json.to_owned(),
            in_ascii(json),
            json.replace('/', "\\/"),
            debug[1..debug.len() - 1].to_owned(),
            in_url.replace("%20", "+"),
            in_url,
        ]);
        for spelling in spellings {
            self.add(&spelling);
        }
    }

    fn add(&mut self, spelling: &str) {
        if spelling.trim().is_empty() {
            return;
        }
        let bytes = spelling.as_bytes().to_ascii_lowercase();
        for piece in bytes.windows(bytes.len().min(RUN)) {
            self.lengths.insert(piece.len());
            self.first_bytes.insert(piece[0]);
            self.pieces.insert(piece.to_vec());
        }
    }

    /// Whether each byte of a text is a part of the value.
    fn marks(&self, text: &str) -> Vec<bool> {
        let bytes = text.as_bytes().to_ascii_lowercase();
        let mut marks = vec![false; bytes.len()];
        for (start, byte) in bytes.iter().enumerate() {
            if !self.first_bytes.contains(byte) {
                continue;
            }
            for end in self.lengths.iter().map(|length| start + length) {
                if let Some(piece) = bytes.get(start..end)
                    && self.pieces.contains(piece)
                    && (piece.len() >= DISTINCTIVE || stands_alone(&bytes[..start], &bytes[end..]))
                {
                    marks[start..end].fill(true);
                }
            }
        }
        marks
    }

    pub(super) fn finds(&self, text: &str) -> bool {
        self.marks(text).contains(&true)
    }

    fn text(&self, text: &str) -> String {
        let marks = self.marks(text);
        let mut clean = String::with_capacity(text.len());
        let mut is_within = false;
        for (start, character) in text.char_indices() {
            let is_marked = marks[start..start + character.len_utf8()].contains(&true);
            match (is_marked, is_within) {
                (true, true) => {}
                (true, false) => clean.push_str(MARK),
                (false, _) => clean.push(character),
            }
            is_within = is_marked;
        }
        clean
    }

    fn data(&self, data: &Value) -> Value {
        match data {
            Value::String(text) => self.text(text).into(),
            Value::Number(number) if self.finds(&number.to_string()) => MARK.into(),
            Value::Array(items) => items.iter().map(|item| self.data(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (self.text(key), self.data(field)))
                .collect(),
            _ => data.clone(),
        }
    }

    fn issue(&self, issue: &Issue, kind: ErrorKind) -> Issue {
        // The path of refused input is the caller's own, and providers map it back by its keys.
        let path = issue.path().iter().map(|step| match step {
            PathSegment::Key(key) if kind != ErrorKind::InvalidInput => self.text(key).into(),
            _ => step.clone(),
        });
        Issue::new(self.text(issue.message())).with_path(path)
    }

    /// Media can't be blanked in part. A picture that shows the value is beyond us.
    fn is_in(&self, attachment: &Attachment) -> bool {
        let words = [
            attachment.uri(),
            attachment.name(),
            str::from_utf8(attachment.bytes()).ok(),
        ];
        words.into_iter().flatten().any(|text| self.finds(text))
            || attachment
                .metadata()
                .any(|(_, value)| self.finds(&value.to_string()))
    }

    /// The error without the value. One that never had it stays as it is, with its causes' types.
    pub(super) fn error(&self, error: Error) -> Error {
        let is_clean = !self.finds(&format!("{error:?}"))
            && !error
                .media()
                .iter()
                .any(|attachment| self.is_in(attachment))
            && chain(&error).all(|cause| !self.finds(&cause.to_string()));
        if is_clean {
            return error;
        }
        let kind = error.kind();
        let issues = error.issues().iter().map(|issue| self.issue(issue, kind));
        let issues: Vec<Issue> = issues.collect();
        let error = error.with_issues([]);
        let mut clean = Error::new(kind, self.text(&error.to_string())).with_issues(issues);
        if let Some(data) = error.data() {
            clean = clean.with_data(self.data(data));
        }
        for attachment in error.media() {
            if !self.is_in(attachment) {
                clean = clean.with_media(attachment.clone());
            }
        }
        for (key, value) in error.metadata() {
            clean = clean.with_metadata(self.text(key), self.data(value));
        }
        match error.source() {
            Some(source) => clean.with_source(self.causes(source)),
            None => clean,
        }
    }

    /// The words of an error and of its causes, without the value. Causes end up in logs.
    pub(super) fn causes(&self, error: &(dyn StdError + 'static)) -> Cause {
        let deeper: Vec<_> = chain(error).skip(1).collect();
        let mut source = None;
        for cause in deeper.into_iter().rev() {
            let text = self.text(&cause.to_string());
            source = Some(Box::new(Cause { text, source }));
        }
        let text = self.text(&error.to_string());
        Cause { text, source }
    }
}

fn chain<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    successors(Some(error), |&error| error.source()).take(MOST_CAUSES)
}

/// JSON text as Python writes it.
fn in_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    ascii
}

fn stands_alone(before: &[u8], after: &[u8]) -> bool {
    // An escape, such as `%2f` or `\n`, ends in a letter and is no part of a word.
    let follows_escape = matches!(before, [.., b'%', _, _] | [.., b'\\', _]);
    (follows_escape || !before.last().is_some_and(u8::is_ascii_alphanumeric))
        && !after.first().is_some_and(u8::is_ascii_alphanumeric)
}

/// What is left of an error's cause.
#[derive(Debug)]
pub(super) struct Cause {
    text: String,
    source: Option<Box<Cause>>,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl StdError for Cause {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}
