//! The hidden tools, as a front's handler gets them.

use std::ptr;

use crate::{Context, Error, ErrorKind, InputLimit, StandardTool, Tool, ToolSet};

#[derive(Clone)]
pub(super) struct Behind {
    pub(super) tools: ToolSet,
    /// A set that has these tools' definitions, and perhaps others. A server may filter for each
    /// request, and all those sets then share this one's index.
    indexed: ToolSet,
}

/// What a call's context brings.
struct Supplied {
    behind: Behind,
    /// The caller's own, before `call_tool` put its larger one in the context.
    limit: Option<InputLimit>,
}

impl Behind {
    pub(super) fn new(tools: Vec<Tool>) -> Self {
        let tools = ToolSet::of_distinct(tools);
        Self {
            indexed: tools.clone(),
            tools,
        }
    }

    pub(super) fn with_tools(&self, tools: Vec<Tool>) -> Self {
        let is_indexed = |tool: &Tool| {
            let known = self.indexed.get(tool.name());
            known.is_some_and(|known| ptr::eq(known.definition(), tool.definition()))
        };
        let mut behind = Self::new(tools);
        if behind.tools.iter().all(is_indexed) {
            behind.indexed = self.indexed.clone();
        }
        behind
    }

    pub(super) fn search(&self, query: &str, limit: usize) -> Vec<&Tool> {
        let all = self.indexed.iter().as_slice();
        let ours = |position: usize| self.tools.get(all[position].name());
        let index = self.indexed.index();
        let best = index.best(query, limit, &|position| ours(position).is_some());
        best.into_iter().filter_map(ours).collect()
    }

    pub(super) fn put_in(&self, context: &mut Context) {
        context.insert(Supplied {
            behind: self.clone(),
            limit: context.get().copied(),
        });
    }

    /// Leaves the context as the caller gave it.
    pub(super) fn take_from(context: &mut Context) -> Result<Self, Error> {
        let Some(Supplied { behind, limit }) = context.get() else {
            let message =
                "a layer replaced the call's context; it must add to the one that it gets";
            return Err(Error::new(ErrorKind::Internal, message));
        };
        let behind = behind.clone();
        match *limit {
            Some(limit) => context.insert(limit),
            None => context.remove::<InputLimit>(),
        }
        context.remove::<Supplied>();
        Ok(behind)
    }
}
