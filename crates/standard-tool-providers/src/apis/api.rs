//! What each provider fills in.

use serde_json::{Map, Value};
use standard_tool_schema::ops::names::NameRule;

use super::{budget::Budget, turn::Turn};
use crate::{Outcome, rewrite::rules::Rules};

pub(crate) struct Api {
    pub(crate) name: &'static str,
    pub(crate) tool_names: NameRule,
    pub(crate) min_tools: usize,
    pub(crate) max_tools: usize,
    pub(crate) rules: Rules,
    pub(crate) strict: Option<Strict>,
    pub(crate) declare: fn(Declaration<'_>) -> Value,
    /// The key under which all the declarations go, where they form one entry of the list.
    pub(crate) group: Option<&'static str>,
    /// Reads a response, or says what it lacks.
    pub(crate) read: fn(&Value) -> Result<Turn, String>,
    /// The items for one or more outcomes.
    pub(crate) results: fn(&[Outcome]) -> Vec<Value>,
}

pub(crate) struct Strict {
    pub(crate) rules: Rules,
    pub(crate) budget: Budget,
}

pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) schema: Value,
    pub(crate) strict: bool,
}

impl Declaration<'_> {
    /// The name, the description unless it is blank, the schema under `key`, and `strict` if it is.
    pub(super) fn fields(self, key: &str) -> Map<String, Value> {
        let mut fields = Map::new();
        fields.insert("name".to_owned(), self.name.into());
        if !self.description.trim().is_empty() {
            fields.insert("description".to_owned(), self.description.into());
        }
        fields.insert(key.to_owned(), self.schema);
        if self.strict {
            fields.insert("strict".to_owned(), true.into());
        }
        fields
    }
}
