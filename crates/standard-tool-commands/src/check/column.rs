//! What one provider makes of a whole set. The form's Providers tab shows the same.

use serde_json::{Value, json};
use standard_tool::{Skipped, ToolSet};
use standard_tool_providers::{Bound, FindingKind, Provider};

/// A finding of the library's, or the refusal of a tool that it never saw.
pub(crate) struct Row {
    pub(crate) provider: &'static str,
    pub(crate) tool: String,
    pub(crate) path: String,
    pub(crate) kind: FindingKind,
    pub(crate) message: String,
}

impl Row {
    pub(crate) fn to_json(&self) -> Value {
        json!({
            "provider": self.provider,
            "tool": self.tool,
            "path": self.path,
            "kind": self.kind,
            "message": self.message,
        })
    }
}

pub(crate) struct Column {
    pub(crate) provider: &'static str,
    pub(crate) rows: Vec<Row>,
    /// Why the provider takes no request with all these tools.
    pub(crate) too_many: Option<String>,
    bound: Option<Bound>,
}

impl Column {
    /// `skipped` has the tools that the source could not load.
    pub(crate) fn new(provider: Provider, tools: &ToolSet, skipped: &[Skipped]) -> Self {
        let provider = provider.skip_refused(true);
        let mut column = Self {
            provider: provider.name(),
            rows: Vec::new(),
            too_many: None,
            bound: None,
        };
        for tool in skipped {
            column.refuse(tool.name(), tool.reason());
        }

        let mut bound = provider.bind(tools);
        // A set that is too large is still worth checking tool by tool.
        if let Err(too_many) = &bound {
            let reason = too_many.to_string();
            for tool in tools
                .iter()
                .skip(provider.get_tool_limit().unwrap_or(usize::MAX))
            {
                column.refuse(tool.name(), &reason);
            }
            column.too_many = Some(reason);
            bound = provider.tool_limit(usize::MAX).bind(tools);
        }
        let Ok(bound) = bound else {
            for tool in tools {
                column.refuse(tool.name(), "no tool of the set can be declared");
            }
            return column;
        };
        for found in bound.report().iter() {
            column.rows.push(Row {
                provider: column.provider,
                tool: found.tool().to_owned(),
                path: found.path().to_owned(),
                kind: found.kind(),
                message: found.message().to_owned(),
            });
        }
        column.bound = Some(bound);
        column
    }

    fn refuse(&mut self, tool: &str, message: &str) {
        self.rows.push(Row {
            provider: self.provider,
            tool: tool.to_owned(),
            path: String::new(),
            kind: FindingKind::Refused,
            message: message.to_owned(),
        });
    }

    pub(crate) fn declaration(&self, tool: &str) -> Option<&Value> {
        self.bound.as_ref()?.declaration(tool)
    }

    /// The request's list of tools, with only this one left in it.
    pub(crate) fn list_of_one(&self, tool: &str) -> Value {
        let (Some(bound), Some(own)) = (&self.bound, self.declaration(tool)) else {
            return json!([]);
        };
        // Gemini has all its declarations in a list under one key.
        let holds_it = |list: &Value| list.as_array().is_some_and(|list| list.contains(own));
        let mut members = bound.declarations()[0].as_object().into_iter().flatten();
        match members.find(|(_, member)| holds_it(member)) {
            Some((group, _)) => json!([{group: [own]}]),
            None => json!([own]),
        }
    }
}
