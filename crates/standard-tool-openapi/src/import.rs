//! From a whole document to its tools.

use std::{fmt, sync::Arc};

use serde_json::Value;
use standard_tool::{Tool, ToolSet};

use crate::{
    ImportError,
    call::Client,
    document::Document,
    error::{printable, quoted},
    operation::{Plan, Planner},
    parse,
    paths::{self, Listing},
    reference::File,
    schema::{Fragment, LazySchema},
    settings::Settings,
    source::Source,
    swagger,
};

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

pub(crate) fn import(
    root: &Value,
    files: &[File],
    settings: Settings,
) -> Result<Import, ImportError> {
    let document = Document::new(root, files);
    let Listing { operations, unread } = paths::list(&document).map_err(ImportError::new)?;
    let mut skipped = Vec::new();
    for (path, reason) in unread {
        let name = printable(path);
        skipped.push(Skipped { name, reason });
    }
    let is_swagger = parse::is_swagger(root);
    let upgrades: Vec<_> = operations
        .iter()
        .map(|(_, source)| is_swagger.then(|| swagger::upgrade(&document, source)))
        .collect();

    let mut planner = Planner::new(&document, &settings);
    let mut plans = Vec::new();
    for ((name, source), upgrade) in operations.into_iter().zip(&upgrades) {
        document.within_limit().map_err(ImportError::new)?;
        let plan = match upgrade {
            None => planner.plan(&source, name.clone()),
            Some(Ok(operation)) => {
                // The path's parameters are among the operation's now.
                let item = &Value::Null;
                planner.plan(
                    &Source {
                        item,
                        operation,
                        ..source
                    },
                    name.clone(),
                )
            }
            Some(Err(reason)) => Err(reason.clone()),
        };
        match plan {
            Ok(plan) => plans.push(plan),
            Err(reason) => {
                let method = source.method.to_ascii_uppercase();
                let route = printable(&format!("{method} {}", source.path));
                let reason = format!("{route}: {reason}");
                skipped.push(Skipped { name, reason });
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

fn tool(plan: Plan, fragments: &Arc<[Fragment]>, client: &Arc<Client>) -> Tool {
    let schema = LazySchema::new(plan.input, fragments);
    let mut definition = plan.definition.with_input_schema(schema.clone());
    if let Some(output) = plan.output {
        definition = definition.with_output_schema(LazySchema::new(output, fragments));
    }
    let shared = Arc::new((Arc::clone(client), plan.endpoint, schema));
    Tool::from_definition(definition, move |input, context| {
        let shared = Arc::clone(&shared);
        async move {
            let (client, endpoint, schema) = &*shared;
            client.call(endpoint, schema, input, context).await
        }
    })
}
