//! A [`ToolSet`] whose handlers and layers may be the host's. A [`Session`](crate::Session) runs its calls.

use std::{collections::HashSet, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};
use standard_tool::{
    __private::Prepared, Definition, Json, Meta, StandardTool, Target, Tool, ToolSet,
};
use standard_tool_schema::{digits, hints};

use crate::{
    failure::{Failure, read},
    options,
    schema::HostSchema,
    session::Caller,
};

/// Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Set(ToolSet);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HostTool {
    function: u32,
    name: String,
    title: Option<String>,
    #[serde(default)]
    description: String,
    input_schema: Option<Value>,
    output_schema: Option<Value>,
    /// Whether the host's own validator has the last word on a `format`.
    #[serde(default)]
    parses_formats: bool,
    #[serde(default)]
    meta: Map<String, Value>,
}

/// A method of [`ToolSet`]. A predicate has become the names that it accepts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Change {
    Filter(HashSet<String>),
    NeedsApproval(HashSet<String>),
    SearchableExcept(HashSet<String>),
    Prefixed(String),
    Pin(String, Box<RawValue>),
    PinSecret(String, Box<RawValue>),
    PinWith(String, u32),
    Restrict(String, Vec<Box<RawValue>>),
    Around(u32),
    /// In seconds.
    Timeout(f64),
    OutputLimit(usize),
    Closed,
    Open,
    MaskErrors,
}

pub(crate) fn describe(tool: &Definition) -> Value {
    let mut meta = tool.meta().as_map().clone();
    // An imported tool may be destructive without saying so.
    if let Some(is_destructive) = tool.meta().destructive() {
        meta.insert(Meta::DESTRUCTIVE.to_owned(), is_destructive.into());
    }
    json!({"name": tool.name(), "title": tool.title(), "description": tool.description(), "meta": meta})
}

impl Set {
    /// The tools, for Rust's own consumers.
    pub fn tools(&self) -> &ToolSet {
        &self.0
    }

    /// Adds `{function, name, title?, description, inputSchema?, outputSchema?, parsesFormats?, meta?}`.
    /// The host holds the result to its output schema.
    pub fn push(&mut self, tool: &str) -> Result<(), Failure> {
        let HostTool {
            function,
            name,
            title,
            description,
            input_schema,
            output_schema,
            parses_formats,
            meta,
        } = read("the tool", tool)?;
        let mut definition = Definition::new(&name, description).with_meta(Meta::from(meta));
        definition = title.into_iter().fold(definition, Definition::with_title);
        if let Some(mut schema) = input_schema {
            if parses_formats {
                leave_formats_to_host(&mut schema);
            }
            let unusable =
                |why| Failure::usage(format!("the input schema of `{name}` can't be used: {why}"));
            definition = definition.with_input_schema(HostSchema::new(schema).0.map_err(unusable)?);
        }
        let output = output_schema.and_then(|schema| HostSchema::new(schema).0.ok());
        definition = output
            .into_iter()
            .map(crate::schema::Described)
            .fold(definition, Definition::with_output_schema);
        self.0
            .push(Tool::from_definition(definition, move |input, context| {
                Caller::handle(function, input, context)
            }))
            .map_err(Failure::usage)
    }

    /// Adds a tool of another set, with its settings.
    pub fn push_from(&mut self, other: &Self, name: &str) -> Result<(), Failure> {
        self.0
            .push(other.0.find(name).map_err(Failure::usage)?.clone())
            .map_err(Failure::usage)
    }

    /// The set after a change such as `"closed"`, `{"prefixed": "x_"}` or `{"pin": ["tenant", "acme"]}`.
    pub fn change(&self, change: &str) -> Result<Self, Failure> {
        let tools = &self.0;
        let exact = |value: &RawValue| digits::read(value.get()).map_err(Failure::usage);
        let change: Change = read("the setting", change)?;
        Ok(Self(match change {
            Change::Filter(names) => tools.filter(|tool| names.contains(tool.name())),
            Change::NeedsApproval(names) => {
                tools.needs_approval_if(|tool| names.contains(tool.name()))
            }
            Change::SearchableExcept(names) => {
                tools.searchable_except(|tool| names.contains(tool.name()))
            }
            Change::Prefixed(prefix) => tools.prefixed(&prefix),
            Change::Pin(name, value) => tools.pin(&name, exact(&value)?).map_err(Failure::usage)?,
            Change::PinSecret(name, value) => tools
                .pin_secret(&name, exact(&value)?)
                .map_err(Failure::usage)?,
            Change::PinWith(name, function) => tools
                .pin_with(&name, move |context| Caller::compute(function, context))
                .map_err(Failure::usage)?,
            Change::Restrict(name, values) => {
                let values: Result<Vec<_>, _> = values.iter().map(|value| exact(value)).collect();
                tools.restrict(&name, values?).map_err(Failure::usage)?
            }
            Change::Around(function) => {
                tools.around(move |call, next| Caller::layer(function, call, next))
            }
            Change::Timeout(seconds) => tools.timeout(
                Duration::try_from_secs_f64(seconds)
                    .map_err(|_| Failure::usage("a timeout must not be negative"))?,
            ),
            Change::OutputLimit(bytes) => tools.output_limit(bytes),
            Change::Closed => tools.closed(),
            Change::Open => tools.open(),
            Change::MaskErrors => tools.mask_errors(),
        }))
    }

    /// The set under the names and schemas that a provider takes.
    pub fn fit(&self, provider: &str, options: &str) -> Result<Self, Failure> {
        Ok(Self(options::provider(provider, options)?.fit(&self.0)?))
    }

    /// An array of `{name, title, description, meta}`: of the listed tools, or of all that a predicate is asked about.
    pub fn definitions(&self, with_hidden: bool) -> String {
        match with_hidden {
            true => Value::from_iter(self.with_hidden().iter().map(describe)),
            false => self
                .0
                .iter()
                .map(|tool| describe(tool.definition()))
                .collect(),
        }
        .to_string()
    }

    /// One of a tool's JSON Schemas, for a target such as `draft-2020-12`, if it has that.
    pub fn schema(
        &self,
        name: &str,
        is_output: bool,
        target: &str,
    ) -> Result<Option<String>, Failure> {
        let listed = self.0.get(name).map(|tool| tool.definition().clone());
        let (tool, target) = (
            listed.or_else(|| {
                self.with_hidden()
                    .into_iter()
                    .find(|tool| tool.name() == name)
            }),
            Target::new(target),
        );
        let written = tool.and_then(|tool| {
            if is_output {
                Some(tool.output_schema()?.output(&target))
            } else {
                Some(tool.input_schema()?.input(&target))
            }
        });
        Ok(written
            .transpose()
            .map_err(Failure::usage)?
            .map(|mut schema| {
                hints::remove_marks(&mut schema);
                schema.to_string()
            }))
    }

    /// An array of the names that best match some words.
    pub fn search(&self, query: &str, limit: usize) -> String {
        Value::from_iter(self.0.search(query, limit).into_iter().map(Tool::name)).to_string()
    }

    /// Checks a call without running it. It gives `{tool, arguments}` if the call will need approval.
    pub fn check(&self, name: &str, arguments: &str) -> Result<Option<String>, Failure> {
        let call = Prepared::of(
            self.0.find(name).map_err(Failure::usage)?,
            Json::from_text(arguments),
        );
        let (arguments, tool) = (call.arguments().map_err(Failure::from)?, call.definition());
        Ok(tool.meta().needs_approval().then(|| {
            digits::write(&json!({"tool": describe(tool), "arguments": arguments.exact()}))
        }))
    }

    fn with_hidden(&self) -> Vec<Definition> {
        let mut all = Vec::new();
        _ = self.0.filter(|tool| {
            all.push(tool.clone());
            true
        });
        let real: HashSet<String> = all.iter().map(|tool| tool.name().to_owned()).collect();
        all.extend(
            self.0
                .iter()
                .filter(|tool| !real.contains(tool.name()))
                .map(|tool| tool.definition().clone()),
        );
        all
    }
}

/// A type that parses a string, such as a date, takes more spellings than its `format` says.
pub fn leave_formats_to_host(schema: &mut Value) {
    hints::mark(schema, &hints::lenient::FORMATS);
    hints::mark(schema, &["uri-reference", "email", "regex"]);
}

impl From<ToolSet> for Set {
    fn from(tools: ToolSet) -> Self {
        Self(tools)
    }
}
