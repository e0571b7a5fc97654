//! What stands behind `search_tools` and `call_tool`.

use std::sync::Arc;

use super::{behind::Behind, call, search};
use crate::{
    Context, Tool,
    front::{Hidden, Role},
};

pub(super) struct Catalog(Behind);

impl Catalog {
    pub(super) fn new(tools: Vec<Tool>) -> Self {
        Self(Behind::new(tools))
    }
}

impl Hidden<Tool> for Catalog {
    fn tools(&self) -> &[Tool] {
        self.0.tools.iter().as_slice()
    }

    fn with_tools(&self, tools: Vec<Tool>) -> Arc<dyn Hidden<Tool>> {
        Arc::new(Self(self.0.with_tools(tools)))
    }

    fn describe(&self, role: Role, front: &Tool) -> Tool {
        match role {
            Role::Search => search::describe(front, &self.0.tools),
            Role::Call => call::describe(front, &self.0.tools),
        }
    }

    fn supply(self: Arc<Self>, context: &mut Context) {
        self.0.put_in(context);
    }
}
