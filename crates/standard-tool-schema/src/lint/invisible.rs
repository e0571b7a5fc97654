//! Characters that a model reads and a person doesn't see. They can carry instructions.

use std::collections::BTreeSet;

use super::{
    fault::{Fault, rules},
    written::Written,
};
use crate::{node, words::phrases::list};

/// A fault for each title and description of a schema that has any.
pub fn in_schema(written: &Written<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, node) in written.nodes() {
        for keyword in ["title", "description"] {
            if let Some(text) = node::get(node, keyword).and_then(|text| text.as_str())
                && let Some(fault) = in_text(text, &written.pointer_to(index, keyword))
            {
                let path = written.path(index);
                faults.push(Fault { path, ..fault });
            }
        }
    }
    faults
}

/// The fault of the text at a pointer, if it has any.
pub fn in_text(text: &str, pointer: &str) -> Option<Fault> {
    let mut found = BTreeSet::new();
    let mut before = ' ';
    for c in text.chars() {
        // One of these after a visible character is part of an emoji, or of how a script is written.
        let is_spelling = shapes_its_neighbour(c) && !before.is_ascii() && !is_invisible(before);
        let is_in_emoji = c == '\u{200d}' && before == '\u{fe0f}';
        let is_keycap = c == '\u{fe0f}' && matches!(before, '0'..='9' | '#' | '*');
        if is_invisible(c) && !is_spelling && !is_in_emoji && !is_keycap {
            found.insert(u32::from(c));
        }
        before = c;
    }
    if found.is_empty() {
        return None;
    }
    let codes = list(found.into_iter(), ", ", |code| format!("U+{code:04X}"));
    Some(Fault {
        rule: rules::INVISIBLE_CHARACTERS,
        path: String::new(),
        message: format!("a model reads characters here that a person can't see: {codes}"),
        fix: format!("delete {codes} from `{pointer}`"),
    })
}

/// Controls other than white space, and Unicode's default ignorable code points.
fn is_invisible(c: char) -> bool {
    let is_ignorable = matches!(
        u32::from(c),
        0xad | 0x34f
            | 0x61c
            | 0x115f..=0x1160
            | 0x17b4..=0x17b5
            | 0x180b..=0x180f
            | 0x200b..=0x200f
            | 0x202a..=0x202e
            | 0x2060..=0x206f
            | 0x3164
            | 0xfe00..=0xfe0f
            | 0xfeff
            | 0xffa0
            | 0xfff0..=0xfff8
            | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff
    );
    is_ignorable || (c.is_control() && !matches!(c, '\n' | '\r' | '\t'))
}

/// Joiners, marks of direction, and selectors of a glyph.
fn shapes_its_neighbour(c: char) -> bool {
    matches!(
        u32::from(c),
        0x61c | 0x180b..=0x180f | 0x200c..=0x200f | 0xfe00..=0xfe0f | 0xe0100..=0xe01ef
    )
}
