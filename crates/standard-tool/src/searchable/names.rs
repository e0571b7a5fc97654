//! What a searchable set's own tools are called.

pub(super) const SEARCH: &str = "search_tools";
pub(super) const CALL: &str = "call_tool";
pub(super) const READ: &str = "call_read_only_tool";

/// The names as they are, or with the first of `_2`, `_3` and so on that leaves them all free.
pub(super) fn free<const N: usize>(
    wanted: [&str; N],
    is_taken: &dyn Fn(&str) -> bool,
) -> [String; N] {
    let mut names = wanted.map(str::to_owned);
    let mut number = 1;
    while names.iter().any(|name| is_taken(name)) {
        number += 1;
        names = wanted.map(|name| format!("{name}_{number}"));
    }
    names
}

/// The name of another of those tools. They get the same prefix and number, so it follows from one's
/// `name`, which began as `own`.
pub(super) fn sibling(name: &str, own: &str, other: &str) -> String {
    match name.rsplit_once(own) {
        Some((prefix, number)) => format!("{prefix}{other}{number}"),
        None => other.to_owned(),
    }
}
