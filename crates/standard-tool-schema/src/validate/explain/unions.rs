//! Finds the branch of a failed union that a value was meant for, or says why there is none.

use serde_json::Value;
use standard_tool_core::Issue;

use super::place::Place;
use crate::{
    document::Document,
    ops::equality::is_among,
    shape::{Likeness, Shape},
    types::Types,
    words::{
        nearest,
        phrases::{self, choices},
    },
};

/// How many of a value's keys are tried as misspellings of a required one.
const MOST_KEYS_TRIED: usize = 20;

/// The alternatives of one union, held against one value.
pub(super) struct Alternatives<'a> {
    document: &'a Document,
    place: &'a Place<'a>,
    all: Vec<Shape<'a>>,
    candidates: Vec<Candidate<'a>>,
}

/// An alternative that has the value's type.
struct Candidate<'a> {
    branch: usize,
    shape: Shape<'a>,
    likeness: Likeness,
}

impl<'a> Alternatives<'a> {
    pub(super) fn new(document: &'a Document, branches: &'a [Value], place: &'a Place<'a>) -> Self {
        let mut all = Vec::new();
        let mut candidates = Vec::new();
        for (branch, schema) in branches.iter().enumerate() {
            for shape in document.shapes(schema) {
                if let Some(likeness) = document.likeness(&shape, place.value) {
                    candidates.push(Candidate {
                        branch,
                        shape: shape.clone(),
                        likeness,
                    });
                }
                all.push(shape);
            }
        }
        Self {
            document,
            place,
            all,
            candidates,
        }
    }

    fn shapes(&self) -> impl Iterator<Item = &Shape<'a>> {
        self.candidates.iter().map(|candidate| &candidate.shape)
    }

    /// Whether some alternative has the value's type, and doesn't list other values.
    pub(super) fn has_right_kind(&self) -> bool {
        self.shapes().any(|shape| shape.admits(self.place.value))
    }

    /// The first of the branches that the value is most like.
    pub(super) fn likeliest_branch(&self) -> Option<usize> {
        let best = self
            .candidates
            .iter()
            .rev()
            .max_by_key(|candidate| candidate.likeness)?;
        Some(best.branch)
    }

    pub(super) fn plausible_branches(&self) -> Vec<usize> {
        let plausible = self
            .candidates
            .iter()
            .filter(|candidate| candidate.likeness.is_plausible());
        let mut branches: Vec<usize> = plausible.map(|candidate| candidate.branch).collect();
        branches.dedup();
        branches
    }

    /// Names everything that the union allows, by value or else by type.
    pub(super) fn wrong_kind(&self) -> Issue {
        let mut literals = Vec::new();
        let mut types = Types::NONE;
        for shape in &self.all {
            match shape.literals() {
                Some(listed) => literals.extend(listed),
                None => types = types | shape.types(),
            }
        }
        let allowed = match (literals.is_empty(), types == Types::NONE) {
            (true, true) => return self.place.issue("is not allowed"),
            (true, false) => phrases::types(types),
            (false, true) => choices(&literals),
            (false, false) => format!("{} or {}", choices(&literals), phrases::types(types)),
        };
        let got = self.place.got_instead_of(&literals);
        self.place.issue(format!("must be {allowed}{got}"))
    }

    pub(super) fn several_fit(&self) -> Issue {
        let message = "fits several forms, and must fit exactly one";
        match self.forms() {
            Some(forms) => self.place.issue(format!("{message}: {forms}")),
            None => self.place.issue(message),
        }
    }

    /// The issue of a tag that is missing, or that no alternative has.
    pub(super) fn wrong_tag(&self) -> Option<Issue> {
        let [first, _, ..] = self.candidates.as_slice() else {
            return None;
        };
        let fields = self.place.value.as_object()?;
        for name in first.shape.property_names() {
            let Some(tags) = self.document.tag_values(self.shapes(), name) else {
                continue;
            };
            let place = self.place.field(name);
            match fields.get(name) {
                Some(tag) if !is_among(tag, tags.iter().copied()) => {
                    let got = place.got_instead_of(&tags);
                    return Some(place.issue(format!("must be {}{got}", choices(&tags))));
                }
                None if self.shapes().all(|shape| shape.requires(name)) => {
                    return Some(
                        place.issue(format!("is required, and must be {}", choices(&tags))),
                    );
                }
                _ => {}
            }
        }
        None
    }

    /// Where the value has no field that any alternative requires, picking one would mislead.
    pub(super) fn no_form_begun(&self) -> Option<Issue> {
        let fields = self.place.value.as_object()?;
        let required = || self.shapes().flat_map(Shape::required);
        if self.candidates.len() < 2 || required().any(|name| fields.contains_key(name)) {
            return None;
        }
        let mut message = format!("must have {}", self.forms()?);
        for key in fields.keys().take(MOST_KEYS_TRIED) {
            if let Some(name) = nearest(key, required()) {
                message += &format!(" (is `{key}` a misspelling of `{name}`?)");
                break;
            }
        }
        Some(self.place.issue(message))
    }

    /// `` `id`, or `email` and `name` ``, if every alternative requires something.
    fn forms(&self) -> Option<String> {
        if self.shapes().any(|shape| shape.required().next().is_none()) {
            return None;
        }
        let form = |shape: &Shape<'_>| {
            phrases::list(shape.required(), " and ", |name| format!("`{name}`"))
        };
        Some(phrases::list(self.shapes(), ", or ", form))
    }
}
