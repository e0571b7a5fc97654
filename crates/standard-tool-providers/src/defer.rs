//! Tools that a provider loads only once the model has searched for them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use standard_tool::{StandardTool, Tool, ToolSet};

use crate::{
    BindError, BindErrorKind, Outcome, Provider,
    apis::{Declaration, Loading, items},
    binder::declare_each,
    codec::BoundTool,
    provider::Deferral,
    rewrite::spell,
};

const NO_MATCH: &str = "No tool matches. Try other words.";

impl Provider {
    /// How to defer tools, if that is wanted.
    pub(crate) fn loading(&self) -> Result<Option<(&Deferral, Loading)>, BindError> {
        match (&self.deferral, self.api.loading) {
            (None, _) if self.local_search => {
                let message = "`local_search` finds deferred tools, and none is deferred; add `defer`, or bind a set from `searchable_except`";
                Err(BindError::new(BindErrorKind::Unsupported, message))
            }
            (None, _) => Ok(None),
            (Some(deferral), Some(loading)) => Ok(Some((deferral, loading))),
            (Some(_), None) => {
                let message = format!(
                    "{} has no deferred loading; bind a set from `searchable_except` instead",
                    self.name()
                );
                Err(BindError::new(BindErrorKind::Unsupported, message))
            }
        }
    }
}

/// The deferred tools of a bound set, by their own names.
#[derive(Default)]
pub(crate) struct Deferred {
    names: HashSet<String>,
    /// The declarations that are sent only once they are found.
    withheld: HashMap<String, Value>,
    /// The name of our search.
    search: Option<String>,
}

impl Deferred {
    /// Marks the deferred tools among those that were declared, and adds the search.
    ///
    /// Each declaration that stays has its tool at the same position. The search is the last, so
    /// the list never ends in a deferred tool, on which Claude refuses `cache_control`.
    pub(crate) fn new(
        provider: &Provider,
        (deferral, loading): (&Deferral, Loading),
        declarations: &mut Vec<Value>,
        tools: &mut Vec<BoundTool>,
    ) -> Result<Self, BindError> {
        let mut deferred = Self::default();
        let mut findable = Vec::new();
        let mut undeclared = Vec::new();
        let withholds = provider.local_search && !loading.needs_declarations;
        for (mut declaration, bound) in std::mem::take(declarations)
            .into_iter()
            .zip(std::mem::take(tools))
        {
            let name = bound.tool.name();
            if deferral.wants(bound.tool.definition()) {
                declaration["defer_loading"] = true.into();
                deferred.names.insert(name.to_owned());
                findable.push(bound.tool.clone());
                if withholds {
                    deferred.withheld.insert(name.to_owned(), declaration);
                    undeclared.push(bound);
                    continue;
                }
            }
            declarations.push(declaration);
            tools.push(bound);
        }
        // OpenAI refuses a search with nothing to find.
        if findable.is_empty() {
            return Ok(deferred);
        }
        check_counts(provider, loading, findable.len(), declarations.len())?;

        let all = tools.iter().chain(&undeclared);
        let taken: HashSet<&str> = all
            .flat_map(|bound| [&bound.name, bound.tool.name()])
            .collect();
        if provider.local_search {
            let search = (deferral.search)(set_of(findable)?, &|name| taken.contains(name));
            deferred.search = Some(search.name().to_owned());
            // It takes nothing of Claude's budget for strict tools.
            declare_each(
                &provider.clone().strict(false),
                &set_of([search])?,
                None,
                |search| {
                    declarations.push((loading.local)(Declaration {
                        name: &search.bound.name,
                        description: &search.description,
                        schema: spell(search.rewritten),
                        strict: false,
                    }));
                    tools.push(search.bound);
                },
            )?;
        } else {
            declarations.push(hosted_search(provider, loading, &taken)?);
        }
        tools.append(&mut undeclared);
        Ok(deferred)
    }

    pub(crate) fn contains(&self, tool: &str) -> bool {
        self.names.contains(tool)
    }

    pub(crate) fn withheld(&self, tool: &str) -> Option<&Value> {
        self.withheld.get(tool)
    }

    pub(crate) fn search(&self) -> Option<&str> {
        self.search.as_deref()
    }

    /// If this is how our search ended, has its result load the tools that it names.
    ///
    /// The names may be the user's, by `Call::finish`. A reference to a tool that was not declared
    /// would fail every later request, so any other name is dropped.
    pub(crate) fn load<'a>(
        &self,
        outcome: &mut Outcome,
        declaration: impl Fn(&str) -> Option<&'a Value>,
    ) {
        let (true, Ok(output)) = (self.search() == Some(&outcome.ticket.name), &outcome.result)
        else {
            return;
        };
        let found = output.to_value();
        let mut seen = HashSet::new();
        for name in items(&found).iter().filter_map(Value::as_str) {
            if self.contains(name) && seen.insert(name) {
                outcome.ticket.loaded.extend(declaration(name).cloned());
            }
        }
        if outcome.ticket.loaded.is_empty() {
            outcome.result = Ok(Value::from(NO_MATCH).into());
        }
    }
}

fn check_counts(
    provider: &Provider,
    loading: Loading,
    deferred: usize,
    declared: usize,
) -> Result<(), BindError> {
    let (most, what, count) = if deferred > loading.most_deferred {
        (loading.most_deferred, "deferred tools", deferred)
    } else if declared >= provider.max_tools {
        (provider.max_tools, "tools, with the search,", declared + 1)
    } else {
        return Ok(());
    };
    let message = format!(
        "{} takes at most {most} {what} in a request, and there are {count}; select fewer",
        provider.name()
    );
    Err(BindError::new(BindErrorKind::TooManyTools, message))
}

fn hosted_search(
    provider: &Provider,
    loading: Loading,
    taken: &HashSet<&str>,
) -> Result<Value, BindError> {
    let search = (loading.hosted)();
    match search["name"].as_str() {
        Some(name) if taken.contains(name) => {
            let provider = provider.name();
            let message = format!("`{name}` is the name of {provider}'s search; rename that tool");
            Err(BindError::new(BindErrorKind::Refused, message).about(name))
        }
        _ => Ok(search),
    }
}

fn set_of(tools: impl IntoIterator<Item = Tool>) -> Result<ToolSet, BindError> {
    ToolSet::from_tools(tools).map_err(BindError::from_clash)
}
