//! Finds duplicate keys. The validator reads the last value, and another parser may read the first.

use jsonschema::json::{Array, JsonText, JsonTextNode, Node, Object};

/// Whether the text is valid JSON with no duplicate key.
pub fn is_unambiguous(text: &str) -> bool {
    JsonText::parse(text.as_bytes()).is_ok_and(|tokens| !has_duplicate_key(text, tokens.root()))
}

/// The tokens show a key only once, so the text then has more strings than they do.
pub(super) fn has_duplicate_key(text: &str, root: JsonTextNode<'_>) -> bool {
    let bytes = text.as_bytes();
    let (mut quotes, mut escape_end) = (bytecount::count(bytes, b'"'), 0);
    for backslash in memchr::memchr_iter(b'\\', bytes) {
        if backslash >= escape_end {
            escape_end = backslash + 2;
            quotes -= usize::from(bytes.get(backslash + 1) == Some(&b'"'));
        }
    }
    quotes != 2 * strings(root)
}

/// Counts keys too. The parser has limited the depth.
fn strings(value: JsonTextNode<'_>) -> usize {
    if let Some(object) = value.as_object() {
        object.members().map(|(_, field)| 1 + strings(field)).sum()
    } else if let Some(array) = value.as_array() {
        array.elements().map(strings).sum()
    } else {
        usize::from(value.is_string())
    }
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
            r#"{"a": 1"#,
        ] {
            assert!(!is_unambiguous(text), "{text}");
        }
        for text in [
            r#"{"a": {"a": ["a", "a"]}, "A": 1}"#,
            r#"{"\\": "\\\"", "\"": "{\"a\": 1, \"a\": 2}"}"#,
            "5",
        ] {
            assert!(is_unambiguous(text), "{text}");
        }
    }
}
