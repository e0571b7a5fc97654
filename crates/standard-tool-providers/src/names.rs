//! Names that a provider accepts, for tools and for property keys.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Letters, digits and `_` are allowed everywhere.
#[derive(Clone, Copy)]
pub(crate) struct NameRule {
    pub(crate) punctuation: &'static str,
    /// Whether the first character must be a letter or `_`.
    pub(crate) starts_with_letter: bool,
    pub(crate) longest: usize,
}

impl NameRule {
    pub(crate) const fn new(punctuation: &'static str, longest: usize) -> Self {
        Self {
            punctuation,
            starts_with_letter: false,
            longest,
        }
    }

    pub(crate) const fn starting_with_letter(self) -> Self {
        Self {
            starts_with_letter: true,
            ..self
        }
    }

    fn allows_char(self, c: char) -> bool {
        c.is_ascii_alphanumeric() || c == '_' || self.punctuation.contains(c)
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
        let words: Vec<&str> = name
            .split(|c| !self.allows_char(c))
            .filter(|word| !word.is_empty())
            .collect();
        match words.join("_") {
            stem if stem.is_empty() => "_".to_owned(),
            stem if self.allows_start(&stem) => stem,
            stem => format!("_{stem}"),
        }
    }

    /// New names for tools. Each ends in a hash of the old one, so it is the same in any set that holds the tool.
    pub(crate) fn rename_tools<'a>(
        self,
        names: impl Iterator<Item = &'a str>,
    ) -> HashMap<String, String> {
        self.rename(names, false)
    }

    /// New names for one tool's keys. A hash is added only where the readable part would not do alone.
    pub(crate) fn rename_keys<'a>(
        self,
        names: impl Iterator<Item = &'a str>,
    ) -> HashMap<String, String> {
        self.rename(names, true)
    }

    fn rename<'a>(
        self,
        names: impl Iterator<Item = &'a str>,
        prefers_stem: bool,
    ) -> HashMap<String, String> {
        let (allowed, forbidden): (BTreeSet<&str>, BTreeSet<&str>) =
            names.partition(|name| self.allows(name));
        let mut by_stem = BTreeMap::<String, Vec<&str>>::new();
        forbidden
            .into_iter()
            .for_each(|name| by_stem.entry(self.stem(name)).or_default().push(name));
        let (mut taken, mut renamed) = (HashSet::new(), HashMap::new());
        for (stem, names) in &by_stem {
            let alone = (prefers_stem && names.len() == 1 && stem != "_" && self.allows(stem))
                .then_some(stem);
            for name in names {
                let hashed = (0..).map(|salt| {
                    format!(
                        "{stem:.0$}_{1:06x}",
                        self.longest - 7,
                        hash(name, salt) >> 8
                    )
                });
                let mut candidates = alone.cloned().into_iter().chain(hashed);
                let new = candidates
                    .find(|new| !allowed.contains(new.as_str()) && taken.insert(new.clone()));
                renamed.extend(new.map(|new| ((*name).to_owned(), new)));
            }
        }
        renamed
    }
}

/// FNV-1a. These names live on in stored conversations, so the hash must never change, as the standard library's may.
fn hash(name: &str, salt: u32) -> u32 {
    name.bytes().fold(0x811c_9dc5 ^ salt, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
