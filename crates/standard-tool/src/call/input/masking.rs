//! Arguments for a person or a log, without what their schema marks as secret.

use serde_json::Value;

use super::Input;
use crate::call::pin::Pins;

const SECRET: &str = "[secret]";

impl Input {
    /// Valid arguments without the secret pins, and with a mask for each part that is marked.
    pub(crate) fn mask_secrets(&self, mut valid: Value, pins: &Pins) -> Value {
        if let Value::Object(fields) = &mut valid {
            pins.remove_secret(fields);
        }
        match self.source.checker() {
            Some(checker) => checker.document().masked(&valid, SECRET),
            None => valid,
        }
    }

    /// Any arguments, with a mask for each field that may hold a secret. An invalid one may hold it anywhere.
    #[cfg(feature = "tracing")]
    pub(crate) fn mask_fields(&self, mut arguments: Value) -> Value {
        /// No more fit in a span, and each is looked up in the schema.
        const MOST_FIELDS: usize = 8_192;

        let document = self.source.checker().map(|checker| checker.document());
        let is_opaque = self.source.is_envelope || self.source.fault().is_some();
        match (document.filter(|it| it.has_secrets()), &mut arguments) {
            (None, _) if !is_opaque => arguments,
            (Some(document), Value::Object(fields)) => {
                let shapes = document.shapes(&document.root);
                let shown = std::mem::take(fields).into_iter().take(MOST_FIELDS);
                let shown = shown.map(|(name, value)| {
                    // A slip in the name must not show the value either.
                    let is_declared = shapes.iter().any(|it| it.declares(&name));
                    let is_secret =
                        !is_declared || document.may_hold_secret(&[name.as_str().into()]);
                    (name, if is_secret { SECRET.into() } else { value })
                });
                shown.collect()
            }
            _ => SECRET.into(),
        }
    }
}
