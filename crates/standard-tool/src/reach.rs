//! Changing each tool of a set, those behind a [front](crate::front) too.

use std::sync::Arc;

use crate::{
    Tool,
    front::{Front, Hidden, Role},
};

/// The fronts that a change is meant for, besides all other tools.
#[derive(Clone, Copy)]
pub(crate) enum Fronts {
    /// For a change that looks at a tool's name, hints or arguments.
    Neither,
    /// For a wrapper. Around `call_tool` it would see each call twice.
    Search,
    Both,
}

impl Fronts {
    fn include(self, role: Role) -> bool {
        match self {
            Self::Neither => false,
            Self::Search => role == Role::Search,
            Self::Both => true,
        }
    }
}

/// Each tool as `change` gives it, if it gives one. A front goes when nothing is left behind it.
pub(crate) fn change_each<E>(
    tools: &[Tool],
    fronts: Fronts,
    change: &mut dyn FnMut(&Tool) -> Result<Option<Tool>, E>,
) -> Result<Vec<Tool>, E> {
    type Shared = Arc<dyn Hidden<Tool>>;

    let mut changed = Vec::new();
    // Two fronts hide the same tools, and `change` must see each only once.
    let mut done: Vec<(&Shared, Shared)> = Vec::new();
    for tool in tools {
        let Some(Front { role, hidden: old }) = tool.front() else {
            changed.extend(change(tool)?);
            continue;
        };
        let hidden = match done.iter().find(|(other, _)| Arc::ptr_eq(other, old)) {
            Some((_, hidden)) => Arc::clone(hidden),
            None => {
                let hidden = old.with_tools(change_each(old.tools(), fronts, change)?);
                done.push((old, Arc::clone(&hidden)));
                hidden
            }
        };
        if hidden.tools().is_empty() {
            continue;
        }
        let front = if fronts.include(*role) {
            change(tool)?
        } else {
            Some(tool.clone())
        };
        changed.extend(front.map(|front| front.in_front_of(*role, hidden)));
    }
    Ok(changed)
}
