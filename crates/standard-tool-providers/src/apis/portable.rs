//! One form for a client that switches models: JSON Schema that breaks no rule of any other table,
//! outside strict mode. It is derived from them, so that a new rule reaches it.

use serde_json::Value;
use standard_tool_schema::{Node, Types, keywords::is_annotation, ops::names::NameRule};

use super::{OTHERS, api::Api, compatible::COMPATIBLE, gemini, llama_cpp};
use crate::rewrite::rules::{AsWritten, Rules, Support};

/// A client puts its own prefix before a name, and most APIs then allow 64 characters.
const TOOL_NAMES: NameRule = NameRule::new("-", 52);

/// Gemini's subset of OpenAPI has the fewest kinds of reference, object and listed value.
const RULES: Rules = Rules {
    openapi: false,
    takes_list: |values| OTHERS.iter().all(|api| (api.rules.takes_list)(values)),
    keyword,
    holds,
    pattern_rules: Some(llama_cpp::LARGEST_COUNT),
    as_written: AsWritten {
        takes: |node, keyword| keyword == "anyOf" && node.len() == 1,
        bare_root: false,
        loose_enums: false,
        ..AsWritten::PLAIN
    },
    ..gemini::OPENAPI_RULES
};

pub(crate) static PORTABLE: Api = {
    let mut portable = Api {
        name: "portable",
        tool_names: TOOL_NAMES,
        rules: RULES,
        ..COMPATIBLE
    };
    let mut rest = OTHERS.as_slice();
    while let [api, others @ ..] = rest {
        portable.tool_names = portable.tool_names.and(api.tool_names);
        portable.rules = portable.rules.and(&api.rules);
        portable.hides_root_description |= api.hides_root_description;
        if api.max_tools < portable.max_tools {
            portable.max_tools = api.max_tools;
        }
        rest = others;
    }
    portable
};

/// What all take is restated as well, since clients drop it on the way.
fn keyword(keyword: &str, value: &Value) -> Support {
    let is_refused = |api: &&Api| (api.rules.keyword)(keyword, value) == Support::Refused;
    match keyword {
        // The first is OpenAPI's own word.
        _ if keyword == "example" || OTHERS.iter().any(is_refused) => Support::Refused,
        _ if is_annotation(keyword) => Support::Kept,
        _ => Support::Ignored,
    }
}

/// llama.cpp passes over the bounds of a fraction, which does no harm.
fn holds(node: &Node, keyword: &str) -> bool {
    Types::declared(node).overlaps(Types::FRACTION)
        || OTHERS.iter().all(|api| (api.rules.holds)(node, keyword))
}
