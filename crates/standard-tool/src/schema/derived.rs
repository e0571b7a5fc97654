use std::{collections::HashSet, future::ready};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;
use standard_tool_schema::{node, ops::nullable::names_null, validate::Origin, walk};

use super::RawSchema;
use crate::{
    BoxFuture, ConversionError, Error, Issue, Json, StandardJsonSchema, StandardSchema, Target,
    typed,
};

type Read = fn(&Json) -> Result<(), Issue>;

/// The schema of a Rust type, from schemars. The macros and the builder make these for you. Clones are cheap.
#[derive(Clone, Debug)]
pub struct DerivedSchema {
    raw: RawSchema,
    read: Option<Read>,
}

impl DerivedSchema {
    /// The values that a `T` can be read from.
    pub fn for_input<T: JsonSchema + DeserializeOwned>() -> Self {
        let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize());
        mark_options(&mut schema);
        Self {
            raw: RawSchema::trusted(schema, Origin::Derived),
            read: Some(|json| typed::read::<T>(json).map(drop)),
        }
    }

    /// The values that a `T` is written as.
    pub fn for_output<T: JsonSchema + ?Sized>() -> Self {
        let schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize());
        // A number that comes from a Rust type fits it, so its width needs no check.
        Self {
            raw: RawSchema::trusted(schema, Origin::Written),
            read: None,
        }
    }

    /// The JSON Schema alone, for a caller that reads or wrote the value itself.
    pub(crate) fn raw(&self) -> RawSchema {
        self.raw.clone()
    }
}

fn generate<T: JsonSchema + ?Sized>(settings: SchemaSettings) -> Value {
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    // A title that nobody wrote is only the type's name.
    if schema["title"] == *T::schema_name()
        && let Value::Object(root) = &mut schema
    {
        node::remove(root, "title");
    }
    schema
}

/// Gives each `Option` field `"default": null`, which tells consumers that null and absence mean
/// the same there.
fn mark_options(schema: &mut Value) {
    let Value::Object(object) = schema else {
        return;
    };
    let required: HashSet<String> = node::required(object).map(str::to_owned).collect();
    if let Some(Value::Object(properties)) = object.get_mut("properties") {
        for (name, field) in properties {
            if !required.contains(name) && names_null(field) && field.get("default").is_none() {
                field["default"] = Value::Null;
            }
        }
    }
    for child in walk::subschemas_mut(schema) {
        mark_options(child);
    }
}

impl StandardSchema for DerivedSchema {
    fn vendor(&self) -> &str {
        self.raw.vendor()
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        let mut verdict = self.raw.check_json(&value);
        if let (Ok(()), Some(read)) = (&verdict, self.read) {
            verdict = read(&value).map_err(|issue| typed::unreadable_input(issue, Some(self)));
        }
        Box::pin(ready(verdict.map(|()| value)))
    }
}

impl StandardJsonSchema for DerivedSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.raw.input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.raw.output(target)
    }
}
