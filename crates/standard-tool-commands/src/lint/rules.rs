//! The rules about a tool as a whole. Those about its schemas are the other crates'.

use standard_tool_schema::lint::{Rule, rules};

pub(super) const INVALID_TOOL: Rule = Rule::error("invalid-tool");
pub(super) const FORBIDDEN_NAME: Rule = Rule::error("forbidden-name");
pub(super) const DUPLICATE_NAME: Rule = Rule::error("duplicate-name");
pub(super) const MISSING_DESCRIPTION: Rule = Rule::warning("missing-description");
pub(super) const MISSING_HINTS: Rule = Rule::warning("missing-hints");
pub(super) const CONFLICTING_HINTS: Rule = Rule::warning("conflicting-hints");
pub(super) const LARGE_DECLARATION: Rule = Rule::warning("large-declaration");

/// Every rule, wherever it is checked.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let own = [
        INVALID_TOOL,
        FORBIDDEN_NAME,
        DUPLICATE_NAME,
        MISSING_DESCRIPTION,
        MISSING_HINTS,
        CONFLICTING_HINTS,
        LARGE_DECLARATION,
    ];
    let others = rules::ALL.into_iter();
    let others = others.chain(standard_tool_providers::lint::RULES);
    own.into_iter().chain(others).map(|rule| rule.name)
}
