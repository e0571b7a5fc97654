//! Fits a whole set into one request.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool::{StandardTool, Tool, ToolSet};
use standard_tool_schema::Document;

use crate::{
    BindError, Bound, Finding, FindingKind, Provider, Report,
    apis::{Declaration, budget::Budget},
    bound_tool::{BoundTool, input_schema},
    rewrite::{Change, Recipe, Rewritten, rewrite, spell},
};

impl Provider {
    /// Rewrites every schema, once. Keep the result for as long as the set lasts.
    pub fn bind(&self, tools: &ToolSet) -> Result<Bound, BindError> {
        let provider = self.name();
        if tools.len() > self.max_tools {
            return Err(BindError(format!(
                "{provider} takes at most {} tools in a request, and there are {}; select fewer",
                self.max_tools,
                tools.len(),
            )));
        }
        let renamed = self
            .api
            .tool_names
            .rename_tools(tools.iter().map(Tool::name));
        let mut binder = Binder::new(self);
        for tool in tools {
            binder.add(
                tool,
                renamed.get(tool.name()).map_or(tool.name(), String::as_str),
            )?;
        }
        if binder.tools.len() < self.api.min_tools {
            return Err(BindError(format!(
                "{provider} refuses an empty list of tools; leave the list out of the request"
            )));
        }
        Ok(Bound::new(
            self.api,
            binder.declarations,
            binder.tools,
            Report(binder.findings),
        ))
    }
}

struct Binder<'a> {
    provider: &'a Provider,
    /// What is left for strict tools, if the provider has a strict mode.
    budget: Option<Budget>,
    declarations: Vec<Value>,
    tools: Vec<BoundTool>,
    findings: Vec<Finding>,
}

impl<'a> Binder<'a> {
    fn new(provider: &'a Provider) -> Self {
        Self {
            provider,
            budget: provider.api.strict.as_ref().map(|strict| strict.budget),
            declarations: Vec::new(),
            tools: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// Declares a tool under the name that the model will see.
    fn add(&mut self, tool: &Tool, name: &str) -> Result<(), BindError> {
        let mut changes = Vec::new();
        if name != tool.name() {
            let message = format!("the tool is sent as `{name}`");
            changes.push(Change::new("", FindingKind::Rewritten, message));
        }
        let (mut rewritten, strict) = match self.rewrite(tool, &mut changes) {
            Ok(fitted) => fitted,
            Err(reason) => return self.refuse(tool, reason),
        };
        changes.append(&mut rewritten.changes);
        self.report(tool, &changes);
        let recipe = Recipe {
            repairs: self.provider.repair,
            ..rewritten.recipe
        };
        self.tools
            .push(BoundTool::new(tool.clone(), name.to_owned(), recipe));
        self.declarations
            .push((self.provider.api.declare)(Declaration {
                name,
                description: tool.definition().description(),
                schema: spell(rewritten),
                strict,
            }));
        Ok(())
    }

    /// The tool's schema for this provider, and whether it is strict.
    fn rewrite(
        &mut self,
        tool: &Tool,
        changes: &mut Vec<Change>,
    ) -> Result<(Rewritten, bool), String> {
        let document = Document::take(input_schema(tool).map_err(|error| error.to_string())?);
        if self.provider.strict {
            match self.rewrite_strictly(&document) {
                Ok(rewritten) => return Ok((rewritten, true)),
                Err(reason) => changes.push(Change::new("", FindingKind::NotStrict, reason)),
            }
        }
        match rewrite(&document, Recipe::new(&self.provider.api.rules)) {
            Ok(rewritten) => Ok((rewritten, false)),
            Err(too_large) => Err(too_large.to_string()),
        }
    }

    fn rewrite_strictly(&mut self, document: &Document) -> Result<Rewritten, String> {
        match (&self.provider.api.strict, &mut self.budget) {
            (Some(strict), Some(budget)) => budget.fit(document, &strict.rules),
            _ => Err(format!("{} has no strict mode", self.provider.name())),
        }
    }

    fn refuse(&mut self, tool: &Tool, reason: String) -> Result<(), BindError> {
        if !self.provider.skip_refused {
            let (tool, provider) = (tool.name(), self.provider.name());
            return Err(BindError(format!(
                "`{tool}` can't be declared to {provider}: {reason}; leave it out"
            )));
        }
        self.report(tool, &[Change::new("", FindingKind::Refused, reason)]);
        Ok(())
    }

    /// Adds each change to the report, once.
    fn report(&mut self, tool: &Tool, changes: &[Change]) {
        let mut seen = HashSet::new();
        for change in changes {
            if seen.insert(change) {
                self.findings.push(Finding {
                    provider: self.provider.name(),
                    tool: tool.name().to_owned(),
                    path: change.path.clone(),
                    kind: change.kind,
                    message: change.message.clone(),
                });
            }
        }
    }
}
