//! A call's arguments in its span, for those who ask.

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use standard_tool_schema::{Document, words::phrases::cut_at};

use super::{SECRET_ARGUMENTS, span};
use crate::{StandardTool, Tool, ToolSet};

/// In characters. A collector drops a whole batch of spans that is too large.
const LONGEST: usize = 8_192;

const SECRET: &str = "[secret]";

impl<I, O> Tool<I, O> {
    /// The same tool, with each call's arguments in its span, as in [`ToolSet::trace_arguments`].
    /// It needs the feature `tracing`.
    #[must_use]
    pub fn trace_arguments(&self) -> Self {
        let tool = self.erase();
        let secrets = Arc::new(LazyLock::new(move || Secrets::of(&tool)));
        self.around(move |call, next| {
            if let Some(span) = span::of(call.context())
                && !span.is_disabled()
            {
                let shown = secrets.hide(call.arguments());
                span.record("gen_ai.tool.call.arguments", cut_at(&shown, LONGEST));
            }
            next.run(call)
        })
    }
}

impl ToolSet {
    /// The same tools, with each call's arguments in its span. It needs the feature `tracing`.
    ///
    /// An argument is replaced by `"[secret]"` if its schema, or one within it, has `writeOnly` or
    /// the format `password`. This is a layer, and records what reaches it: add it after a pin, or
    /// it records the pinned value too.
    #[must_use]
    pub fn trace_arguments(&self) -> Self {
        self.map(Tool::trace_arguments)
    }
}

enum Secrets {
    None,
    In(Document),
    /// The schema can't be read, or has lost its marks, so anything may be one.
    Unknown,
}

impl Secrets {
    fn of(tool: &Tool) -> Self {
        if tool.definition().meta().get(SECRET_ARGUMENTS).is_some() {
            return Self::Unknown;
        }
        match tool
            .input_json_schema()
            .map(|schema| schema.map(Document::take))
        {
            Ok(Some(document)) if document.has_secrets() => Self::In(document),
            Ok(_) => Self::None,
            Err(_) => Self::Unknown,
        }
    }

    /// The arguments as JSON text, without the secret ones.
    fn hide(&self, arguments: &Value) -> String {
        match (self, arguments) {
            (Self::None, _) => arguments.to_string(),
            (Self::In(document), Value::Object(fields)) => {
                // No more fields than this can fit, and each is looked up in the schema.
                let shown = fields.iter().take(LONGEST).map(|(name, value)| {
                    if document.may_hold_secret(&[name.as_str().into()]) {
                        (name.as_str(), SECRET.into())
                    } else {
                        (name.as_str(), value.clone())
                    }
                });
                shown.collect::<Value>().to_string()
            }
            _ => Value::from(SECRET).to_string(),
        }
    }
}
