//! A change in words.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    bare::is_own,
    cases::{Case, Cases},
    unions::Tags,
};
use crate::{
    keywords,
    node::{self, Node},
    ops::equality::ValueSet,
    types::Types,
    words::{
        self,
        phrases::{self, cut_at},
    },
};

/// The annotations that change what a model does. A title is often only a definition's name.
const NOTES: [&str; 4] = ["description", "default", "examples", "deprecated"];
const LONGEST_QUOTE: usize = 200;
/// Characters that are quoted before the first that differs.
const LEAD: usize = 30;

/// `the description was "Adds.", and is now "Sums."`. Long texts are quoted from where they part.
pub fn reworded(what: &str, old: Option<&str>, new: Option<&str>) -> String {
    let (before, after) = (old.unwrap_or_default(), new.unwrap_or_default());
    let shared = before.chars().zip(after.chars());
    let shared = shared.take_while(|(old, new)| old == new).count();
    let skipped = if shared > 2 * LEAD { shared - LEAD } else { 0 };
    let quote = |text: &str| {
        let rest: String = text.chars().skip(skipped).collect();
        let opening = if skipped > 0 { "…" } else { "" };
        format!("{opening}{}", cut_at(&rest, LONGEST_QUOTE))
    };
    match (old, new) {
        (None, _) => format!("{what} is new: {}", quote(after)),
        (_, None) => format!("{what} is gone: {}", quote(before)),
        _ => format!("{what} was {}, and is now {}", quote(before), quote(after)),
    }
}

/// The changed annotations among the nodes of one place, whichever of the nodes has them.
pub(super) fn notes(old: &[&Node], new: &[&Node]) -> Vec<String> {
    let mut messages = Vec::new();
    for keyword in NOTES {
        let (old, new) = (noted(old, keyword), noted(new, keyword));
        let (gone, come) = (missing_from(&new, &old), missing_from(&old, &new));
        let text = |values: &[&Value]| {
            let texts: BTreeSet<String> = values.iter().map(ToString::to_string).collect();
            (!texts.is_empty()).then(|| Vec::from_iter(texts).join(", "))
        };
        if !gone.is_empty() || !come.is_empty() {
            let (gone, come) = (text(&gone), text(&come));
            let what = format!("`{keyword}`");
            messages.push(reworded(&what, gone.as_deref(), come.as_deref()));
        }
    }
    messages
}

fn noted<'a>(nodes: &[&'a Node], keyword: &str) -> Vec<&'a Value> {
    let values = nodes.iter().filter_map(|node| node::get(node, keyword));
    let says_nothing = |value: &Value| match keyword {
        "description" => value == "",
        "deprecated" => *value == false,
        _ => false,
    };
    values.filter(|value| !says_nothing(value)).collect()
}

fn missing_from<'a>(these: &[&Value], values: &[&'a Value]) -> Vec<&'a Value> {
    let these: ValueSet<'_> = these.iter().copied().collect();
    let values = values.iter().copied();
    values.filter(|value| !these.contains(value)).collect()
}

/// `was a string, and is now a string (at most 5 characters) or null`.
pub(super) fn values(old: &Cases<'_>, new: &Cases<'_>) -> String {
    if let (Some(old), Some(new)) = (literals(old), literals(new)) {
        let listed = |values: Vec<&Value>| {
            (!values.is_empty()).then(|| phrases::list(values.into_iter(), ", ", phrases::given))
        };
        match [missing_from(&new, &old), missing_from(&old, &new)].map(listed) {
            [Some(gone), Some(come)] => {
                return format!("can no longer be {gone}, but can be {come}");
            }
            [Some(gone), None] => return format!("can no longer be {gone}"),
            [None, Some(come)] => return format!("can now also be {come}"),
            [None, None] => {}
        }
    }
    became(&allowed(old), &allowed(new))
}

/// `was an array, and is now an array (at most 3 items)`.
pub(super) fn container(old: &Case<'_>, new: &Case<'_>, types: Types) -> String {
    became(&described(old, types, types), &described(new, types, types))
}

/// ``the alternative with `kind` "cat"``.
pub(super) fn alternative(case: &Case<'_>, tags: &Tags<'_>, types: Types) -> String {
    let names = case.names();
    match tags.first_key_value() {
        Some((name, tag)) => format!("the alternative with `{name}` {}", phrases::given(tag)),
        None if types == Types::OBJECT && !names.is_empty() => {
            format!("the alternative with {}", phrases::names(names.into_iter()))
        }
        None => format!("an alternative that is {}", described(case, types, types)),
    }
}

fn became(old: &str, new: &str) -> String {
    if old == new {
        return format!("is still {new}, but on other conditions");
    }
    format!("was {old}, and is now {new}")
}

fn literals<'a>(cases: &Cases<'a>) -> Option<Vec<&'a Value>> {
    let lists: Option<Vec<_>> = cases.list.iter().map(Case::literals).collect();
    lists
        .filter(|lists| !lists.is_empty())
        .map(|all| all.concat())
}

fn allowed(cases: &Cases<'_>) -> String {
    if cases.allow_nothing() {
        return "forbidden".to_owned();
    }
    let scalars = Types::ANY.without(Types::CONTAINER);
    let mut seen = BTreeSet::new();
    let mut each = Vec::new();
    for case in &cases.list {
        let phrase = described(case, Types::ANY, case.types & scalars);
        if seen.insert(phrase.clone()) {
            each.push(phrase);
        }
    }
    phrases::list(each.into_iter(), " or ", |phrase| phrase)
}

/// A case's values of some types, with its limits on those that are `limited`.
fn described(case: &Case<'_>, types: Types, limited: Types) -> String {
    let values = match (case.literals(), case.types & types) {
        (Some(literals), _) => phrases::choices(&literals),
        (None, Types::ANY) => "anything".to_owned(),
        (None, types) => phrases::types(types),
    };
    let mut limits = Vec::new();
    for (keyword, value) in case.constraints() {
        if keyword == "format" && limited != Types::NONE {
            limits.push(format!("format {}", value.as_str().unwrap_or_default()));
        } else if is_own(keyword, limited) && keywords::lookup(keyword).holds.has_schemas() {
            limits.push(format!("with `{keyword}`"));
        } else if is_own(keyword, limited) {
            limits.extend(words::limit(keyword, value));
        }
    }
    if limits.is_empty() {
        return values;
    }
    let limits = phrases::list(limits.iter(), ", ", |limit| cut_at(limit, LONGEST_QUOTE));
    format!("{values} ({limits})")
}
