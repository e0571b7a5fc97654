//! Clean names, for tools, property keys and definitions.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::rule_names;

/// An underscore and six hexadecimal digits.
const HASH_LENGTH: usize = 7;

/// Which names are allowed. Letters, digits and `_` always are.
#[derive(Clone, Copy, Debug)]
pub struct NameRule {
    /// A bit for each ASCII character.
    punctuation: u128,
    /// Whether the first character must be a letter or `_`.
    starts_with_letter: bool,
    longest: usize,
    /// Where a grammar's rules are named after these names, those that it has taken itself.
    reserved_rules: Option<&'static [&'static str]>,
}

impl NameRule {
    /// Names of up to `longest` characters, which may also have this punctuation.
    pub const fn new(characters: &str, longest: usize) -> Self {
        let mut punctuation = 0;
        let mut rest = characters.as_bytes();
        while let [first, others @ ..] = rest {
            punctuation |= 1 << *first;
            rest = others;
        }
        Self {
            punctuation,
            starts_with_letter: false,
            longest,
            reserved_rules: None,
        }
    }

    /// The same, where the first character must be a letter or `_`.
    #[must_use]
    pub const fn starting_with_letter(self) -> Self {
        Self {
            starts_with_letter: true,
            ..self
        }
    }

    /// The same, where no two names may give [a grammar's rules](rule_names) one name.
    #[must_use]
    pub const fn naming_rules(self, reserved: &'static [&'static str]) -> Self {
        Self {
            reserved_rules: Some(reserved),
            ..self
        }
    }

    /// The names that both allow.
    #[must_use]
    pub const fn and(self, other: Self) -> Self {
        Self {
            punctuation: self.punctuation & other.punctuation,
            starts_with_letter: self.starts_with_letter || other.starts_with_letter,
            longest: if self.longest < other.longest {
                self.longest
            } else {
                other.longest
            },
            reserved_rules: if self.reserved_rules.is_some() {
                self.reserved_rules
            } else {
                other.reserved_rules
            },
        }
    }

    fn allows_char(self, c: char) -> bool {
        c.is_ascii_alphanumeric()
            || c == '_'
            || (c.is_ascii() && self.punctuation >> c as u32 & 1 == 1)
    }

    fn allows_start(self, name: &str) -> bool {
        !self.starts_with_letter || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    fn allows(self, name: &str) -> bool {
        (1..=self.longest).contains(&name.len())
            && self.allows_start(name)
            && name.chars().all(|c| self.allows_char(c))
    }

    /// The readable part of a name. It may be too long.
    fn stem(self, name: &str) -> String {
        let words = name.split(|c| !self.allows_char(c));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        match words.join("_") {
            stem if stem.is_empty() => "_".to_owned(),
            stem if self.allows_start(&stem) => stem,
            stem => format!("_{stem}"),
        }
    }

    /// New names for the tools that need one. Each ends in a hash of the old one, so it is the
    /// same in any set that holds the tool.
    pub fn rename_tools<'a>(self, names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
        let Some(reserved) = self.reserved_rules else {
            return self.rename(names, false, |name| self.allows(name));
        };
        let names: Vec<&str> = names.collect();
        let allowed = names.iter().copied().filter(|name| self.allows(name));
        let clashing = rule_names::clashing(&allowed.collect(), reserved);
        self.rename_unless(names.into_iter(), |name| {
            self.allows(name) && !clashing.contains(name)
        })
    }

    /// New names, each with a hash, for those that can't stay.
    pub fn rename_unless<'a>(
        self,
        names: impl Iterator<Item = &'a str>,
        can_stay: impl Fn(&str) -> bool,
    ) -> HashMap<String, String> {
        self.rename(names, false, can_stay)
    }

    /// New names for one tool's keys. A hash is added only where the readable part won't do alone.
    pub fn rename_keys<'a>(self, names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
        self.rename(names, true, |name| self.allows(name))
    }

    fn rename<'a>(
        self,
        names: impl Iterator<Item = &'a str>,
        prefers_stem: bool,
        can_stay: impl Fn(&str) -> bool,
    ) -> HashMap<String, String> {
        let mut allowed = HashSet::new();
        // Sorted, so that the result doesn't depend on the order of the names.
        let mut by_stem = BTreeMap::<String, BTreeSet<&str>>::new();
        for name in names {
            if can_stay(name) {
                allowed.insert(name);
            } else {
                by_stem.entry(self.stem(name)).or_default().insert(name);
            }
        }
        let mut taken = HashSet::new();
        let mut renamed = HashMap::new();
        for (stem, names) in &by_stem {
            let stem_will_do = prefers_stem && names.len() == 1 && stem != "_" && self.allows(stem);
            for name in names {
                let mut salt = 0;
                let mut new = stem.clone();
                if !stem_will_do {
                    new = self.hashed(stem, name, salt);
                    salt += 1;
                }
                while allowed.contains(new.as_str()) || taken.contains(&new) {
                    new = self.hashed(stem, name, salt);
                    salt += 1;
                }
                taken.insert(new.clone());
                renamed.insert((*name).to_owned(), new);
            }
        }
        renamed
    }

    fn hashed(self, stem: &str, name: &str, salt: u32) -> String {
        let room = self.longest - HASH_LENGTH;
        format!("{stem:.room$}_{:06x}", hash(name, salt) >> 8)
    }
}

/// FNV-1a. These names live on in stored conversations, so the hash must never change, as the
/// standard library's may.
pub fn hash(name: &str, salt: u32) -> u32 {
    let mut hash = 0x811c_9dc5 ^ salt;
    for byte in name.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash
}

/// The names that need no escaping in a reference.
const DEFINITIONS: NameRule = NameRule::new("-.", usize::MAX);

pub(crate) fn is_definition_name(name: &str) -> bool {
    DEFINITIONS.allows(name)
}

pub(crate) fn definition_name(wanted: &str) -> String {
    wanted.replace(|c| !DEFINITIONS.allows_char(c), "_")
}
