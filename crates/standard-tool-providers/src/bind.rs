//! Fits a whole set into one request.

use std::collections::{HashMap, HashSet};

use standard_tool::{StandardTool, Tool, ToolSet};

use crate::{
    BindError, Bound, Finding, FindingKind, Provider, Report,
    apis::{Declaration, Strict, budget::Budget},
    decode::Decoder,
    rewrite::{Change, Recipe, Rewritten, document_of, rewrite},
};

pub(crate) fn bind(provider: &Provider, tools: &ToolSet) -> Result<Bound, BindError> {
    let api = provider.api;
    if tools.len() > provider.max_tools {
        let (count, most) = (tools.len(), provider.max_tools);
        return Err(BindError(format!(
            "{} takes at most {most} tools in a request, and there are {count}; select fewer",
            api.name
        )));
    }
    let renamed = api.tool_names.rename_tools(tools.iter().map(Tool::name));
    let mut budget = api.strict.as_ref().map(|strict| strict.budget);
    let (mut declarations, mut decoders, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    let mut positions = HashMap::new();
    for tool in tools {
        let name = renamed.get(tool.name()).map_or(tool.name(), String::as_str);
        let mut changes: Vec<Change> = Vec::new();
        if name != tool.name() {
            changes.push((
                String::new(),
                FindingKind::Rewritten,
                format!("the tool is sent as `{name}`"),
            ));
        }
        match fit(provider, tool, budget.as_mut(), &mut changes) {
            Ok((mut rewritten, strict)) => {
                changes.append(&mut rewritten.changes);
                decoders.push((
                    name.to_owned(),
                    Decoder::new(tool.clone(), rewritten.recipe, provider.repair),
                ));
                let (description, schema) =
                    (tool.definition().description(), rewritten.into_schema());
                let declaration = (api.declare)(Declaration {
                    name,
                    description,
                    schema,
                    strict,
                });
                positions.insert(tool.name().to_owned(), declarations.len());
                declarations.push(declaration);
            }
            Err(reason) if provider.skip_refused => {
                changes = vec![(String::new(), FindingKind::Refused, reason)]
            }
            Err(reason) => {
                return Err(BindError(format!(
                    "`{}` can't be declared to {}: {reason}; leave it out",
                    tool.name(),
                    api.name
                )));
            }
        }
        let mut seen = HashSet::new();
        findings.extend(
            changes
                .iter()
                .filter(|change| seen.insert(*change))
                .cloned()
                .map(|(path, kind, message)| Finding {
                    provider: api.name,
                    tool: tool.name().to_owned(),
                    path,
                    kind,
                    message,
                }),
        );
    }
    if declarations.len() < api.min_tools {
        return Err(BindError(format!(
            "{} refuses an empty list of tools; leave the list out of the request",
            api.name
        )));
    }
    Ok(Bound::new(
        api,
        declarations,
        positions,
        decoders,
        Report(findings),
    ))
}

/// The tool's schema for this provider, and whether it is strict.
fn fit(
    provider: &Provider,
    tool: &Tool,
    budget: Option<&mut Budget>,
    changes: &mut Vec<Change>,
) -> Result<(Rewritten, bool), String> {
    let document = document_of(tool).map_err(|error| error.to_string())?;
    if provider.strict {
        let reason = match provider.api.strict.as_ref().zip(budget) {
            Some((Strict { rules, .. }, budget)) => {
                match budget.fit(&document, |as_null| {
                    rewrite(&document, Recipe { rules, as_null })
                }) {
                    Ok(rewritten) => return Ok((rewritten, true)),
                    Err(reason) => reason,
                }
            }
            None => format!("{} has no strict mode", provider.name()),
        };
        changes.push((String::new(), FindingKind::NotStrict, reason));
    }
    let rewritten = rewrite(
        &document,
        Recipe {
            rules: &provider.api.rules,
            as_null: 0,
        },
    );
    Ok((rewritten.map_err(|too_large| too_large.to_string())?, false))
}
