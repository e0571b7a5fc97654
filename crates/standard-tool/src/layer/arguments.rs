use std::sync::OnceLock;

use serde_json::Value;

use crate::{Context, Error, Json, input::admit};

/// A call's arguments, parsed only if a layer looks at them.
///
/// Unless they are changed, the tool gets them as they were sent. A tree would round an integer
/// that only a `u128` holds.
#[derive(Clone)]
pub(super) struct Arguments {
    sent: Json,
    /// It holds nothing if the text is not JSON.
    tree: OnceLock<Option<Value>>,
    changed: Option<Value>,
}

impl Arguments {
    pub(super) fn new(sent: Json) -> Self {
        Self {
            sent,
            tree: OnceLock::new(),
            changed: None,
        }
    }

    pub(super) fn get(&self) -> &Value {
        let tree = self.changed.as_ref().or(self.sent.as_value()).or_else(|| {
            let parse = || serde_json::from_str(self.sent.as_text()?).ok();
            self.tree.get_or_init(parse).as_ref()
        });
        tree.unwrap_or(&Value::Null)
    }

    pub(super) fn get_mut(&mut self) -> &mut Value {
        let value = self.changed.take().unwrap_or_else(|| self.get().clone());
        self.changed.insert(value)
    }

    /// What the tool gets. It is never something other than what a layer saw.
    pub(super) fn into_input(self, context: &Context) -> Result<Json, Error> {
        if let Some(None) = self.tree.get() {
            // Parsing once more gives the error. A tool that would take such text must not get it.
            return self.sent.into_value().map(Json::from);
        }
        match self.changed {
            Some(value) => admit(value.into(), context, || true),
            None => Ok(self.sent),
        }
    }
}
