//! What the walk has found, and the verdict that each finding gets in the end.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    change::{Change, Flow, Verdict},
    proof::Relation,
    trail::{Spot, Trail},
};

/// Where the walk stands.
#[derive(Clone, Copy)]
pub(super) struct At {
    pub(super) spot: Spot,
    /// Within a [tangled](super::unions::is_tangled) place, what was proved about all of that.
    pub(super) tangle: Option<Relation>,
}

/// What a finding rests on.
#[derive(Debug, PartialEq)]
pub(super) enum Evidence {
    /// Only words changed.
    Words,
    /// A field came or went, and nothing more is refused for it.
    Declaration,
    /// The receiver accepts all that the sender allows here.
    Safe,
    /// It may not, and here is a value that shows it if one was found.
    Suspect(Option<Value>),
    /// The same of a tangled place as a whole. A finding within it says more.
    Tangle(Option<Value>),
    /// A new argument, under a key that took anything before.
    Undeclared,
    /// A break whatever the validators say.
    Broken(Option<Value>),
}

struct Entry {
    at: At,
    message: String,
    evidence: Evidence,
}

#[derive(Default)]
pub(super) struct Ledger(Vec<Entry>);

impl Ledger {
    pub(super) fn add(&mut self, at: At, message: impl Into<String>, evidence: Evidence) {
        self.0.push(Entry {
            at,
            message: message.into(),
            evidence,
        });
    }

    /// Whether a proof about the whole schemas could change a verdict.
    pub(super) fn wants_proof(&self) -> bool {
        let mut is_open = false;
        for entry in &self.0 {
            match entry.evidence {
                Evidence::Suspect(Some(_)) | Evidence::Tangle(Some(_)) => return false,
                Evidence::Safe | Evidence::Suspect(None) | Evidence::Tangle(None) => is_open = true,
                _ => {}
            }
        }
        is_open
    }

    /// The verdicts, given what is known of the whole schemas.
    pub(super) fn close(self, whole: Relation, flow: Flow, trail: &Trail<'_>) -> Vec<Change> {
        let mut explained = Explained::default();
        for entry in &self.0 {
            if !matches!(entry.evidence, Evidence::Tangle(_)) {
                explained.note(entry.at.spot, entry.verdict(whole), trail);
            }
        }
        let mut seen = HashSet::new();
        let mut changes = Vec::new();
        for entry in self.0 {
            let Some(verdict) = entry.verdict(whole) else {
                continue;
            };
            let example = match entry.evidence {
                Evidence::Tangle(_) if explained.0.contains(&(entry.at.spot, verdict)) => continue,
                Evidence::Tangle(example)
                | Evidence::Suspect(example)
                | Evidence::Broken(example) => example,
                _ => None,
            };
            let path = trail.path(flow, entry.at.spot);
            // Branches of a union often change alike.
            if seen.insert((path.clone(), entry.message.clone(), verdict)) {
                changes.push(Change {
                    path,
                    verdict,
                    message: entry.message,
                    example,
                });
            }
        }
        changes
    }
}

impl Entry {
    /// `None` if it turned out to be another spelling of the same.
    fn verdict(&self, whole: Relation) -> Option<Verdict> {
        let around = match (whole, self.at.tangle) {
            (Relation::Doubtful, tangle) | (_, tangle @ Some(Relation::Same)) => tangle,
            (proved, _) => Some(proved),
        };
        Some(match (&self.evidence, around) {
            (Evidence::Words, _) => Verdict::Compatible,
            (Evidence::Broken(_) | Evidence::Suspect(Some(_)) | Evidence::Tangle(Some(_)), _) => {
                Verdict::Breaking
            }
            (Evidence::Declaration, Some(Relation::Same)) => Verdict::Compatible,
            (_, Some(Relation::Same)) => return None,
            (_, Some(Relation::Safe)) => Verdict::Compatible,
            (Evidence::Declaration | Evidence::Safe, None) => Verdict::Compatible,
            _ => Verdict::Unproven,
        })
    }
}

/// Each spot with each verdict that a finding at it or within it is at least as bad as.
#[derive(Default)]
struct Explained(HashSet<(Spot, Verdict)>);

impl Explained {
    fn note(&mut self, spot: Spot, found: Option<Verdict>, trail: &Trail<'_>) {
        for verdict in [Verdict::Breaking, Verdict::Unproven, Verdict::Compatible] {
            if found.is_none_or(|found| found > verdict) {
                continue;
            }
            let outer = trail.back_from(spot).map(|link| link.outer);
            for spot in [spot].into_iter().chain(outer) {
                if !self.0.insert((spot, verdict)) {
                    break;
                }
            }
        }
    }
}
