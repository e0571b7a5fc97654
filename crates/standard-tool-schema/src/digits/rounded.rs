//! A tree with stand-ins, as code that reads plain numbers sees it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    MARK, each_leaf, is_in, of,
    text::{ALWAYS_KEPT, significant},
};

/// A tree with a float in place of each stand-in, and the way back.
///
/// Different numbers get different floats, though neighbouring ids would round to one. So a float
/// still tells which number it was after an edit has moved it, and `uniqueItems` gets its verdict right.
#[derive(Clone, Debug, Default)]
pub struct Rounded {
    value: Value,
    /// The tree with its stand-ins, if it has any, and the digits for the bits of each float.
    exact: Option<Box<(Value, HashMap<u64, String>)>>,
}

impl Rounded {
    /// Rounds the stand-ins of a tree.
    pub fn new(mut value: Value) -> Self {
        if !is_in(&value) {
            return Self { value, exact: None };
        }
        let exact = value.clone();
        let (floats, digits) = choose_floats(&mut value);
        each_leaf(&mut value, &mut |leaf| {
            if let Some(float) = of(leaf).and_then(|digits| floats.get(digits)) {
                *leaf = (*float).into();
            }
        });
        let exact = Some(Box::new((exact, digits)));
        Self { value, exact }
    }

    /// The tree without stand-ins.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The tree that it was made from.
    pub fn exact(&self) -> &Value {
        self.exact.as_ref().map_or(&self.value, |exact| &exact.0)
    }

    /// The tree that it was made from.
    pub fn into_exact(self) -> Value {
        self.exact.map_or(self.value, |exact| exact.0)
    }

    /// An edited copy of the [value](Self::value), with a stand-in for each number that is still there.
    pub fn restore(&self, mut edited: Value) -> Value {
        if let Some((_, digits)) = self.exact.as_deref() {
            each_leaf(&mut edited, &mut |leaf| {
                let float = leaf.as_f64().filter(|_| leaf.is_f64());
                if let Some(digits) = float.and_then(|float| digits.get(&float.to_bits())) {
                    *leaf = format!("{}{digits}", *MARK).into();
                }
            });
        }
        edited
    }
}

/// The float for each stand-in's digits, and the reverse.
fn choose_floats(value: &mut Value) -> (HashMap<String, f64>, HashMap<u64, String>) {
    let (mut written, mut taken) = (HashSet::new(), HashSet::new());
    each_leaf(value, &mut |leaf| match of(leaf) {
        Some(digits) => _ = written.insert(digits.to_owned()),
        None => taken.extend(leaf.as_f64().filter(|_| leaf.is_f64()).map(f64::to_bits)),
    });
    let mut wishes: Vec<_> = written.into_iter().map(nearest).collect();
    // A number that a float holds gets that float, so those choose first.
    wishes.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));

    let (mut floats, mut digits) = (HashMap::new(), HashMap::new());
    let mut last = f64::MIN;
    for (is_rounded, mut float, text) in wishes {
        if is_rounded {
            float = float.max(last);
            while taken.contains(&float.to_bits()) && float < f64::MAX {
                float = float.next_up();
            }
            last = float;
        }
        if taken.insert(float.to_bits()) {
            digits.insert(float.to_bits(), text.clone());
        }
        floats.insert(text, float);
    }
    (floats, digits)
}

/// Whether no float holds the number, and the float to give it.
///
/// `1000.00000000000000001` gets the one above 1000, so that it is over that bound and is no integer.
fn nearest(digits: String) -> (bool, f64, String) {
    let float = digits
        .parse::<f64>()
        .unwrap_or_default()
        .clamp(f64::MIN, f64::MAX);
    let (written, held) = (significant(&digits), significant(&format!("{float:e}")));
    let is_rounded = written != held;
    if !is_rounded || held.len() > ALWAYS_KEPT {
        return (is_rounded, float, digits);
    }
    let is_smaller = float != 0.0 && written.as_bytes().get(ALWAYS_KEPT) >= Some(&b'5');
    let is_below = is_smaller != float.is_sign_negative();
    let float = if is_below {
        float.next_down()
    } else {
        float.next_up()
    };
    (true, float, digits)
}

#[cfg(test)]
mod tests {
    use super::{super::*, *};

    #[test]
    fn neighbours_stay_apart_and_come_back_after_a_move() -> serde_json::Result<()> {
        let rounded = Rounded::new(read(
            "[123456789012345678901, 123456789012345678902, 1.10, 2]",
        )?);
        let mut edited = rounded.value().clone();
        assert_ne!(edited[0], edited[1]);
        assert_eq!(edited[2], 1.1);
        edited.as_array_mut().map(|items| items.remove(0));
        assert_eq!(
            write(&rounded.restore(edited)),
            "[123456789012345678902,1.10,2]"
        );
        Ok(())
    }

    #[test]
    fn a_number_stays_on_its_side_of_a_round_one() -> serde_json::Result<()> {
        for (text, side) in [
            ("1000.00000000000000001", 1.0),
            ("999.999999999999999999", -1.0),
        ] {
            for (sign, factor) in [("", 1.0), ("-", -1.0)] {
                let float = Rounded::new(read(&format!("{sign}{text}"))?)
                    .value()
                    .as_f64();
                assert!(float.is_some_and(|float| (float * factor - 1000.0) * side > 0.0));
            }
        }
        Ok(())
    }

    #[test]
    fn every_spelling_comes_back() -> serde_json::Result<()> {
        let text = r#"[-0,0.0,1e2,1E+2,0.000001,0.10,-5.50,1e21,1e-400,18446744073709551616,0.30000000000000004,"1.10\"1.10"]"#;
        assert_eq!(write(&read(text)?), text);
        Ok(())
    }
}
