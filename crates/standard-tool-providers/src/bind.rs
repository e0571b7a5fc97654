//! A set as a provider's own declarations.

use standard_tool::ToolSet;

use crate::{
    BindError, BindErrorKind, Bound, Provider, apis::Declaration, binder::declare_each,
    defer::Deferred, rewrite::spell,
};

impl Provider {
    /// Rewrites every schema, once. Keep the result for as long as the set lasts.
    pub fn bind(&self, tools: &ToolSet) -> Result<Bound, BindError> {
        let loading = self.loading()?;
        let mut declarations = Vec::new();
        let mut bound = Vec::new();
        let report = declare_each(self, tools, None, |tool| {
            declarations.push((self.api.declare)(Declaration {
                name: &tool.bound.name,
                description: &tool.description,
                schema: spell(tool.rewritten),
                strict: tool.is_strict,
            }));
            bound.push(tool.bound);
        })?;
        if bound.len() < self.api.min_tools {
            let name = self.name();
            let message =
                format!("{name} refuses an empty list of tools; leave the list out of the request");
            return Err(BindError::new(BindErrorKind::NoTools, message));
        }
        let deferred = match loading {
            Some(loading) => Deferred::new(self, loading, &mut declarations, &mut bound)?,
            None => Deferred::default(),
        };
        Ok(Bound::new(self, declarations, bound, report, deferred))
    }
}
