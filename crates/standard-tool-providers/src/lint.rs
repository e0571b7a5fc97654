//! What a provider would refuse of tools that are sent as they were written. It is for the `lint`
//! command, and is not public API.

use std::collections::HashMap;

use standard_tool_schema::{
    Document,
    lint::{Fault, Rule, Written},
    ops::names::NameRule,
};

use crate::{
    Provider,
    apis::quota::Quota,
    rewrite::{
        refusals::{self, rules::*},
        rules::{Objects, Rules},
    },
};

const TOO_COMPLEX: Rule = Rule::error("too-complex");
const TOO_MANY_TOOLS: Rule = Rule::error("too-many-tools");

/// The rules that only a provider has.
pub const RULES: [Rule; 13] = [
    ROOT_SCHEMA,
    FORBIDDEN_KEY,
    ARRAY_ITEMS,
    UNSUPPORTED_KEYWORD,
    UNSUPPORTED_VALUE,
    UNSUPPORTED_REFERENCE,
    DROPPED_KEYWORD,
    RECURSION,
    UNTYPED,
    NOT_CLOSED,
    OPTIONAL_PROPERTY,
    TOO_COMPLEX,
    TOO_MANY_TOOLS,
];

/// The tool names that every provider takes.
const PORTABLE: NameRule = NameRule::new("-", 64).starting_with_letter();

/// The rules of the provider's mode. Without a strict mode, it has only the one.
fn mode(provider: &Provider) -> (&'static Rules, Quota) {
    match &provider.api.strict {
        Some(strict) if provider.strict => (&strict.rules, strict.quota),
        _ => (&provider.api.rules, Quota::Unlimited),
    }
}

/// Whether the provider takes JSON Schema, and not a subset in which no object can be closed.
pub fn takes_json_schema(provider: &Provider) -> bool {
    mode(provider).0.objects != Objects::Declared
}

/// Whether `lint` checks for this provider when none is named.
pub fn is_default(provider: &Provider) -> bool {
    provider.api.is_linted_by_default
}

/// The faults of one tool's input schema.
pub fn of_schema(provider: &Provider, written: &Written<'_>) -> Vec<Fault> {
    let (rules, quota) = mode(provider);
    let mut faults = refusals::find(written, rules);
    if let Err(reason) = quota.check_one(&written.document) {
        let fix = "split the tool, or send it without strict mode".to_owned();
        faults.push(written.fault(0, TOO_COMPLEX, reason, fix));
    }
    faults
}

/// The faults of a request whose tools have these input schemas.
pub fn of_request(provider: &Provider, schemas: &[Document]) -> Vec<Fault> {
    let count = schemas.len();
    let fault = |message, fix| Fault {
        rule: TOO_MANY_TOOLS,
        path: String::new(),
        message,
        fix,
    };
    let mut faults = Vec::new();
    if let Some(most) = provider.get_tool_limit().filter(|most| count > *most) {
        faults.push(fault(
            format!("a request may have {most} tools, and there are {count}"),
            format!("offer {most} tools or fewer at a time"),
        ));
    }
    if let Err(reason) = mode(provider).1.check_all(schemas) {
        let fix = "use strict mode for fewer tools at a time".to_owned();
        faults.push(fault(reason, fix));
    }
    faults
}

/// Why the provider refuses a tool's name, and a name that will do.
#[derive(Debug)]
pub struct Renaming {
    /// What is wrong.
    pub reason: &'static str,
    /// A name that no other tool has.
    pub name: String,
}

/// The names that the provider refuses.
pub fn of_names(provider: &Provider, names: &[&str]) -> HashMap<String, Renaming> {
    let portable = PORTABLE.rename_keys(names.iter().copied());
    let mut renamings = HashMap::new();
    for (old, own) in provider.api.tool_names.rename_tools(names.iter().copied()) {
        let renaming = match portable.get(&old) {
            Some(name) => Renaming {
                reason: "the name is refused: a safe one has up to 64 ASCII letters, digits, `_` \
                         and `-`, and starts with a letter or `_`",
                name: name.clone(),
            },
            None => Renaming {
                reason: "in a grammar, the name gives a rule the same name as another",
                name: own,
            },
        };
        renamings.insert(old, renaming);
    }
    renamings
}
