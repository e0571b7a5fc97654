//! From a whole document to its tools.

use std::sync::Arc;

use serde_json::Value;
use standard_tool::{__private::StandingPin, Skipped, Tool, ToolSet};
use standard_tool_schema::words::fold;

use crate::{
    ImportError,
    call::Client,
    document::Document,
    error::printable,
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

    /// The operations that were left out. Each displays as `add_pet: POST /pets: what is wrong`.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// An operation that can't take the value is skipped, since a name may mean several things in one
    /// document. It is an error if none takes it.
    pub(crate) fn pinned(mut self, mut pin: StandingPin) -> Result<Self, ImportError> {
        pin.check_is_used(&self.tools).map_err(|error| {
            // The field may be in an operation that was skipped, perhaps for this very pin.
            let mut skipped = self.skipped.iter();
            let cause = skipped.find(|it| fold(it.reason()).contains(&fold(pin.name())));
            ImportError::new(cause.map_or(error.to_string(), |it| format!("{error}, and {it}")))
        })?;
        let (tools, withdrawn) = pin.apply(&self.tools);
        if let (Some(first), Err(_)) = (withdrawn.first(), pin.check_is_used(&tools)) {
            return Err(ImportError::new(first.reason()));
        }
        self.skipped.extend(withdrawn);
        Ok(Self { tools, ..self })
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
        skipped.push(Skipped::new(name, reason));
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
                skipped.push(Skipped::new(name, reason));
            }
        }
    }
    document.within_limit().map_err(ImportError::new)?;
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
