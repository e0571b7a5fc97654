//! Which object or array of a union became which. Their order says nothing.
//!
//! A wrong guess is never a wrong verdict: the receiver accepts whatever fits any of its cases.

use std::collections::{BTreeSet, HashMap};

use super::{
    bare,
    cases::{Case, Version},
    change::Both,
    unions::{Tags, tags},
};
use crate::{budget::Limited, ops::equality::equal, types::Types};

/// The cases that have a counterpart, and those that have none.
pub(super) struct Pairing<'c, 'a> {
    pub(super) pairs: Vec<Both<&'c Case<'a>>>,
    pub(super) left: Both<Vec<&'c Case<'a>>>,
}

/// What a case is known by.
struct Profile<'c, 'a> {
    case: &'c Case<'a>,
    tags: Tags<'a>,
    names: BTreeSet<&'a str>,
    item_types: Types,
}

type Profiles<'c, 'a> = Both<Vec<Profile<'c, 'a>>>;

/// Pairs the cases of one type, which is that of objects or that of arrays.
pub(super) fn pair<'c, 'a>(
    versions: &Both<Version<'a>>,
    cases: Both<Vec<&'c Case<'a>>>,
    types: Types,
) -> Limited<Pairing<'c, 'a>> {
    if let (&[sender], &[receiver]) = (cases.sender.as_slice(), cases.receiver.as_slice()) {
        return Ok(Pairing {
            pairs: vec![Both { sender, receiver }],
            left: cases.map(|_| Vec::new()),
        });
    }
    let mut left = versions.as_ref().zip(cases).try_map(|(version, cases)| {
        let profiles = cases.into_iter().map(|case| Profile::of(version, case));
        profiles.collect::<Limited<Vec<_>>>()
    })?;
    let by_tags = |_: &Version<'a>, profile: &Profile<'c, 'a>| Ok(format!("{:?}", profile.tags));
    let by_text = |version: &Version<'a>, profile: &Profile<'c, 'a>| {
        Ok(bare::case(version, profile.case, types)?.to_string())
    };
    let mut pairs = Vec::new();
    if left.sender.iter().any(|profile| !profile.tags.is_empty()) {
        pairs.extend(pair_by_key(versions, &mut left, by_tags)?);
    }
    pairs.extend(pair_by_key(versions, &mut left, |_, it| Ok(it.outline()))?);
    pairs.extend(pair_by_key(versions, &mut left, by_text)?);
    pairs.extend(pair_by_likeness(&versions.sender, &mut left)?);
    Ok(Pairing {
        pairs,
        left: left.map(|profiles| profiles.iter().map(|profile| profile.case).collect()),
    })
}

impl<'c, 'a> Profile<'c, 'a> {
    fn of(version: &Version<'a>, case: &'c Case<'a>) -> Limited<Self> {
        Ok(Self {
            case,
            tags: tags(version, case)?,
            names: case.names().into_iter().collect(),
            item_types: version.cases(&case.item(0))?.types(),
        })
    }

    fn outline(&self) -> String {
        let required: BTreeSet<&str> = self.case.required().collect();
        format!("{:?}", (&self.tags, &self.names, required, self.item_types))
    }

    /// `None` if they are surely not the same thing.
    fn likeness(&self, other: &Self) -> Option<usize> {
        for (name, ours) in &self.tags {
            if other.tags.get(name).is_some_and(|tag| !equal(ours, tag)) {
                return None;
            }
        }
        let shared = self.names.intersection(&other.names).count();
        let is_related = shared > 0 || self.names.is_empty() || other.names.is_empty();
        (is_related && self.item_types.overlaps(other.item_types)).then_some(shared)
    }
}

/// Takes out each two that have a key to themselves.
fn pair_by_key<'c, 'a>(
    versions: &Both<Version<'a>>,
    left: &mut Profiles<'c, 'a>,
    key: impl Fn(&Version<'a>, &Profile<'c, 'a>) -> Limited<String>,
) -> Limited<Vec<Both<&'c Case<'a>>>> {
    let keys = (versions.as_ref().zip(left.as_ref())).try_map(|(version, profiles)| {
        let keys = profiles.iter().map(|profile| key(version, profile));
        keys.collect::<Limited<Vec<String>>>()
    })?;
    let holders = keys.as_ref().map(|keys| {
        let mut holders: HashMap<&String, Vec<usize>> = HashMap::new();
        for (index, key) in keys.iter().enumerate() {
            holders.entry(key).or_default().push(index);
        }
        holders
    });
    let sole_holders = |key: &String| {
        let senders = holders.sender.get(key)?.as_slice();
        match (senders, holders.receiver.get(key)?.as_slice()) {
            (&[sender], &[receiver]) => Some((sender, receiver)),
            _ => None,
        }
    };
    let mut pairs = Vec::new();
    for (sender, receiver) in keys.sender.iter().filter_map(sole_holders) {
        pairs.push(Both {
            sender: left.sender[sender].case,
            receiver: left.receiver[receiver].case,
        });
    }
    for (profiles, keys) in [
        (&mut left.sender, &keys.sender),
        (&mut left.receiver, &keys.receiver),
    ] {
        for (profile, key) in std::mem::take(profiles).into_iter().zip(keys) {
            if sole_holders(key).is_none() {
                profiles.push(profile);
            }
        }
    }
    Ok(pairs)
}

/// Gives each of the sender's cases the receiver's that shares the most fields with it.
fn pair_by_likeness<'c, 'a>(
    version: &Version<'a>,
    left: &mut Profiles<'c, 'a>,
) -> Limited<Vec<Both<&'c Case<'a>>>> {
    let mut pairs = Vec::new();
    for ours in std::mem::take(&mut left.sender) {
        let steps = left.receiver.len() * (1 + ours.names.len() / 8);
        version.budget.spend(steps)?;
        // Of equals the last is taken, so this takes the first.
        let others = left.receiver.iter().enumerate().rev();
        let scored = others.filter_map(|(index, other)| Some((index, ours.likeness(other)?)));
        match scored.max_by_key(|(_, likeness)| *likeness) {
            Some((index, _)) => pairs.push(Both {
                sender: ours.case,
                receiver: left.receiver.remove(index).case,
            }),
            None => left.sender.push(ours),
        }
    }
    Ok(pairs)
}
