//! From a whole document to its tools.

use std::{fmt, sync::Arc};

use serde_json::Value;
use standard_tool::{Tool, ToolSet};

use crate::{
    ImportError,
    call::Client,
    document::{Document, entries, text},
    error::{Reason, printable, quoted},
    names::tool_names,
    operation::{Plan, Planner},
    schema::{Fragment, LazySchema},
    settings::Settings,
    source::Source,
};

const METHODS: &[&str] = &[
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

/// The tools of a document, and the operations that could not become tools.
#[derive(Clone, Debug)]
pub struct Import {
    tools: ToolSet,
    skipped: Vec<Skipped>,
}

impl Import {
    /// One tool for each operation that was not skipped.
    pub fn tools(&self) -> &ToolSet {
        &self.tools
    }

    /// The tools alone.
    pub fn into_tools(self) -> ToolSet {
        self.tools
    }

    /// The operations that were left out.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }
}

/// An operation that was left out, and why. It displays as `add_pet: POST /pets: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    name: String,
    reason: String,
}

impl Skipped {
    /// The name that its tool would have had. When a whole path could not be read, it is that path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its method and path, and what is wrong or unsupported.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.reason)
    }
}

pub(crate) fn import(root: &Value, settings: Settings) -> Result<Import, ImportError> {
    let document = Document::new(root);
    let mut skipped = Vec::new();
    let mut sources = Vec::new();
    for (path, item) in entries(&root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        match operations(&document, path, item) {
            Ok(found) => sources.extend(found),
            Err(reason) => skipped.push(Skipped {
                name: printable(path),
                reason,
            }),
        }
    }
    let identities = sources.iter().map(|source| {
        (
            text(&source.operation["operationId"]),
            source.method,
            source.path,
        )
    });
    let names = tool_names(&identities.collect::<Vec<_>>());

    let mut planner = Planner::new(&document, &settings);
    let mut plans = Vec::new();
    for (source, name) in sources.iter().zip(names) {
        document.within_limit().map_err(ImportError::new)?;
        match planner.plan(source, name.clone()) {
            Ok(plan) => plans.push(plan),
            Err(reason) => {
                let route = printable(&format!(
                    "{} {}",
                    source.method.to_ascii_uppercase(),
                    source.path
                ));
                skipped.push(Skipped {
                    name,
                    reason: format!("{route}: {reason}"),
                });
            }
        }
    }
    document.within_limit().map_err(ImportError::new)?;
    if let Some(name) = planner.unused_pin() {
        return Err(ImportError::new(format!(
            "cannot pin {}: no operation has a parameter or a top-level body field of that name",
            quoted(name)
        )));
    }

    let fragments = planner.into_fragments();
    let client = Arc::new(Client::new(settings));
    let tools = ToolSet::from_tools(
        plans
            .into_iter()
            .map(|plan| tool(plan, &fragments, &client)),
    );
    Ok(Import {
        tools: tools.map_err(|error| ImportError::new(error.to_string()))?,
        skipped,
    })
}

fn operations<'a>(
    document: &Document<'a>,
    path: &'a str,
    item: &'a Value,
) -> Result<Vec<Source<'a>>, Reason> {
    let item = document.resolve(item)?;
    if !item.is_object() && !item.is_null() {
        return Err("a path must be an object of operations".to_owned());
    }
    let standard = entries(item).filter(|(key, _)| {
        METHODS
            .iter()
            .any(|method| key.eq_ignore_ascii_case(method))
    });
    let all = standard.chain(entries(&item["additionalOperations"]));
    let found: Vec<_> = all
        .map(|(method, operation)| Source {
            method,
            path,
            item,
            operation,
        })
        .collect();
    let id_bytes =
        |source: &Source<'_>| source.operation["operationId"].as_str().map_or(0, str::len);
    document.spend(
        entries(item).count()
            + found
                .iter()
                .map(|one| 1024 + path.len() + id_bytes(one))
                .sum::<usize>(),
    )?;
    Ok(found)
}

fn tool(plan: Plan, fragments: &Arc<[Fragment]>, client: &Arc<Client>) -> Tool {
    let mut definition = plan
        .definition
        .with_input_schema(LazySchema::new(plan.input, fragments));
    if let Some(output) = plan.output {
        definition = definition.with_output_schema(LazySchema::new(output, fragments));
    }
    let (endpoint, client) = (Arc::new(plan.endpoint), Arc::clone(client));
    Tool::from_definition(definition, move |input, context| {
        let (endpoint, client) = (Arc::clone(&endpoint), Arc::clone(&client));
        async move { client.call(&endpoint, input, context).await }
    })
}
