//! What can be found, in a few lines whatever the number of tools.
//!
//! ```text
//! There are 94 tools, named github_* (80), slack_* (12) and 2 others. Common words in their
//! names: issue, list, pull, request.
//! ```

use std::collections::BTreeMap;

use standard_tool_schema::words::phrases::cut;

use crate::{
    Tool, ToolSet,
    rank::{is_stop_word, words},
};

const SEPARATORS: [char; 5] = ['_', '-', '.', '/', ':'];
const MOST_PREFIXES: usize = 60;
const MOST_WORDS: usize = 30;
/// A word is common if the names have it this often.
const COMMON: usize = 3;

pub(super) fn summary(tools: &ToolSet) -> String {
    let names: Vec<&str> = tools.iter().map(Tool::name).collect();
    let prefixes = prefixes(&names);
    let mut text = match names.len() {
        1 => "There is 1 tool".to_owned(),
        count => format!("There are {count} tools"),
    };
    if !prefixes.is_empty() {
        let show = |(prefix, count): &(&str, usize)| format!("{}* ({count})", cut(prefix));
        let shown: Vec<String> = prefixes.iter().map(show).collect();
        text += &format!(", named {}", shown.join(", "));
        match names.len() - prefixes.iter().map(|(_, count)| count).sum::<usize>() {
            0 => {}
            1 => text += " and 1 other",
            others => text += &format!(" and {others} others"),
        }
    }
    let common = common_words(&names, &prefixes);
    if !common.is_empty() {
        text += &format!(". Common words in their names: {}", common.join(", "));
    }
    text + "."
}

/// The commonest beginnings, with the number of names that have each. They are the first words
/// after what all the names share, so that `--prefix` doesn't hide the servers.
fn prefixes<'a>(names: &[&'a str]) -> Vec<(&'a str, usize)> {
    let shared = shared_prefix(names);
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        let rest = name[shared.len()..].find(SEPARATORS);
        let end = shared.len() + rest.map_or(0, |at| at + 1);
        if end > 0 {
            groups.entry(&name[..end]).or_default().push(name);
        }
    }
    let mut counts = Vec::new();
    for (prefix, group) in groups {
        // A server's name may have several words.
        let whole = match group.len() {
            1 => prefix,
            _ => shared_prefix(&group),
        };
        counts.push((whole, group.len()));
    }
    commonest(counts, MOST_PREFIXES)
}

/// What all the names begin with, up to a separator.
fn shared_prefix<'a>(names: &[&'a str]) -> &'a str {
    let (Some(first), Some(last)) = (names.iter().min(), names.iter().max()) else {
        return "";
    };
    let pairs = first.char_indices().zip(last.chars());
    let same = pairs.take_while(|((_, a), b)| a == b);
    let separator = same.filter(|(_, c)| SEPARATORS.contains(c)).last();
    &first[..separator.map_or(0, |((at, _), _)| at + 1)]
}

fn common_words(names: &[&str], prefixes: &[(&str, usize)]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for word in names.iter().flat_map(|name| words(name)) {
        *counts.entry(word).or_default() += 1;
    }
    for word in prefixes.iter().flat_map(|(prefix, _)| words(prefix)) {
        counts.remove(&word);
    }
    counts.retain(|word, count| *count >= COMMON && !is_stop_word(word));
    let common = commonest(counts.into_iter().collect(), MOST_WORDS);
    common.into_iter().map(|(word, _)| word).collect()
}

fn commonest<T>(mut counts: Vec<(T, usize)>, most: usize) -> Vec<(T, usize)> {
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.truncate(most);
    counts
}
