//! Names after which a grammar names its rules.
//!
//! llama.cpp makes a rule's name by putting a dash for each run of characters that are not ASCII
//! letters, digits or dashes. The rules for a name's schema add `-schema` to it. Of two rules with
//! one name only one is left, so that a tool can't be called or a parameter can't be sent.

use std::collections::{BTreeSet, HashSet};

/// The names whose rules would have the name of another's, or one that is `reserved`. Of those
/// that are alike, the first in the alphabet can stay.
pub fn clashing<'a>(names: &BTreeSet<&'a str>, reserved: &[&str]) -> HashSet<&'a str> {
    let mut rules = HashSet::new();
    let mut clashing = HashSet::new();
    for name in names {
        let rule = rule_name(name);
        if reserved.contains(&rule.as_str()) || !rules.insert(rule) {
            clashing.insert(*name);
        }
    }
    for name in names {
        let rule = rule_name(name) + "-";
        let mut owners = rule
            .match_indices("-schema")
            .map(|(at, _)| rule.split_at(at));
        if owners.any(|(owner, rest)| rest.starts_with("-schema-") && rules.contains(owner)) {
            clashing.insert(*name);
        }
    }
    clashing
}

fn rule_name(name: &str) -> String {
    let mut rule = String::with_capacity(name.len());
    let mut is_in_run = false;
    for c in name.chars() {
        let is_kept = c.is_ascii_alphanumeric() || c == '-';
        if is_kept {
            rule.push(c);
        } else if !is_in_run {
            rule.push('-');
        }
        is_in_run = !is_kept;
    }
    rule
}
