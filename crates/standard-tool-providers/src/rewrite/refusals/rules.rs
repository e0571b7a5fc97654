//! The names under which refusals are reported.

use standard_tool_schema::lint::Rule;

pub(crate) const ROOT_SCHEMA: Rule = Rule::error("root-schema");
pub(crate) const FORBIDDEN_KEY: Rule = Rule::error("forbidden-key");
pub(crate) const ARRAY_ITEMS: Rule = Rule::error("array-items");
pub(crate) const UNSUPPORTED_KEYWORD: Rule = Rule::error("unsupported-keyword");
pub(crate) const UNSUPPORTED_VALUE: Rule = Rule::error("unsupported-value");
pub(crate) const UNSUPPORTED_REFERENCE: Rule = Rule::error("unsupported-reference");
pub(crate) const DROPPED_KEYWORD: Rule = Rule::error("dropped-keyword");
pub(crate) const RECURSION: Rule = Rule::error("recursion");
pub(crate) const UNTYPED: Rule = Rule::error("untyped");
pub(crate) const NOT_CLOSED: Rule = Rule::error("not-closed");
pub(crate) const OPTIONAL_PROPERTY: Rule = Rule::error("optional-property");
