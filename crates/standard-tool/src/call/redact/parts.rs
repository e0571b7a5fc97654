//! Redacts each part of a result or an error.

use std::{borrow::Cow, error::Error as StdError, fmt, iter::successors};

use serde_json::Value;
use standard_tool_schema::digits;

use super::finder::{Finder, MARK};
use crate::{Attachment, Error, ErrorKind, Issue, Json, Output, PathSegment};

/// Causes that are followed. Only a chain that loops has more.
const MOST_CAUSES: usize = 64;

pub(super) fn output(finder: &Finder, mut output: Output) -> Output {
    let value = json(finder, output.take_json());
    if let Some(Cow::Owned(text)) = output.text().map(|text| finder.redact(text)) {
        output = output.with_text(text);
    }
    media(finder, output.media_mut());
    let metadata = metadata(finder, output.metadata_json());
    output.with_json(value).with_metadata_json(metadata)
}

pub(super) fn error(finder: &Finder, mut error: Error) -> Error {
    let kind = error.kind();
    let issues: Vec<Issue> = error
        .issues()
        .iter()
        .map(|it| issue(finder, it, kind))
        .collect();
    let message = finder.redact(error.message()).into_owned();
    let data = error.data_json().map(|data| json(finder, data));
    let metadata = metadata(finder, error.metadata_json());
    media(finder, error.media_mut());
    // Causes end up in logs. Those without a secret keep their types.
    if let Some(source) = error.source()
        && chain(source).any(|it| finder.finds(&format!("{it}\n{it:?}")))
    {
        let causes = causes(finder, source);
        error = error.with_source(causes);
    }
    let error = error.with_message(message).with_issues(issues);
    error.with_data_json(data).with_metadata_json(metadata)
}

/// Whether anything was changed.
pub(super) fn value(finder: &Finder, part: &mut Value) -> bool {
    let number = digits::of(part)
        .map(str::to_owned)
        .or_else(|| part.as_number().map(ToString::to_string));
    if let Some(number) = number {
        let is_secret = finder.finds(&number);
        if is_secret {
            *part = MARK.into();
        }
        return is_secret;
    }
    match part {
        Value::String(text) => match finder.redact(text) {
            Cow::Owned(clean) => {
                *text = clean;
                true
            }
            Cow::Borrowed(_) => false,
        },
        Value::Array(items) => items
            .iter_mut()
            .fold(false, |any, item| value(finder, item) | any),
        Value::Object(fields) => {
            let is_in_keys = fields.keys().any(|key| finder.finds(key));
            if is_in_keys {
                let old = std::mem::take(fields).into_iter();
                *fields = old
                    .map(|(key, field)| (finder.redact(&key).into_owned(), field))
                    .collect();
            }
            fields
                .values_mut()
                .fold(is_in_keys, |any, field| value(finder, field) | any)
        }
        _ => false,
    }
}

/// JSON without a secret stays as it is held.
fn json(finder: &Finder, json: Json) -> Json {
    // Only an escape could hide a secret from a look at the text.
    if json
        .as_text()
        .is_some_and(|text| !text.contains('\\') && !finder.finds(text))
    {
        return json;
    }
    let mut tree = digits::read_output(&json);
    if value(finder, &mut tree) {
        digits::release(tree)
    } else {
        json
    }
}

fn metadata<'a>(
    finder: &Finder,
    entries: impl Iterator<Item = (&'a str, Json)>,
) -> Vec<(String, Json)> {
    entries
        .map(|(key, it)| (finder.redact(key).into_owned(), json(finder, it)))
        .collect()
}

fn issue(finder: &Finder, issue: &Issue, kind: ErrorKind) -> Issue {
    // The path of refused input is the caller's own, and providers map it back by its keys.
    let path = issue.path().iter().map(|step| match step {
        PathSegment::Key(key) if kind != ErrorKind::InvalidInput => {
            finder.redact(key).into_owned().into()
        }
        _ => step.clone(),
    });
    Issue::new(finder.redact(issue.message())).with_path(path)
}

/// Bytes that hold a secret are left out, unless they are all text. A picture that shows one is beyond us.
fn media(finder: &Finder, media: &mut Vec<Attachment>) {
    for attachment in std::mem::take(media) {
        let clean = |text: Option<&str>| match finder.redact(text?) {
            Cow::Owned(clean) => Some(clean),
            Cow::Borrowed(_) => None,
        };
        let text = str::from_utf8(attachment.bytes())
            .ok()
            .filter(|_| attachment.uri().is_some());
        if text.is_none() && finder.finds_in_bytes(attachment.bytes()) {
            continue;
        }
        let (text, uri, name) = (
            clean(text),
            clean(attachment.uri()),
            clean(attachment.name()),
        );
        let metadata = metadata(finder, attachment.metadata_json());
        let attachment = text.into_iter().fold(attachment, Attachment::with_text);
        let attachment = uri.into_iter().fold(attachment, Attachment::with_uri);
        let attachment = name.into_iter().fold(attachment, Attachment::with_name);
        media.push(attachment.with_metadata_json(metadata));
    }
}

fn chain<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    successors(Some(error), |&error| error.source()).take(MOST_CAUSES)
}

fn causes(finder: &Finder, first: &(dyn StdError + 'static)) -> Cause {
    let cause = |error: &dyn StdError, source| Cause {
        text: finder.redact(&error.to_string()).into_owned(),
        source,
    };
    let deeper: Vec<_> = chain(first).skip(1).collect();
    let source = deeper
        .into_iter()
        .rfold(None, |source, it| Some(Box::new(cause(it, source))));
    cause(first, source)
}

/// What is left of an error's cause.
#[derive(Debug)]
struct Cause {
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
