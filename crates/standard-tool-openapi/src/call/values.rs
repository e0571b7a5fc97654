//! The values of one call: the caller's arguments, and what the host pinned.

use std::collections::HashMap;

use serde_json::{Map, Value};
use standard_tool::{Context, Error, Issue};

use super::{numbers, style::Style};
use crate::{
    error::quoted,
    settings::{Pin, Settings},
};

/// Where the value of a parameter or a body field comes from.
pub(crate) enum Slot {
    Argument(String),
    Pinned(Pin),
}

/// The value of each slot of one call.
pub(super) struct Values<'e> {
    slots: &'e [Slot],
    settings: &'e Settings,
    values: Vec<Option<Value>>,
    /// The arguments that no slot takes.
    pub(super) rest: Map<String, Value>,
}

impl<'e> Values<'e> {
    pub(super) fn new(
        slots: &'e [Slot],
        settings: &'e Settings,
        input: Value,
        context: &Context,
    ) -> Result<Self, Error> {
        let mut slot_of_argument = HashMap::new();
        let mut values = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            match slot {
                Slot::Pinned(value) => {
                    let value = value(context)?;
                    numbers::check_pinned(&value)?;
                    values.push(Some(value));
                }
                Slot::Argument(name) => {
                    slot_of_argument.insert(name, index);
                    values.push(None);
                }
            }
        }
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
        Ok(Self {
            slots,
            settings,
            values,
            rest,
        })
    }

    /// The pinned values that have not been taken.
    pub(super) fn pinned(&self) -> impl Iterator<Item = &Value> {
        let slots = self.slots.iter().zip(&self.values);
        slots
            .filter(|(slot, _)| matches!(slot, Slot::Pinned(_)))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub(super) fn take(&mut self, slot: usize) -> Option<Value> {
        self.values[slot].take()
    }

    pub(super) fn is_pinned(&self, name: &str) -> bool {
        self.settings.pins.contains_key(name)
    }

    pub(super) fn issue(&self, slot: usize, message: &str) -> Issue {
        match &self.slots[slot] {
            Slot::Argument(name) => Issue::new(message).with_path([name.as_str()]),
            Slot::Pinned(_) => Issue::new(format!("a value that the host pinned {message}")),
        }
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
