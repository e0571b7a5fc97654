use std::{
    fmt,
    future::ready,
    sync::{Arc, OnceLock},
};

use jsonschema::{
    Validator,
    json::{Json as Representation, JsonText},
};
use serde_json::Value;

use super::{
    convert,
    explain::{Explainer, phrases::cut_at},
    plain,
    validator::{Origin, compile},
};
use crate::{
    BoxFuture, ConversionError, Error, ErrorKind, Issue, Json, StandardJsonSchema, StandardSchema,
    Target,
    input::{MAX_DEPTH, size},
};

/// A schema written as JSON Schema, in any draft from 4 to 2020-12. Clones are cheap.
///
/// `$schema` names the draft. Without it the draft is 2020-12, and the older spellings of tuples, exclusive bounds and
/// dependencies are understood too, as are slips with one possible meaning, such as `"description": null`. Known
/// formats are enforced. A reference is never fetched.
///
/// ```
/// use standard_tool::{RawSchema, serde_json::json};
///
/// let schema = RawSchema::new(json!({"type": "array", "items": {"type": "string", "format": "date"}}))?;
/// assert!(schema.check(&json!(["2026-02-28"])).is_ok());
/// assert!(schema.check(&json!(["2026-02-30"])).is_err());
/// # Ok::<(), standard_tool::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct RawSchema(Arc<Inner>);

struct Inner {
    written: Value,
    /// The schema as draft 2020-12, unless it was written so. If it can't be converted, the written one is enforced.
    upgraded: Option<Result<Value, String>>,
    origin: Origin,
    // A validator reads one representation, and each is compiled when it is first needed.
    for_trees: OnceLock<Result<Validator, SchemaError>>,
    for_text: OnceLock<Result<Validator<JsonText>, SchemaError>>,
    explainer: OnceLock<Explainer>,
}

impl RawSchema {
    /// Reads a schema, or says where it is broken.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        if size(&schema, MAX_DEPTH).is_none() {
            return Err(SchemaError(format!(
                "it is nested more than {MAX_DEPTH} levels deep"
            )));
        }
        let schema = Self::lazy(schema, Origin::Written);
        if !plain::will_compile(schema.enforced()) {
            schema.for_trees().map_err(Clone::clone)?;
        }
        Ok(schema)
    }

    pub(super) fn lazy(written: Value, origin: Origin) -> Self {
        let upgraded = convert::upgraded(&written);
        let (for_trees, for_text, explainer) = Default::default();
        Self(Arc::new(Inner {
            written,
            upgraded,
            origin,
            for_trees,
            for_text,
            explainer,
        }))
    }

    /// Validates a value without taking it. The error is the one that [`validate`](StandardSchema::validate) gives.
    pub fn check(&self, value: &Value) -> Result<(), Error> {
        if let Some(flaw) = flaw(value, MAX_DEPTH) {
            return Err(Error::invalid_input([Issue::new(flaw)]));
        }
        let validator = self.for_trees().map_err(broken)?;
        if validator.is_valid(value) {
            return Ok(());
        }
        let explainer = self
            .0
            .explainer
            .get_or_init(|| Explainer::new(self.enforced(), self.0.origin));
        Err(Error::invalid_input(explainer.issues(value, validator)))
    }

    /// The verdict alone, which is cheaper than a refusal with its issues.
    pub fn is_valid(&self, value: &Value) -> bool {
        flaw(value, MAX_DEPTH).is_none()
            && self
                .for_trees()
                .is_ok_and(|validator| validator.is_valid(value))
    }

    pub(crate) fn check_json(&self, json: &Json) -> Result<(), Error> {
        if let Some(tree) = json.as_value() {
            return self.check(tree);
        }
        let validator = self.for_text().map_err(broken)?;
        let text = json.as_text().unwrap_or_default();
        let is_valid =
            JsonText::parse(text.as_bytes()).is_ok_and(|text| validator.is_valid(text.root()));
        if is_valid && !may_hold_private_key(text) {
            return Ok(());
        }
        // Only a refusal pays for a tree.
        self.check(&json.clone().into_value()?)
    }

    fn enforced(&self) -> &Value {
        self.0
            .upgraded
            .iter()
            .flatten()
            .next()
            .unwrap_or(&self.0.written)
    }

    fn for_trees(&self) -> Result<&Validator, &SchemaError> {
        self.0
            .for_trees
            .get_or_init(|| self.compile(self.enforced()))
            .as_ref()
    }

    /// It gives only verdicts, so its schema may be spelt for speed.
    fn for_text(&self) -> Result<&Validator<JsonText>, &SchemaError> {
        let compile = || {
            let mut schema = self.enforced().clone();
            if plain::is_plain(&schema) {
                plain::fuse(&mut schema);
            }
            self.compile(&schema)
        };
        self.0.for_text.get_or_init(compile).as_ref()
    }

    fn compile<F: Representation>(&self, schema: &Value) -> Result<Validator<F>, SchemaError> {
        compile(schema, self.0.origin).map_err(|error| {
            let reason = cut_at(&error.to_string(), 300);
            SchemaError(match error.instance_path().as_str() {
                "" => reason,
                place => format!("at {place}: {reason}"),
            })
        })
    }
}

fn broken(error: &SchemaError) -> Error {
    Error::new(ErrorKind::Internal, format!("the tool has an {error}"))
}

impl StandardSchema for RawSchema {
    fn vendor(&self) -> &str {
        "standard-tool"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(ready(self.check_json(&value).map(|()| value)))
    }
}

impl StandardJsonSchema for RawSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        match &self.0.upgraded {
            None | Some(Ok(_)) if *target == Target::DRAFT_2020_12 => Ok(self.enforced().clone()),
            _ => convert::to(target, &self.0.written),
        }
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

/// Why a tree can't be judged: it is too deep, or serde_json would read it as another value, as told below.
fn flaw(value: &Value, depth: usize) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => {
            Some(format!("nested more than {MAX_DEPTH} levels deep"))
        }
        Value::Array(items) => items.iter().find_map(|item| flaw(item, depth - 1)),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| {
            key.starts_with(PRIVATE_KEY)
                .then(|| format!("no key may start with {PRIVATE_KEY}"))
                .or_else(|| flaw(field, depth - 1))
        }),
        _ => None,
    }
}

const PRIVATE_KEY: &str = "$serde_json::private::";

/// With its `raw_value` feature, which axum switches on, serde_json reads `{"$serde_json::private::RawValue": "5"}` as
/// `5`. Text that passes as it is written must then pass as a tree too. The key may be spelt with escapes.
fn may_hold_private_key(text: &str) -> bool {
    let escapes_ascii = |rest: &str| rest.starts_with(['2', '3', '4', '5', '6', '7']);
    memchr::memchr2(b'$', b'\\', text.as_bytes()).is_some()
        && (text.contains(PRIVATE_KEY) || text.split("\\u00").skip(1).any(escapes_ascii))
}

impl fmt::Debug for RawSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawSchema({})", self.0.written)
    }
}

/// Why a value is not a usable JSON Schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError(String);

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid JSON Schema: {}", self.0)
    }
}

impl std::error::Error for SchemaError {}
