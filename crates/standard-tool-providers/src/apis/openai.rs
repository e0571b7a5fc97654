//! OpenAI's two APIs, which share their rules. Their wire formats are in `responses` and `chat`.

use standard_tool_schema::{Node, keywords, node, ops::names::NameRule};

use super::{
    api::{Api, StreamFormat, Strict},
    chat,
    quota::Quota,
    responses,
};
use crate::rewrite::rules::{AsWritten, Optional, Rules, Support, is_common_format, is_portable};

pub(super) const RULES: Rules = Rules {
    not_at_root: &["allOf", "anyOf", "oneOf", "not", "enum", "const"],
    arrays_need_items: true,
    // One pattern that its engine can't read fails the whole request.
    keyword: |keyword, value| Support::kept_if(keyword != "pattern" || is_portable(value)),
    as_written: AsWritten {
        older_drafts: true,
        bare_root: false,
        ..AsWritten::PLAIN
    },
    ..Rules::OPEN
};

const STRICT: Rules = Rules {
    annotated_references: false,
    optional: Optional::AsNull,
    keyword: |keyword, value| {
        Support::kept_if(match keyword {
            "title" | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum"
            | "multipleOf" | "minLength" | "maxLength" | "minItems" | "maxItems" => true,
            "format" => is_common_format(value),
            "pattern" => is_portable(value),
            _ => false,
        })
    },
    as_written: AsWritten {
        takes: takes_in_strict_mode,
        older_drafts: false,
        bare_root: false,
        deep_references: false,
        loose_enums: true,
        untyped: false,
    },
    ..Rules::CLOSED
};

/// It passes over what constrains nothing.
fn takes_in_strict_mode(node: &Node, keyword: &str) -> bool {
    match keyword {
        "anyOf" => !node::has_any(node, &["properties", "required", "additionalProperties"]),
        _ => keywords::is_annotation(keyword) || keywords::is_unknown(keyword),
    }
}

pub(crate) static RESPONSES: Api = Api {
    name: "openai-responses",
    // Only the limit within a namespace is stated, so this is Chat's.
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: usize::MAX,
    stream: StreamFormat::Responses,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        quota: Quota::PerSchema,
    }),
    hides_root_description: false,
    is_linted_by_default: true,
    declare: responses::declare,
    group: None,
    loading: Some(responses::LOADING),
    read: responses::read,
    replay: responses::replay,
    results: |outcomes| outcomes.iter().map(responses::result).collect(),
    choose: responses::choose,
    output: responses::OUTPUT,
};

pub(crate) static CHAT: Api = Api {
    name: "openai-chat",
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: 128,
    stream: StreamFormat::Chat,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        quota: Quota::PerSchema,
    }),
    hides_root_description: false,
    is_linted_by_default: true,
    declare: chat::declare,
    group: None,
    loading: None,
    read: chat::read,
    replay: chat::replay,
    results: |outcomes| outcomes.iter().map(chat::result).collect(),
    choose: chat::choose,
    output: chat::OUTPUT,
};
