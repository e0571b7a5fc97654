//! Names for tools, arguments and definitions.

use std::collections::HashMap;

use standard_tool_schema::ops::names::hash;

/// The longest tool name that every provider takes.
const LONGEST: usize = 64;

/// Hands out each name once.
#[derive(Default)]
pub(crate) struct Names {
    /// The last number that was tried after each name.
    taken: HashMap<String, usize>,
}

impl Names {
    /// Takes exactly this name, if it is free.
    pub(crate) fn reserve(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.to_owned(), 1).is_none()
    }

    /// Takes this name, or else the first that is free of `name_2`, `name_3` and so on.
    pub(crate) fn unique(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        while !self.reserve(&candidate) {
            let number = self.taken.entry(name.to_owned()).or_insert(1);
            *number += 1;
            let suffix = format!("_{number}");
            candidate = format!(
                "{}{suffix}",
                &name[..name.floor_char_boundary(LONGEST - suffix.len())]
            );
        }
        candidate
    }
}

/// Letters, digits, `_` and `-`, with one `_` for each run of anything else, and at most 64 of them.
///
/// A longer name ends in a hash of the whole, so that it does not depend on which other names there are.
pub(crate) fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    if name.len() <= LONGEST {
        return name;
    }
    format!("{}_{:08x}", &name[..LONGEST - 9], hash(&name, 0))
}

/// What a tool is named after.
pub(crate) struct Identity<'a> {
    pub(crate) id: Option<&'a str>,
    pub(crate) method: &'a str,
    pub(crate) path: &'a str,
}

/// Names each tool from its operation's id, or else from its method and path.
///
/// An id that is already a valid name is never displaced, and no name depends on the order of the document's keys.
pub(crate) fn tool_names(operations: &[Identity<'_>]) -> Vec<String> {
    let mut claims: Vec<_> = operations.iter().enumerate().map(Claim::new).collect();
    claims.sort_by_key(|claim| claim.rank);
    let (mut names, mut given) = (Names::default(), vec![String::new(); operations.len()]);
    let (first, displaced): (Vec<_>, Vec<_>) = claims
        .into_iter()
        .partition(|claim| names.reserve(&claim.name));
    for claim in first {
        given[claim.index] = claim.name;
    }
    for claim in displaced {
        given[claim.index] = names.unique(&claim.name);
    }
    given
}

/// The name that an operation wants.
struct Claim<'a> {
    index: usize,
    name: String,
    /// Of those that want one name, the least gets it.
    rank: (bool, &'a str, &'a str),
}

impl<'a> Claim<'a> {
    fn new((index, operation): (usize, &Identity<'a>)) -> Self {
        let Identity { id, method, path } = *operation;
        let name = id
            .map(identifier)
            .filter(|name| name.contains(|c: char| c.is_ascii_alphanumeric()))
            .unwrap_or_else(|| identifier(&format!("{} {path}", method.to_ascii_lowercase())));
        let rank = (id != Some(&name), path, method);
        Self { index, name, rank }
    }
}
