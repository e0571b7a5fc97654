//! The Pin stage: arguments that the host fills in, and that a model never hears of.

use std::{collections::HashSet, sync::Arc};

use serde_json::{Map, Value};
use standard_tool_schema::{digits, integers, words::fold};

use super::redact::Redactor;
use crate::{Context, Error, ErrorKind, Issue, Json};

const SECRET_ENDINGS: [&str; 6] = [
    "token",
    "secret",
    "password",
    "credential",
    "credentials",
    "apikey",
];

pub(crate) type Compute = dyn Fn(&Context) -> Result<Value, Error> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Supply {
    Fixed(Arc<Value>),
    Computed(Arc<Compute>),
}

/// How much of a pin's value is redacted, beyond the strings whose names say that they are secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Secrecy {
    Public,
    /// It came from the environment, so it may be a key or only a setting.
    InErrors,
    Secret,
}

/// A field of the arguments, with the undeclared keys that a tool may take for it. Go's
/// `encoding/json`, for one, ignores the case of a key, and keeps the last.
#[derive(Clone)]
pub(crate) struct FieldName {
    pub(crate) name: String,
    folded: String,
    /// The other fields that differ from it only in spelling.
    siblings: HashSet<String>,
}

impl FieldName {
    pub(crate) fn new<'a>(name: &str, declared: impl Iterator<Item = &'a str>) -> Self {
        let folded = fold(name);
        let siblings = declared.filter(|other| *other != name && fold(other) == folded);
        Self {
            name: name.to_owned(),
            siblings: siblings.map(str::to_owned).collect(),
            folded,
        }
    }

    /// Whether the key is this field, in any spelling.
    pub(crate) fn matches(&self, key: &str) -> bool {
        key == self.name || (fold(key) == self.folded && !self.siblings.contains(key))
    }
}

pub(crate) struct Pin {
    pub(crate) field: FieldName,
    pub(crate) supply: Supply,
    pub(crate) secrecy: Secrecy,
}

/// The value of each pin, for one context.
#[derive(Clone, Default)]
pub(crate) struct Pins(Vec<(Arc<Pin>, PinValue)>);

/// A computed pin may have failed.
type PinValue = Result<Arc<Value>, Error>;

impl Pin {
    /// The parts of the value that must not be shown.
    fn secrets<'v>(&self, value: &'v Value) -> Vec<&'v Value> {
        if self.secrecy == Secrecy::Secret {
            return vec![value];
        }
        let (mut secrets, mut pending) = (Vec::new(), vec![(self.field.name.as_str(), value)]);
        while let Some((name, value)) = pending.pop() {
            match value {
                Value::String(_) if digits::of(value).is_none() && names_a_secret(name) => {
                    secrets.push(value)
                }
                Value::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
                Value::Object(fields) => {
                    pending.extend(fields.iter().map(|(key, it)| (key.as_str(), it)))
                }
                _ => {}
            }
        }
        secrets
    }
}

fn names_a_secret(name: &str) -> bool {
    let name = fold(name);
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

impl Pins {
    /// Without a context, it has only the fixed ones. `normalize` is the Decode stage, for one field.
    pub(super) fn new(
        pins: &[Arc<Pin>],
        context: Option<&Context>,
        normalize: impl Fn(&mut Value) -> Result<(), Error>,
    ) -> Self {
        let exact = |name: &str, value: Arc<Value>| {
            if !integers::has_whole_float(&value) {
                return Ok(value);
            }
            let mut alone = Value::from_iter([(name, Value::clone(&value))]);
            normalize(&mut alone).map_err(refused_pin)?;
            Ok(Arc::new(alone[name].take()))
        };
        let value_of = |pin: &Arc<Pin>| {
            let value = match &pin.supply {
                Supply::Fixed(value) => Ok(Arc::clone(value)),
                Supply::Computed(compute) => compute(context?).map(Arc::new),
            };
            Some((
                Arc::clone(pin),
                value.and_then(|value| exact(&pin.field.name, value)),
            ))
        };
        Self(pins.iter().filter_map(value_of).collect())
    }

    fn values(&self) -> impl Iterator<Item = (&Pin, &Value)> {
        let known = self.0.iter();
        known.filter_map(|(pin, value)| Some((&**pin, &**value.as_ref().ok()?)))
    }

    /// Fills in the pins that a layer or a log may see.
    pub(crate) fn fill_public(&self, arguments: &mut Value) {
        if let Value::Object(fields) = arguments {
            for (pin, value) in self
                .values()
                .filter(|(pin, value)| pin.secrets(value).is_empty())
            {
                fields.insert(pin.field.name.clone(), value.clone());
            }
        }
    }

    /// Removes the pins that are secret.
    pub(super) fn remove_secret(&self, fields: &mut Map<String, Value>) {
        for (pin, _) in self
            .values()
            .filter(|(pin, value)| !pin.secrets(value).is_empty())
        {
            fields.retain(|key, _| *key != pin.field.name);
        }
    }

    /// Writes every pin over what is there. A pin that could not be computed fails the call.
    pub(crate) fn fill(&self, arguments: Json) -> Result<Json, Error> {
        if self.0.is_empty() {
            return Ok(arguments);
        }
        let Value::Object(mut fields) = digits::read_input(arguments)? else {
            return Err(Error::invalid_input([Issue::new("must be an object")]));
        };
        for (pin, value) in &self.0 {
            let value = value
                .as_ref()
                .map_err(|error| self.redactor().error(error.clone()))?;
            fields.insert(pin.field.name.clone(), Value::clone(value));
        }
        Ok(Value::Object(fields).into())
    }

    pub(crate) fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        for (pin, value) in self.values() {
            pin.secrets(value)
                .into_iter()
                .for_each(|secret| redactor.add(secret));
            if pin.secrecy == Secrecy::InErrors {
                redactor.add_possible(value);
            }
        }
        redactor
    }

    /// Puts the secrets in the context, for the Hide stage of this tool and of any that it calls.
    pub(super) fn hide_in(&self, context: &mut Context) {
        if !self.0.is_empty() {
            self.redactor().put_in(context);
        }
    }
}

/// The model can't mend a pin, so the fault is the host's.
pub(super) fn refused_pin(cause: Error) -> Error {
    let message = "the tool refused a value that the host supplies";
    Error::new(ErrorKind::Internal, message).with_source(cause)
}
