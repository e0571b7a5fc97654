//! One rewrite to a file. Each does nothing unless the rules ask for it.

mod arrays;
mod conditions;
mod constraints;
pub(super) mod escapes;
mod json_text;
mod keys;
mod literals;
mod maps;
mod objects;
mod optional;
mod references;
pub(super) mod root;
mod tuples;
pub(super) mod type_lists;
mod unions;

use super::{TooLarge, step::Step};

type Pass = fn(&mut Step<'_, '_>);

/// The passes that copy parts of the schema, and so can run into the limit on its size.
pub(super) fn expand(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    references::resolve(step)?;
    root::make_object(step);
    unions::isolate(step)
}

pub(super) const BEFORE: &[Pass] = &[
    literals::simplify,
    type_lists::split,
    conditions::restate,
    json_text::encode_untyped,
    maps::encode,
    tuples::encode,
    arrays::give_items,
    objects::declare_required,
    objects::close,
    optional::read_nulls,
    constraints::filter,
];

pub(super) const AFTER: &[Pass] = &[
    unions::tidy,
    optional::encode,
    keys::rename,
    references::isolate,
];
