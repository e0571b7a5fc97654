//! References that lead back to a schema without stepping into the value.
//!
//! jsonschema cuts such a loop short, and then can't remember the verdicts on the way. So it takes
//! every path that leads into the loop, and a chain of pairs of references has exponentially many.

use std::collections::HashMap;

use serde_json::Value;

use crate::{Budget, Document, budget::Limited, keywords, walk};

/// What it costs to enter a schema once more.
const STEPS_PER_REVISIT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Open,
    LeadsToLoop,
    Done,
}

/// Whether any reference leads to a schema that has another beside the same value.
pub(super) fn may_exist(schema: &Value) -> bool {
    fn refers_in_place(schema: &Value) -> bool {
        schema
            .as_object()
            .into_iter()
            .flatten()
            .any(|(keyword, held)| {
                is_reference(keyword)
                    || (keywords::is_in_place(keyword)
                        && walk::held_by(keyword, held).any(refers_in_place))
            })
    }
    walk::any_keyword(schema, &|keyword, reference| {
        is_reference(keyword)
            && reference
                .as_str()
                .and_then(|it| schema.pointer(it.strip_prefix('#')?))
                .is_none_or(refers_in_place)
    })
}

fn is_reference(keyword: &str) -> bool {
    matches!(keyword, "$ref" | "$dynamicRef" | "$recursiveRef")
}

/// Walks the paths as jsonschema would.
pub(super) fn pay(document: &Document, budget: &Budget) -> Limited<()> {
    let beside = |schema| -> Vec<&Value> {
        let keywords = Value::as_object(schema)
            .into_iter()
            .flatten()
            .filter(|(keyword, _)| keywords::is_in_place(keyword));
        keywords
            .flat_map(|(keyword, held)| walk::held_by(keyword, held))
            .chain(document.target(schema))
            .collect()
    };
    let mut visits: HashMap<*const Value, Visit> = HashMap::new();
    for start in document.schemas() {
        if visits.contains_key(&std::ptr::from_ref(start)) {
            continue;
        }
        visits.insert(start, Visit::Open);
        let mut path = vec![(start, beside(start), Visit::Done)];
        while let Some((schema, rest, verdict)) = path.last_mut() {
            let Some(next) = rest.pop() else {
                let verdict = *verdict;
                visits.insert(*schema, verdict);
                path.pop();
                if let (Some(parent), Visit::LeadsToLoop) = (path.last_mut(), verdict) {
                    parent.2 = verdict;
                }
                continue;
            };
            match visits.get(&std::ptr::from_ref(next)) {
                Some(Visit::Done) => continue,
                Some(Visit::Open) => {
                    *verdict = Visit::LeadsToLoop;
                    continue;
                }
                Some(Visit::LeadsToLoop) => budget.spend(STEPS_PER_REVISIT)?,
                None => {}
            }
            visits.insert(next, Visit::Open);
            path.push((next, beside(next), Visit::Done));
        }
    }
    Ok(())
}
