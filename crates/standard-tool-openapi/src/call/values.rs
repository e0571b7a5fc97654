//! The arguments of one call, by the parameter or body field that takes each.

use std::collections::HashMap;

use serde_json::{Map, Value};
use standard_tool::Issue;

use super::style::Style;
use crate::{error::quoted, settings::Settings};

/// The value of each slot of one call.
pub(super) struct Values<'e> {
    /// The name of each slot's argument.
    slots: &'e [String],
    settings: &'e Settings,
    values: Vec<Option<Value>>,
    /// The arguments that no slot takes.
    pub(super) rest: Map<String, Value>,
}

impl<'e> Values<'e> {
    pub(super) fn new(slots: &'e [String], settings: &'e Settings, input: Value) -> Self {
        let slot_of_argument: HashMap<&String, usize> = slots.iter().zip(0..).collect();
        let mut values = vec![None; slots.len()];
        let mut rest = Map::new();
        if let Value::Object(arguments) = input {
            for (name, value) in arguments {
                if let Some(&index) = slot_of_argument.get(&name) {
                    values[index] = Some(value);
                } else {
                    rest.insert(name, value);
                }
            }
        }
        Self {
            slots,
            settings,
            values,
            rest,
        }
    }

    pub(super) fn take(&mut self, slot: usize) -> Option<Value> {
        self.values[slot].take()
    }

    pub(super) fn is_pinned(&self, name: &str) -> bool {
        self.settings.is_pinned(name)
    }

    pub(super) fn issue(&self, slot: usize, message: &str) -> Issue {
        Issue::new(message).with_path([self.slots[slot].as_str()])
    }

    /// The keys of an exploded object stand where parameters do, so one could pose as a pin or a credential.
    pub(super) fn check_keys(
        &self,
        style: Style,
        value: &Value,
        taken: impl Fn(&str) -> bool,
    ) -> Result<(), String> {
        let Some(fields) = value.as_object() else {
            return Ok(());
        };
        if style.spreads_keys() {
            for key in fields.keys() {
                self.check_key(key, taken(key))?;
            }
        }
        Ok(())
    }

    pub(super) fn check_key(&self, key: &str, is_taken: bool) -> Result<(), String> {
        if is_taken || self.is_pinned(key) {
            return Err(format!(
                "may not have the key {}, which the host sets",
                quoted(key)
            ));
        }
        Ok(())
    }
}
