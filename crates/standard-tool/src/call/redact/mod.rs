//! The Hide stage. Tools and servers like to quote what they were given.
//!
//! ```text
//! secret   "acme/billing"
//! before   no repository "ACME/billing" at /repos/acme%2Fbilling
//! after    no repository "[hidden]" at /repos/[hidden]
//! ```

mod credentials;
mod finder;
mod panics;
mod parts;

use std::{borrow::Cow, fmt, sync::Arc};

use serde_json::Value;
use standard_tool_schema::digits;

use self::finder::Finder;
use super::Outcome;
use crate::{Context, Error, Progress};

/// Redacting must not spoil a good result, so that loses only whole secrets of this many bytes or more.
const SHORTEST_IN_RESULTS: usize = 8;

/// Takes secrets out of text, results and errors. With none, it still takes the password of a URL
/// and a bearer token out of an error. Not public API.
#[derive(Clone, Default)]
pub struct Redactor(Option<Arc<Secrets>>);

#[derive(Clone, Default)]
struct Secrets {
    everywhere: Vec<String>,
    in_errors: Vec<String>,
}

impl Redactor {
    /// The secrets of the calls that this context belongs to.
    pub fn of(context: &Context) -> Self {
        context.get().cloned().unwrap_or_default()
    }

    fn secrets(&mut self) -> &mut Secrets {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Adds each string and number of a value, and the credentials within those, which may be quoted alone.
    pub fn add(&mut self, value: &Value) {
        for text in texts(value) {
            let inner = credentials::find(&text)
                .into_iter()
                .map(|at| text[at].to_owned());
            self.secrets().everywhere.extend(inner);
            self.secrets().everywhere.push(text.into_owned());
        }
    }

    /// Adds a value that may be only a setting. Results keep it, and so do errors if it is short.
    pub(crate) fn add_possible(&mut self, value: &Value) {
        let long = texts(value).filter(|text| text.len() >= SHORTEST_IN_RESULTS);
        self.secrets().in_errors.extend(long.map(Cow::into_owned));
    }

    /// Adds these secrets to those of a context, and takes them out of its progress.
    pub(crate) fn put_in(self, context: &mut Context) {
        let Some(secrets) = self.0 else {
            return;
        };
        let mut all = Self::of(context);
        all.secrets()
            .everywhere
            .extend_from_slice(&secrets.everywhere);
        all.secrets()
            .in_errors
            .extend_from_slice(&secrets.in_errors);
        let outer = context.clone();
        *context = context
            .clone()
            .with(all.clone())
            .on_progress(move |progress| {
                outer.report_progress(all.progress(progress));
            });
    }

    fn for_errors(&self) -> Finder {
        let all = self
            .0
            .iter()
            .flat_map(|it| it.everywhere.iter().chain(&it.in_errors));
        Finder::of_parts(all.map(String::as_str))
    }

    fn for_results(&self) -> Option<Finder> {
        let secrets = self.0.as_ref()?.everywhere.iter().map(String::as_str);
        Finder::of_wholes(secrets.filter(|secret| secret.len() >= SHORTEST_IN_RESULTS))
    }

    /// The text of a failure, without anything that looks like a secret or a part of one.
    pub fn text(&self, text: &str) -> String {
        self.for_errors().redact(text).into_owned()
    }

    /// The error without secrets, in any part or cause. One that has none stays as it is.
    pub fn error(&self, error: Error) -> Error {
        parts::error(&self.for_errors(), error)
    }

    /// Whether it knows no secret.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Redacts the JSON of a failure as [`text`](Self::text) does, and says whether that changed it.
    pub fn failure(&self, value: &mut Value) -> bool {
        parts::value(&self.for_errors(), value)
    }

    /// Takes whole secrets out of other JSON, and says whether it had any.
    pub fn success(&self, value: &mut Value) -> bool {
        self.for_results()
            .is_some_and(|finder| parts::value(&finder, value))
    }

    /// A value without whole secrets.
    pub(crate) fn value(&self, mut value: Value) -> Value {
        self.success(&mut value);
        value
    }

    pub(crate) fn outcome(&self, outcome: Outcome) -> Outcome {
        match (outcome, self.for_results()) {
            (Ok(output), Some(finder)) => Ok(parts::output(&finder, output)),
            (outcome, _) => outcome.map_err(|error| self.error(error)),
        }
    }

    fn progress(&self, progress: Progress) -> Progress {
        match progress.message().map(|message| self.text(message)) {
            Some(message) => progress.with_message(message),
            None => progress,
        }
    }
}

/// The strings and numbers of a value.
fn texts(value: &Value) -> impl Iterator<Item = Cow<'_, str>> {
    let (mut texts, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => texts.push(digits::of(value).unwrap_or(text.trim()).into()),
            Value::Number(number) => texts.push(number.to_string().into()),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            Value::Bool(_) | Value::Null => {}
        }
    }
    texts
        .into_iter()
        .filter(|text: &Cow<'_, str>| !text.is_empty())
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}
