//! The form in which the model is asked to answer, and the way back from it.

use serde_json::{Value, json};
use standard_tool::{Error, Issue, Json, Schema};
use standard_tool_schema::{
    Checker, Document, Types, dialect, digits, integers, node, ops::object_root, validate::Origin,
};

use crate::{
    Provider, Report,
    apis::{Declaration, OutputRules, RequestField},
    binder::Binder,
    decode::Decoder,
    near_json,
    rewrite::{Change, Recipe, Rewritten, rewrite, spell},
};

/// What OpenAI and Bedrock are told that the schema is called.
const NAME: &str = "output";
/// The property that holds an answer which is not an object with fields.
const RESULT: &str = "result";
/// The property that holds the whole answer as text, if the schema is past the API's limits.
const TEXT: &str = "json";

pub(super) struct Form {
    pub(super) fields: Vec<RequestField>,
    pub(super) report: Report,
    decoder: Decoder,
    /// Of the schema as it was given.
    pub(super) checker: Checker,
    is_wrapped: bool,
    is_text: bool,
}

impl Form {
    pub(super) fn new(provider: &Provider, schema: &dyn Schema) -> Result<Self, String> {
        let mut schema =
            dialect::modern(|target| schema.input(target)).map_err(|error| error.to_string())?;
        let checker = Checker::trusted(schema.clone(), Origin::Written);
        // To the rewriter a root without fields is a tool without parameters. An answer of that
        // shape may be any value, which as a field it can still be.
        let is_wrapped = !has_fields(&Document::new(&schema));
        if is_wrapped {
            schema = object_root::wrap(schema, RESULT).into();
        }

        let mut binder = Binder::new(provider);
        let mut changes = Vec::new();
        let (rewritten, is_strict) =
            rewrite_for(provider, &mut binder, &Document::new(&schema), &mut changes)?;
        let decoder = Decoder::new(Document::take(schema), rewritten.recipe)
            .map_err(|too_large| too_large.to_string())?;
        let format = provider.api.output;
        let is_text = !is_strict && matches!(format.rules, OutputRules::AlwaysStrict);
        let declared = spell(rewritten);
        Ok(Self {
            fields: (format.request)(Declaration {
                name: NAME,
                description: "",
                schema: if is_text {
                    as_text(&declared)
                } else {
                    declared
                },
                strict: is_strict,
            }),
            report: Report(binder.findings(NAME, &changes)),
            decoder,
            checker,
            is_wrapped,
            is_text,
        })
    }

    /// The answer in the schema's own form. It has stand-ins, and comes with what was sent.
    pub(super) fn decode(&self, text: &str) -> Result<(Value, Option<Json>), Error> {
        let mut sent = self.read(text)?;
        if self.is_text {
            sent = match take(sent, TEXT)? {
                Value::String(text) => self.read(&text)?,
                other => other,
            };
        }
        // The decoder would read this as a call without arguments.
        if sent.is_null() {
            return Err(Error::invalid_input([Issue::new(
                "must be an object, got null",
            )]));
        }
        let (mut value, sent) = self.decoder.decode(sent.into())?;
        if self.is_wrapped {
            value = take(value, RESULT)?;
        }
        if integers::has_whole_float(&value) {
            let reads_strings = self.decoder.recipe().reads_quoted_numbers();
            let verdict = integers::normalize(self.checker.document(), &mut value, reads_strings);
            verdict.map_err(|error| self.as_sent(error, sent.as_ref()))?;
        }
        Ok((value, sent))
    }

    /// Gives the fields of a later refusal the names and places that they had in `sent`.
    pub(super) fn as_sent(&self, mut error: Error, sent: Option<&Json>) -> Error {
        if self.is_wrapped {
            error = object_root::wrap_issues(error, RESULT);
        }
        match sent {
            Some(sent) => self.decoder.as_sent(error, sent),
            None => error,
        }
    }

    fn read(&self, text: &str) -> Result<Value, Error> {
        if text.trim().is_empty() {
            return Err(Error::invalid_input([Issue::new("it is empty")]));
        }
        if self.decoder.recipe().repairs
            && let Ok(value) = near_json::parse(text)
        {
            return Ok(value);
        }
        digits::read_input(Json::from_text(text))
    }
}

fn has_fields(document: &Document) -> bool {
    match &document.shapes(&document.root)[..] {
        [only] => {
            only.intended_types() == Types::OBJECT
                && !only.has_literals()
                && !only.property_names().is_empty()
        }
        _ => false,
    }
}

fn rewrite_for(
    provider: &Provider,
    binder: &mut Binder<'_>,
    document: &Document,
    changes: &mut Vec<Change>,
) -> Result<(Rewritten, bool), String> {
    let rules = match provider.api.output.rules {
        OutputRules::AsTools => {
            let wants_strict = provider.strict && provider.supports_strict();
            return binder.rewrite(document, wants_strict, changes);
        }
        OutputRules::AlwaysStrict => return binder.rewrite(document, true, changes),
        OutputRules::Own(rules) => rules,
    };
    let recipe = Recipe {
        repairs: provider.repair,
        ..Recipe::new(rules)
    };
    let mut rewritten = rewrite(document, recipe).map_err(|too_large| too_large.to_string())?;
    changes.append(&mut rewritten.changes);
    Ok((rewritten, false))
}

/// A schema that is within any limit, and has the real one in its description.
fn as_text(schema: &Value) -> Value {
    let description = format!("The answer, as JSON text that matches this JSON Schema: {schema}");
    json!({
        "type": "object",
        "properties": {TEXT: {"type": "string", "description": description}},
        "required": [TEXT],
        "additionalProperties": false,
    })
}

fn take(object: Value, key: &str) -> Result<Value, Error> {
    object_root::unwrap(&mut node::into_node(object), key)
        .map_err(|issue| Error::invalid_input([issue]))
}
