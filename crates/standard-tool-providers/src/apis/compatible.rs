//! Hosted APIs that speak Chat Completions, and refuse some schemas that OpenAI takes. Either fails
//! the whole request for one. The rules rest on public reports, and on Moonshot's own validator.

use standard_tool_schema::{Node, ops::names::NameRule};

use super::{api::Api, chat, openai};
use crate::rewrite::rules::{AsWritten, Literals, Rules};

const MOONSHOT_RULES: Rules = Rules {
    // It refuses `type` beside `anyOf`, an `enum` without `type`, and the schema `true`.
    composition: false,
    annotated_references: false,
    tuples: false,
    untyped: false,
    literals: Literals::Scalars,
    takes_list: |values| values.len() <= 1000,
    // Null among the numbers of an `enum` is refused too.
    type_lists: false,
    required_are_declared: true,
    as_written: AsWritten {
        takes: moonshot_takes,
        deep_references: false,
        loose_enums: false,
        // Its validator does, though some users report otherwise.
        untyped: true,
        ..openai::RULES.as_written
    },
    ..openai::RULES
};

fn moonshot_takes(node: &Node, keyword: &str) -> bool {
    match keyword {
        "anyOf" => !node.contains_key("type"),
        _ => ["oneOf", "allOf", "prefixItems"].contains(&keyword),
    }
}

pub(crate) static MOONSHOT: Api = Api {
    name: "moonshot",
    tool_names: NameRule::new("-", 64).starting_with_letter(),
    rules: MOONSHOT_RULES,
    ..COMPATIBLE
};

pub(crate) static XAI: Api = Api {
    name: "xai",
    max_tools: 200,
    rules: Rules {
        takes_list: |values| !values.iter().any(|value| value.to_string().contains('/')),
        ..openai::RULES
    },
    ..COMPATIBLE
};

/// Chat, without what only OpenAI is known to have.
pub(super) const COMPATIBLE: Api = Api {
    strict: None,
    choose: chat::choose_without_subsets,
    is_linted_by_default: false,
    ..openai::CHAT
};
