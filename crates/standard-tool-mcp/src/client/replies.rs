//! Telling how a request ended, and editing a reply that is passed on.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};
use standard_tool::__private::Redactor;
use standard_tool_schema::digits;

use crate::{
    rpc::{Object, Raw, Reply, raw},
    wire::read::{error_message, is_true},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Done,
    /// An error, or a result with `isError`.
    Failed,
    InputRequired,
    Task,
}

impl Ending {
    pub(super) fn of(reply: &Reply) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Flags {
            #[serde(alias = "is_error")]
            is_error: Value,
            result_type: Value,
            task: Option<IgnoredAny>,
            content: Option<IgnoredAny>,
        }
        let Reply::Result(result) = reply else {
            return Self::Failed;
        };
        let flags: Flags = serde_json::from_str(result.get()).unwrap_or_default();
        match flags.result_type.as_str() {
            Some("input_required") => Self::InputRequired,
            Some("task") => Self::Task,
            _ if flags.task.is_some() && flags.content.is_none() => Self::Task,
            _ if is_true(&flags.is_error) => Self::Failed,
            _ => Self::Done,
        }
    }
}

/// The JSON after a change to its tree, if that changed anything.
fn changed(json: &RawValue, change: impl FnOnce(&mut Value) -> bool) -> Option<Raw> {
    let mut tree = digits::read(json.get()).ok()?;
    change(&mut tree).then(|| RawValue::from_string(digits::write(&tree)).unwrap_or_default())
}

pub(super) fn redact(secrets: &Redactor, mut reply: Reply) -> Reply {
    let (Reply::Result(body) | Reply::Error(body)) = &mut reply;
    let clean = changed(body, |tree| {
        // A short secret may look like the error's code.
        let code = tree
            .get_mut("code")
            .filter(|code| code.is_i64())
            .map(Value::take);
        let has_changed = secrets.failure(tree);
        if let Some((place, code)) = tree.get_mut("code").zip(code) {
            *place = code;
        }
        has_changed
    });
    if let Some(clean) = clean {
        *body = clean;
    }
    reply
}

pub(super) fn without_secrets(secrets: &Redactor, params: Object) -> Object {
    changed(&raw(&params), |tree| secrets.failure(tree))
        .and_then(|it| Object::parse(&it))
        .unwrap_or(params)
}

/// For what is no failure, and must not be spoilt.
pub(super) fn without_whole_secrets(secrets: &Redactor, params: Object) -> Object {
    cleaned(secrets, &raw(&params))
        .and_then(|it| Object::parse(&it))
        .unwrap_or(params)
}

/// The JSON without whole secrets, if it had any.
pub(super) fn cleaned(secrets: &Redactor, json: &RawValue) -> Option<Raw> {
    changed(Some(json).filter(|_| !secrets.is_empty())?, |tree| {
        secrets.success(tree)
    })
}

/// Adds a sentence to a failure.
pub(super) fn explain(mut reply: Reply, cause: &str) -> Reply {
    let is_result = matches!(reply, Reply::Result(_));
    let (Reply::Result(body) | Reply::Error(body)) = &mut reply;
    let Some(mut fields) = Object::parse(body) else {
        return reply;
    };
    if is_result {
        let mut blocks: Vec<Raw> = fields.read("content").unwrap_or_default();
        blocks.push(raw(&json!({"type": "text", "text": cause})));
        fields.set("content", &blocks);
    } else {
        fields.set(
            "message",
            &format!("{} ({cause})", fields.text("message").unwrap_or_default()),
        );
    }
    *body = raw(&fields);
    reply
}

/// The words of a JSON-RPC error.
pub(super) fn message(error: &RawValue) -> String {
    error_message(&digits::read(error.get()).unwrap_or_default())
}
