//! What tells the cases of a place apart, and whether they can be compared one by one.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cases::{Case, Cases, Version};
use crate::{budget::Limited, ops::equality::ValueSet, types::Types};

/// The fields of an object that can have one value only.
pub(super) type Tags<'a> = BTreeMap<&'a str, &'a Value>;

pub(super) fn tags<'a>(version: &Version<'a>, case: &Case<'a>) -> Limited<Tags<'a>> {
    let mut tags = Tags::new();
    for name in case.names() {
        let field = version.cases(&version.field(case, name)?)?;
        if let [only] = field.list.as_slice()
            && let Some([value]) = only.literals().as_deref()
        {
            tags.insert(name, value);
        }
    }
    Ok(tags)
}

/// Whether a place means more than its cases and their members say, so that only a proof about
/// the whole of it counts. A wider branch can narrow a `oneOf`, by overlapping another.
pub(super) fn is_tangled<'a>(version: &Version<'a>, cases: &Cases<'a>) -> Limited<bool> {
    let any_has = |keyword: &str| cases.list.iter().any(|case| case.has(keyword));
    let lists_containers = |case: &&Case<'_>| case.has("enum") || case.has("const");
    Ok(cases.may_loop
        || any_has("patternProperties")
        || any_has("unevaluatedProperties")
        || any_has("unevaluatedItems")
        || cases.of_type(Types::CONTAINER).iter().any(lists_containers)
        || (any_has("oneOf") && !are_disjoint(version, cases)?))
}

/// Whether types, listed values and tags show that no value fits two cases.
fn are_disjoint<'a>(version: &Version<'a>, cases: &Cases<'a>) -> Limited<bool> {
    let mut listed = ValueSet::default();
    let (mut listed_types, mut other_types) = (Types::NONE, Types::NONE);
    for case in &cases.list {
        let types = case.types.without(Types::OBJECT);
        if let Some(literals) = case.literals() {
            listed_types = listed_types | types;
            if !literals.into_iter().all(|value| listed.insert(value)) {
                return Ok(false);
            }
        } else if other_types.overlaps(types) {
            return Ok(false);
        } else {
            other_types = other_types | types;
        }
    }
    let objects = cases.of_type(Types::OBJECT);
    Ok(
        !listed_types.overlaps(other_types)
            && (objects.len() < 2 || are_tagged(version, &objects)?),
    )
}

/// Whether the objects all require one field, and each with a value of its own.
fn are_tagged<'a>(version: &Version<'a>, objects: &[&Case<'a>]) -> Limited<bool> {
    let mut values: BTreeMap<&str, (ValueSet<'a>, usize)> = BTreeMap::new();
    for object in objects {
        let mut tags = tags(version, object)?;
        for name in object.required() {
            if let Some(value) = tags.remove(name) {
                let (seen, count) = values.entry(name).or_default();
                *count += usize::from(seen.insert(value));
            }
        }
    }
    Ok(values.values().any(|(_, count)| *count == objects.len()))
}
