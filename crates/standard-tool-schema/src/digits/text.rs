//! The numbers in JSON text.

use std::{iter, ops::Range};

use serde_json::Number;

use crate::value::EXACT;

/// A float keeps any number of this many digits.
pub(super) const ALWAYS_KEPT: usize = 15;

/// Where JSON text has numbers.
pub(super) fn numbers(json: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (json.as_bytes(), 0);
    iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            match bytes.get(start)? {
                b'"' => loop {
                    at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                },
                b'-' | b'0'..=b'9' => {
                    while let Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-') = bytes.get(at) {
                        at += 1;
                    }
                    return Some(start..at);
                }
                _ => {}
            }
        }
    })
}

/// Whether JSON text has a number such as `5.0` or `5e3`.
pub fn has_whole_float(json: &str) -> bool {
    let is_whole = |number: &str| number.parse().is_ok_and(|float: f64| float.fract() == 0.0);
    numbers(json)
        .map(|at| &json[at])
        .any(|number| is_float(number) && is_whole(number))
}

/// Whether JSON text has a number that a float would change.
pub fn has_long_number(json: &str) -> bool {
    // Such a number covers one of these blocks, which are far quicker to look at.
    let is_digits = |block: &[u8]| {
        block
            .iter()
            .all(|byte| byte.is_ascii_digit() || *byte == b'.')
    };
    json.as_bytes().chunks_exact(8).any(is_digits)
        && numbers(json).any(|at| at.len() > ALWAYS_KEPT && changes_value(&json[at]))
}

pub(crate) fn is_float(number: &str) -> bool {
    number
        .bytes()
        .any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// Whether a tree would write the number otherwise. A float of 2^53 or more always gets a stand-in,
/// so that a bare one is known to come from someone else's parser.
pub(super) fn needs_stand_in(number: &str) -> bool {
    let is_usual = match number.as_bytes() {
        bytes if bytes.len() > ALWAYS_KEPT || bytes.iter().any(u8::is_ascii_alphabetic) => false,
        b"-0" => false,
        _ if !number.contains('.') => true,
        [.., b'.', b'0'] => true,
        _ => !number.ends_with('0') && !number.contains("0.0000"),
    };
    let is_changed = |held: Number| {
        held.to_string() != number
            || (held.is_f64() && held.as_f64().is_some_and(|it| it.abs() >= EXACT))
    };
    !is_usual && number.parse().is_ok_and(is_changed)
}

/// Whether a tree would hold another number than this one, or an integer as a float.
pub(super) fn is_rounded(number: &str) -> bool {
    (!is_float(number) && number.len() > ALWAYS_KEPT) || changes_value(number)
}

/// Whether a tree would hold another number than this one.
pub(crate) fn changes_value(number: &str) -> bool {
    let held = number.parse::<Number>();
    held.is_ok_and(|held| significant(&held.to_string()) != significant(number))
}

/// The digits of a number, without its sign, point, exponent, and the zeros at either end.
pub(crate) fn significant(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    let digits = mantissa.replace(['-', '.'], "");
    digits.trim_matches('0').to_owned()
}
