//! From text to the terms that are indexed and looked up.
//!
//! ```text
//! text    Lists the GitHub cafés 天気予報
//! words   lists the git hub github cafes 天 天気 気 気予 予 予報 報
//! terms   list git hub github cafe 天 天気 気 気予 予 予報 報
//! ```

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_script::{Script, UnicodeScript};

/// In characters. Anything longer is an id or a blob, and its start tells it apart.
const LONGEST_WORD: usize = 64;

/// English articles, pronouns, auxiliaries, conjunctions and prepositions. `up`, `down`, `off`,
/// `out` and `all` are not here, since they tell one tool from another.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "about", "again", "against", "am", "an", "and", "any", "are", "aren", "as", "at", "be",
    "because", "been", "being", "both", "but", "by", "can", "could", "couldn", "did", "didn", "do",
    "does", "doesn", "doing", "don", "during", "each", "few", "for", "from", "further", "had",
    "has", "hasn", "have", "haven", "having", "he", "her", "here", "hers", "herself", "him",
    "himself", "his", "how", "if", "in", "into", "is", "isn", "it", "its", "itself", "just", "ll",
    "me", "might", "more", "most", "must", "my", "myself", "no", "nor", "not", "of", "on", "once",
    "only", "or", "other", "our", "ours", "ourselves", "own", "re", "same", "shall", "she",
    "should", "shouldn", "so", "some", "such", "than", "that", "the", "their", "theirs", "them",
    "themselves", "then", "there", "these", "they", "this", "those", "through", "to", "too",
    "until", "ve", "very", "was", "wasn", "we", "were", "weren", "what", "when", "where", "which",
    "while", "who", "whom", "why", "will", "with", "would", "wouldn", "you", "your", "yours",
    "yourself", "yourselves",
];

/// The verbs that APIs use for the same few operations.
const VERBS: [&[&str]; 7] = [
    &["add", "create", "insert", "make", "new", "open"],
    &["fetch", "get", "read", "retrieve", "show", "view"],
    &["change", "edit", "modify", "update"],
    &["delete", "drop", "erase", "remove"],
    &["find", "lookup", "query", "search"],
    &["execute", "launch", "run", "start"],
    &["abort", "cancel", "kill", "stop", "terminate"],
];

/// The other terms for the same operation, if this is one of the [`VERBS`].
pub(super) fn synonyms(text: &str) -> impl Iterator<Item = &str> {
    static GROUPS: LazyLock<[Vec<String>; VERBS.len()]> =
        LazyLock::new(|| VERBS.map(|verbs| verbs.iter().filter_map(|verb| term(verb)).collect()));
    let group = GROUPS
        .iter()
        .find(|group| group.iter().any(|verb| verb == text));
    let verbs = group.into_iter().flatten().map(String::as_str);
    verbs.filter(move |verb| *verb != text)
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.binary_search(&word).is_ok()
}

/// The term for one of the [`words`], unless it says nothing.
pub(super) fn term(word: &str) -> Option<String> {
    if is_stop_word(word) {
        return None;
    }
    // The stemmer takes their double letter for that of `hopping`, and gives `ad`.
    if matches!(word, "added" | "adding") {
        return Some("add".to_owned());
    }
    Some(Stemmer::create(Algorithm::English).stem(word).into_owned())
}

/// A name without its case and separators, so that `get issue` is the name `getIssue`.
pub(super) fn folded_name(name: &str) -> String {
    let mut letters = normalized(name);
    letters.retain(|&c| kind(c) != Kind::Gap);
    lower_case(&letters)
}

/// The words of a text, in lower case.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in normalized(text).chunk_by(|&a, &b| continues(a, b)) {
        match kind(run[0]) {
            Kind::Gap => {}
            Kind::Spaced => add_humps(run, &mut words),
            Kind::Unspaced => add_pairs(run, &mut words),
        }
    }
    words
}

/// NFKC, without the accents that people leave out when they type.
fn normalized(text: &str) -> Vec<char> {
    if text.is_ascii() {
        return text.chars().collect();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    text.nfkd().filter(|c| !is_accent(c)).nfc().collect()
}

#[derive(PartialEq)]
enum Kind {
    Gap,
    Spaced,
    /// Of a script that puts no space between words, or between a word and its particles.
    Unspaced,
}

fn kind(c: char) -> Kind {
    use Script::{Han, Hangul, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};

    // Both kana share this mark of a long vowel, so it has no script.
    const LONG_VOWEL: char = 'ー';

    if c.is_ascii_alphanumeric() {
        return Kind::Spaced;
    }
    if c.is_ascii() || !(c.is_alphanumeric() || is_combining_mark(c)) {
        return Kind::Gap;
    }
    match c.script() {
        Han | Hiragana | Katakana | Hangul | Thai | Lao | Khmer | Myanmar => Kind::Unspaced,
        _ if c == LONG_VOWEL => Kind::Unspaced,
        _ => Kind::Spaced,
    }
}

fn continues(before: char, next: char) -> bool {
    kind(before) == kind(next)
}

/// `parseHTMLPage` gives `parse`, `html` and `page`. It also stays whole, since `GitHub` and
/// `github` are one word.
fn add_humps(run: &[char], words: &mut Vec<String>) {
    let mut add = |word: &[char]| {
        if word.len() > 1 {
            words.push(lower_case(&word[..word.len().min(LONGEST_WORD)]));
        }
    };
    let mut start = 0;
    for at in 1..run.len() {
        if starts_hump(run[at - 1], &run[at..]) {
            add(&run[start..at]);
            start = at;
        }
    }
    add(&run[start..]);
    if start > 0 {
        add(run);
    }
}

fn starts_hump(before: char, rest: &[char]) -> bool {
    match rest {
        [first, ..] if !first.is_uppercase() => false,
        _ if !before.is_uppercase() => true,
        // One small letter after capitals is a plural, as in `URLs`.
        [_, second, third, ..] => second.is_lowercase() && third.is_lowercase(),
        _ => false,
    }
}

/// Without a dictionary, each two neighbours are taken for a word. One ideograph is a word too.
fn add_pairs(run: &[char], words: &mut Vec<String>) {
    for (at, c) in run.iter().enumerate() {
        if run.len() == 1 || c.script() == Script::Han {
            words.push(c.to_string());
        }
        if let Some(pair) = run.get(at..at + 2) {
            words.push(pair.iter().collect());
        }
    }
}

/// Upper case comes first, so that `ß` is `ss`.
fn lower_case(letters: &[char]) -> String {
    let text: String = letters.iter().collect();
    text.to_uppercase().to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stop_words_are_sorted() {
        assert!(super::STOP_WORDS.is_sorted());
    }
}
