//! Changing each tool of a set, the hidden ones too.

use std::{convert::Infallible, slice, sync::Arc};

use crate::{
    StandardTool, Tool, ToolSet,
    record::{Hidden, Record},
};

/// Whether a change is for `search_tools` and `call_tool` as well as for the real tools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// For a change that looks at a tool's name, hints or arguments.
    Real,
    All,
}

impl<I, O> Tool<I, O> {
    /// The tool with a setting. What is set on `call_tool` holds for each tool that it runs.
    pub(crate) fn configured(&self, change: &dyn Fn(&mut Record)) -> Self {
        let changed = map(slice::from_ref(&self.erase()), Reach::All, &mut |tool| {
            Some(tool.edited(change))
        });
        changed
            .first()
            .map_or_else(|| self.clone(), |tool| Self::of(Arc::clone(tool.record())))
    }
}

impl ToolSet {
    pub(crate) fn configured(&self, change: &dyn Fn(&mut Record)) -> Self {
        self.filter_map(Reach::All, |tool| Some(tool.edited(change)))
    }

    /// `change` must keep the names distinct.
    pub(crate) fn filter_map(
        &self,
        reach: Reach,
        mut change: impl FnMut(&Tool) -> Option<Tool>,
    ) -> Self {
        Self::of_distinct(map(self.iter().as_slice(), reach, &mut change))
    }

    /// Every tool that can run, whether it is listed or hidden.
    pub(crate) fn real_tools(&self) -> Vec<&Tool> {
        fn within(tool: &Tool) -> Vec<&Tool> {
            let hidden = tool.record().hidden.as_ref();
            hidden.map_or_else(|| vec![tool], |hidden| hidden.tools.real_tools())
        }
        self.iter().flat_map(within).collect()
    }
}

fn map(tools: &[Tool], reach: Reach, change: &mut dyn FnMut(&Tool) -> Option<Tool>) -> Vec<Tool> {
    let Ok(tools) = try_map(tools, reach, &mut |tool| Ok::<_, Infallible>(change(tool)));
    tools
}

/// Each tool as `change` gives it, if it gives one. `call_tool` goes when it has nothing left to call.
pub(crate) fn try_map<E>(
    tools: &[Tool],
    reach: Reach,
    change: &mut dyn FnMut(&Tool) -> Result<Option<Tool>, E>,
) -> Result<Vec<Tool>, E> {
    let mut changed = Vec::new();
    // Several tools hide the same set, and `change` must see each of its tools only once.
    let mut done: Vec<(&ToolSet, Hidden)> = Vec::new();
    for tool in tools {
        let Some(old) = &tool.record().hidden else {
            changed.extend(change(tool)?);
            continue;
        };
        let attach = old.attach;
        let hidden = match done.iter().find(|(other, _)| other.is_clone_of(&old.tools)) {
            Some((_, hidden)) => Hidden {
                attach,
                ..hidden.clone()
            },
            None => replaced(old, try_map(old.tools.iter().as_slice(), reach, change)?),
        };
        done.push((&old.tools, hidden.clone()));
        if !hidden.tools.is_empty() {
            let listed = if reach == Reach::All {
                change(tool)?
            } else {
                Some(tool.clone())
            };
            changed.extend(listed.map(|tool| tool.edited(|record| attach(record, hidden))));
        }
    }
    Ok(changed)
}

fn replaced(old: &Hidden, tools: Vec<Tool>) -> Hidden {
    let tools = ToolSet::of_distinct(tools);
    let is_indexed = |tool: &Tool| {
        let known = old.indexed.get(tool.name());
        known.is_some_and(|known| std::ptr::eq(known.definition(), tool.definition()))
    };
    let indexed = if tools.iter().all(is_indexed) {
        &old.indexed
    } else {
        &tools
    };
    Hidden {
        indexed: indexed.clone(),
        tools,
        attach: old.attach,
    }
}
