/// Longer names are not compared: the caller chose them, and comparing is quadratic.
const LONGEST: usize = 200;

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let name = fold(name);
    let length = name.chars().count();
    let allowed = length.div_ceil(3).min(length.saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&name, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// `userId`, `user_id` and `User-ID` are one name to a reader, and to some servers.
///
/// Upper case comes first, so that the long `ſ` is an `s`, as it is to Go's `encoding/json`.
pub fn fold(name: &str) -> String {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-' | ' ' | '.'));
    letters
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether one character added, removed, replaced or swapped with the next makes one name the other.
/// Unlike a distance, it takes linear time.
pub(crate) fn is_one_edit_apart(a: &str, b: &str) -> bool {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b)
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    }
    let start = shared(a.chars(), b.chars());
    let (a, b) = (&a[start..], &b[start..]);
    let end = shared(a.chars().rev(), b.chars().rev());
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    match [a, b].map(|rest| rest.chars().take(3).count()) {
        [0 | 1, 0 | 1] => true,
        [2, 2] => a.chars().eq(b.chars().rev()),
        _ => false,
    }
}
