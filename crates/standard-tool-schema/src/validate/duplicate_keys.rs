//! Finds duplicate keys. The validator reads the last value, and another parser may read the first.

use std::collections::VecDeque;

use jsonschema::json::{Array, JsonText, JsonTextNode, Node, Object};

/// Whether the text is valid JSON, and is sure to have no duplicate key.
pub fn is_unambiguous(text: &str) -> bool {
    JsonText::parse(text.as_bytes()).is_ok_and(|tokens| has_distinct_keys(text, tokens.root()))
}

/// The tokens show a duplicate only once, so they then have fewer keys than the text.
///
/// The walk is breadth-first, so that it has met every key before it looks into the innermost objects.
pub(super) fn has_distinct_keys(text: &str, root: JsonTextNode<'_>) -> bool {
    let keys_of = |value: &JsonTextNode<'_>| value.as_object().map(|object| object.len());
    let mut unmet = most_keys(text.as_bytes()).saturating_sub(keys_of(&root).unwrap_or(0));
    let (mut next, mut containers) = (Some(root), VecDeque::new());
    while let Some(container) = next.filter(|_| unmet > 0) {
        let (object, array) = (container.as_object(), container.as_array());
        let fields = object.iter().flat_map(Object::members).map(|(_, it)| it);
        for value in fields.chain(array.iter().flat_map(Array::elements)) {
            if let Some(keys) = keys_of(&value).or(value.as_array().map(|_| 0)) {
                unmet = unmet.saturating_sub(keys);
                containers.push_back(value);
            }
        }
        next = containers.pop_front();
    }
    unmet == 0
}

/// An upper bound: the colons that follow an unescaped quote. It is exact unless a string starts with a colon.
fn most_keys(json: &[u8]) -> usize {
    let colons = memchr::memchr_iter(b':', json);
    colons
        .filter(|colon| ends_with_quote(json[..*colon].trim_ascii_end()))
        .count()
}

/// An escaped quote doesn't count.
fn ends_with_quote(json: &[u8]) -> bool {
    let [before @ .., b'"'] = json else {
        return false;
    };
    let backslashes = before.iter().rev().take_while(|byte| **byte == b'\\');
    backslashes.count() % 2 == 0
}

#[cfg(test)]
mod tests {
    use super::is_unambiguous;

    #[test]
    fn a_duplicate_is_found_at_any_depth_and_in_any_spelling() {
        for text in [
            r#"{"a": 1, "a": 1}"#,
            r#"[{"b": {"a": "\\", "\u0061": {"c": "\""}}}]"#,
            r#"{"": null, "x": "\u0022", "": null}"#,
            r#"{"a": [[{"b\\" : 1, "b\\"
: 2}]], "c": {}}"#,
            r#"{"a": 1"#,
        ] {
            assert!(!is_unambiguous(text), "{text}");
        }
        for text in [
            r#"{"a": {"a": ["a", "a"]}, "A": 1}"#,
            r#"{"\\": "\\\"", "\"": "{\"a\": 1, \"a\": 2}"}"#,
            r#"[[], [{"at": "12:30 : x"}], {}]"#,
            "5",
        ] {
            assert!(is_unambiguous(text), "{text}");
        }
    }
}
