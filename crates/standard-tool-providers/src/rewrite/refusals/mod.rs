//! Reads the [`Rules`] as demands on a schema that is sent as it was written.
//!
//! ```text
//! schema   {"type": "object", "properties": {"tags": {"type": "array"}}}
//! rules    arrays_need_items
//! fault    array-items at tags
//! ```
//!
//! A fault reads the same whichever rules found it, so that one that providers share is shown once.

mod dropped;
mod grammar;
mod keywords;
mod references;
mod review;
mod root;
pub(crate) mod rules;
mod structure;

use standard_tool_schema::lint::{self, Fault, Written};

use self::review::Review;
use super::rules::{References, Rules};

pub(crate) fn find(written: &Written<'_>, rules: &Rules) -> Vec<Fault> {
    let mut review = Review {
        written,
        rules,
        faults: Vec::new(),
    };
    root::check(&mut review);
    if !rules.as_written.older_drafts {
        review.faults.extend(lint::old_spellings(written));
    }
    // Local servers refuse little. They drop a part of the schema, or the grammar.
    if rules.references == References::CyclesUnderItems {
        dropped::check(&mut review);
    } else if rules.grammar.is_some() {
        grammar::check(&mut review);
    } else {
        check_as_hosted(&mut review);
    }
    review.faults
}

fn check_as_hosted(review: &mut Review<'_>) {
    root::check_keywords(review);
    let written = review.written;
    let mut is_gone = vec![false; written.places.len()];
    for (index, place) in written.places.iter().enumerate() {
        // What must go with its keyword needs no fix of its own.
        is_gone[index] = place
            .outer
            .is_some_and(|outer| is_gone[outer] || keywords::must_go(review, outer, place.keyword));
        if !is_gone[index] {
            structure::check(review, index);
            keywords::check(review, index);
            references::check(review, index);
        }
    }
    references::check_cycles(review);
    if review.rules.required_are_declared {
        let undeclared = lint::undeclared_required(written).into_iter();
        review.faults.extend(undeclared.map(|(fault, _)| fault));
    }
}
