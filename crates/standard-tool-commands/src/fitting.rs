//! `serve --to`.

use clap::Args;
use standard_tool::{StandardTool, Tool, ToolSet};
use standard_tool_providers::{FindingKind, Fitter, Provider};
use standard_tool_schema::words::phrases::names;

use crate::{Failure, providers::provider_parser, terminal};

#[derive(Debug, Args)]
pub(crate) struct Fitting {
    /// Fit the tools' names and schemas to this provider's API
    #[arg(long, value_name = "PROVIDER", value_parser = provider_parser())]
    to: Option<Provider>,
    /// Fit them to its strict mode, which the client must still switch on
    #[arg(long, requires = "to")]
    strict: bool,
    /// Fit the schemas alone, since a client's deny lists and approvals go by name
    #[arg(long, requires = "to")]
    keep_names: bool,
    #[arg(skip)]
    fitter: Option<Fitter>,
    /// What was said of the last list, and is not said again.
    #[arg(skip)]
    warnings: Vec<String>,
}

impl Fitting {
    /// The tools that the provider takes, in its form. The others are named on standard error.
    pub(crate) fn apply(&mut self, tools: ToolSet) -> Result<ToolSet, Failure> {
        let Some(to) = &self.to else {
            return Ok(tools);
        };
        let fitter = self.fitter.get_or_insert_with(|| {
            // The client makes the request, and may send only some of the tools.
            let provider = to.clone().tool_limit(usize::MAX).skip_refused(true);
            Fitter::new(provider.strict(self.strict).keep_names(self.keep_names))
        });
        let (fitted, report) = fitter.fit(&tools).map_err(Failure::failed)?;

        let refusals = report
            .iter()
            .filter(|finding| finding.kind() == FindingKind::Refused);
        let mut warnings: Vec<String> = refusals.map(ToString::to_string).collect();
        if self.strict {
            warnings.extend(not_strict(&fitted));
        }
        warnings.extend(too_many(to, fitted.len()));
        for warning in warnings.iter().filter(|new| !self.warnings.contains(new)) {
            terminal::warn(warning);
        }
        self.warnings = warnings;
        // A server's view calls these by their own names and schemas, and no provider sees them.
        let mut all: Vec<Tool> = fitted.iter().cloned().collect();
        for (place, tool) in tools
            .iter()
            .enumerate()
            .filter(|(_, tool)| !tool.definition().meta().is_for_model())
        {
            all.insert(place.min(all.len()), tool.clone());
        }
        ToolSet::from_tools(all).map_err(Failure::failed)
    }
}

fn not_strict(fitted: &ToolSet) -> Option<String> {
    let is_strict = |tool: &Tool| tool.definition().meta().get("strict") == Some(&true.into());
    let others: Vec<&Tool> = fitted.iter().filter(|tool| !is_strict(tool)).collect();
    if others.is_empty() {
        return None;
    }
    let others = names(others.into_iter().map(Tool::name));
    Some(format!(
        "these tools can't be strict, and `check --strict` says why: {others}"
    ))
}

fn too_many(provider: &Provider, count: usize) -> Option<String> {
    let most = provider.get_tool_limit().filter(|most| count > *most)?;
    Some(format!(
        "{} takes at most {most} tools in a request, and there are {count}; select fewer here or in the client",
        provider.name()
    ))
}
