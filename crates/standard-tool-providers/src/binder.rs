//! Rewrites a whole set, within the limits of one request.

use std::collections::HashSet;

use standard_tool::{__private::own_input_schema, StandardTool, Tool, ToolSet};
use standard_tool_schema::Document;

use crate::{
    BindError, BindErrorKind, Finding, FindingKind, Provider, Report,
    apis::quota::Quota,
    codec::{BoundTool, document},
    rewrite::{Change, Recipe, Rewritten, rewrite},
    rewrite_cache::{Entry, Key, RewriteCache},
};

/// One tool, as the model will see it.
pub(crate) struct Declared {
    pub(crate) bound: BoundTool,
    pub(crate) description: String,
    pub(crate) rewritten: Rewritten,
    pub(crate) is_strict: bool,
}

/// Hands each tool that can be declared to `take`, in order, and reports every change. One that its
/// server keeps from the model is passed over.
pub(crate) fn declare_each(
    provider: &Provider,
    tools: &ToolSet,
    mut cache: Option<&mut RewriteCache>,
    mut take: impl FnMut(Declared),
) -> Result<Report, BindError> {
    let is_for_model = |tool: &&Tool| tool.definition().meta().is_for_model();
    let tools: Vec<&Tool> = tools.iter().filter(is_for_model).collect();
    if tools.len() > provider.max_tools {
        let message = format!(
            "{} takes at most {} tools in a request, and there are {}; select fewer",
            provider.name(),
            provider.max_tools,
            tools.len(),
        );
        return Err(BindError::new(BindErrorKind::TooManyTools, message));
    }
    let names = tools
        .iter()
        .copied()
        .map(Tool::name)
        .filter(|_| !provider.keep_names);
    let renamed = provider.api.tool_names.rename_tools(names);
    let mut binder = Binder::new(provider);
    let mut findings = Vec::new();
    for tool in tools {
        let name = renamed.get(tool.name()).map_or(tool.name(), String::as_str);
        let mut changes = Vec::new();
        match binder.declare(tool, name, cache.as_deref_mut(), &mut changes) {
            Ok(declared) => take(declared),
            Err(reason) if provider.skip_refused => {
                changes = vec![Change::new("", FindingKind::Refused, reason)];
            }
            Err(reason) => {
                let (tool, provider) = (tool.name(), provider.name());
                let message =
                    format!("`{tool}` can't be declared to {provider}: {reason}; leave it out");
                return Err(BindError::new(BindErrorKind::Refused, message).about(tool));
            }
        }
        findings.extend(binder.findings(tool.name(), &changes));
    }
    Ok(Report(findings))
}

pub(crate) struct Binder<'a> {
    provider: &'a Provider,
    /// What is left for strict schemas, if the provider has a strict mode.
    quota: Option<Quota>,
}

impl<'a> Binder<'a> {
    pub(crate) fn new(provider: &'a Provider) -> Self {
        Self {
            provider,
            quota: provider.api.strict.as_ref().map(|strict| strict.quota),
        }
    }

    /// `name` is the one that the model will see.
    fn declare(
        &mut self,
        tool: &Tool,
        name: &str,
        cache: Option<&mut RewriteCache>,
        changes: &mut Vec<Change>,
    ) -> Result<Declared, String> {
        if name != tool.name() {
            let message = format!("the tool is sent as `{name}`");
            changes.push(Change::new("", FindingKind::Rewritten, message));
        }
        let document = document(own_input_schema(tool).as_ref())?;
        let wants_strict = self.provider.wants_strict(tool.definition());
        let (rewritten, is_strict) = match cache {
            Some(cache) => self.rewrite_once(&document, wants_strict, cache, changes)?,
            None => self.rewrite(&document, wants_strict, changes)?,
        };
        Ok(Declared {
            bound: BoundTool::new(tool.clone(), name.to_owned(), rewritten.recipe),
            description: self.description(tool, &rewritten),
            rewritten,
            is_strict,
        })
    }

    fn description(&self, tool: &Tool, rewritten: &Rewritten) -> String {
        let own = tool.definition().description();
        if !self.provider.api.hides_root_description {
            return own.to_owned();
        }
        match rewritten.declared.root["description"].as_str() {
            Some(root) if !own.contains(root) => format!("{own}\n\n{root}").trim_start().to_owned(),
            _ => own.trim_start().to_owned(),
        }
    }

    /// A schema for this provider, and whether it is strict.
    pub(crate) fn rewrite(
        &mut self,
        document: &Document,
        wants_strict: bool,
        changes: &mut Vec<Change>,
    ) -> Result<(Rewritten, bool), String> {
        let mut strict = None;
        if wants_strict {
            match self.rewrite_strictly(document) {
                Ok(rewritten) => strict = Some(rewritten),
                Err(reason) => changes.push(Change::new("", FindingKind::NotStrict, reason)),
            }
        }
        let is_strict = strict.is_some();
        let mut rewritten = match strict {
            Some(rewritten) => rewritten,
            None => rewrite(document, Recipe::new(&self.provider.api.rules))
                .map_err(|too_large| too_large.to_string())?,
        };
        rewritten.recipe.repairs = self.provider.repair;
        changes.append(&mut rewritten.changes);
        Ok((rewritten, is_strict))
    }

    fn rewrite_once(
        &mut self,
        document: &Document,
        wants_strict: bool,
        cache: &mut RewriteCache,
        changes: &mut Vec<Change>,
    ) -> Result<(Rewritten, bool), String> {
        let copy = |result: &Result<(Rewritten, bool), String>| match result {
            Ok((rewritten, is_strict)) => Ok((rewritten.without_plans(), *is_strict)),
            Err(reason) => Err(reason.clone()),
        };
        let entry = cache.get_or_insert_with(Key::new(document, wants_strict, self.quota), || {
            let mut changes = Vec::new();
            let result = copy(&self.rewrite(document, wants_strict, &mut changes));
            Entry {
                result,
                changes,
                quota_left: self.quota,
            }
        });
        self.quota = entry.quota_left;
        changes.extend_from_slice(&entry.changes);
        copy(&entry.result)
    }

    fn rewrite_strictly(&mut self, document: &Document) -> Result<Rewritten, String> {
        match (&self.provider.api.strict, &mut self.quota) {
            (Some(strict), Some(quota)) => quota.fit(document, &strict.rules),
            _ => Err(format!("{} has no strict mode", self.provider.name())),
        }
    }

    /// Each change, once.
    pub(crate) fn findings(&self, tool: &str, changes: &[Change]) -> Vec<Finding> {
        let mut seen = HashSet::new();
        let mut findings = Vec::new();
        for change in changes {
            if seen.insert(change) {
                findings.push(Finding {
                    provider: self.provider.name(),
                    tool: tool.to_owned(),
                    path: change.path.clone(),
                    kind: change.kind,
                    message: change.message.clone(),
                });
            }
        }
        findings
    }
}
