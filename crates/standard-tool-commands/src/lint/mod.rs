//! `lint`: what is wrong with tools for a client that sends them as they are written.

mod entries;
mod fields;
mod findings;
mod print;
mod review;
mod rules;

use clap::{Args, builder::PossibleValuesParser};
use standard_tool_providers::{Provider, lint::is_default};
use standard_tool_schema::words::phrases::count;

use crate::{Failure, Source, providers::provider_parser, terminal};

#[derive(Debug, Args)]
pub(crate) struct Lint {
    /// The provider's API; may be repeated [default: all but gemini-openapi, vllm, moonshot, xai and portable]
    #[arg(long, value_name = "PROVIDER", value_parser = provider_parser())]
    to: Vec<Provider>,
    /// Hold the tools to strict mode, on each provider that has one
    #[arg(long)]
    strict: bool,
    /// Leave out the findings of this rule; may be repeated
    #[arg(long, value_name = "RULE", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(rules::names()))]
    allow: Vec<String>,
    /// Print an array of {rule, severity, tool, path, providers, message, fix}
    #[arg(long)]
    json: bool,
}

/// A tool that a provider would refuse for its schema.
#[cfg(feature = "import")]
pub(crate) struct Refusal {
    pub(crate) tool: String,
    pub(crate) providers: Vec<&'static str>,
    pub(crate) message: String,
    pub(crate) fix: String,
}

/// Each such tool once, with its first fault. A client makes its own names, so those are not judged.
#[cfg(feature = "import")]
pub(crate) fn refusals(source: &Source) -> Vec<Refusal> {
    // A plain `lint` leaves these two out for the sake of CI gates, but a client's user may well meet them.
    let is_met = |it: &Provider| is_default(it) || ["moonshot", "xai"].contains(&it.name());
    let providers: Vec<_> = Provider::all().filter(is_met).collect();
    let mut refusals: Vec<Refusal> = Vec::new();
    for found in review::review(&entries::of(source), &providers) {
        if !found.is_error()
            || found.providers.is_empty()
            || found.tool.is_empty()
            || found.fault.rule == rules::FORBIDDEN_NAME
        {
            continue;
        }
        match refusals.last_mut().filter(|last| last.tool == found.tool) {
            Some(last) => {
                last.providers = providers
                    .iter()
                    .map(Provider::name)
                    .filter(|it| last.providers.contains(it) || found.providers.contains(it))
                    .collect()
            }
            None => refusals.push(Refusal {
                tool: found.tool,
                providers: found.providers,
                message: found.fault.message,
                fix: found.fault.fix,
            }),
        }
    }
    refusals
}

impl Lint {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        let providers = self.providers();
        let entries = entries::of(source);
        let mut findings = review::review(&entries, &providers);
        findings.retain(|found| !self.allow.iter().any(|rule| rule == found.fault.rule.name));
        findings::drop_needless_warnings(&mut findings);
        if self.json {
            terminal::print_json(&print::json(&findings))?;
        } else {
            terminal::print(&print::text(&findings, entries.len(), &providers))?;
        }
        match findings.iter().filter(|found| found.is_error()).count() {
            0 => Ok(()),
            errors => Err(Failure::failed(format!(
                "lint found {}; --to chooses providers, and --allow RULE accepts a rule's findings",
                count(errors, "error")
            ))),
        }
    }

    /// Each once.
    fn providers(&self) -> Vec<Provider> {
        let is_chosen = |provider: &Provider| match self.to.as_slice() {
            [] => is_default(provider),
            chosen => chosen.iter().any(|to| to.name() == provider.name()),
        };
        let chosen = Provider::all().filter(is_chosen);
        chosen.map(|to| to.strict(self.strict)).collect()
    }
}
