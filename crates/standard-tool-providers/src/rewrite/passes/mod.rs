//! The passes, in the order they run. Each file has one rewrite, which does nothing unless the
//! rules ask for it.

mod alternatives;
mod ambiguity;
mod arrays;
mod conditions;
mod constraints;
mod definitions;
mod escapes;
mod grammar;
mod json_text;
mod keys;
mod literals;
mod maps;
mod objects;
mod openapi;
mod optional;
mod patterns;
mod plain_nodes;
mod references;
mod root;
mod special_null;
mod tags;
mod tuples;
mod type_lists;
mod unions;

use serde_json::Value;

pub(super) use self::{
    ambiguity::LOOK_ALIKE, escapes::unavoidable, literals::can_list, plain_nodes::annotate_branches,
};
use super::{limits::TooLarge, rewritten::Rewritten, rules::Rules, source::Source, step::Step};

/// When a pass runs, and what it is given.
pub(super) enum Pass {
    /// Once, on the schema as it was written.
    Prepare(fn(&mut Source<'_>)),
    /// As `Down`, for a pass that copies parts of the schema and so can run into a limit.
    Expand(fn(&mut Step<'_, '_>) -> Result<(), TooLarge>),
    /// On each node, before its subschemas are rewritten.
    Down(fn(&mut Step<'_, '_>)),
    /// On each node, after its subschemas.
    Up(fn(&mut Step<'_, '_>)),
    /// Once, on the declared schema and its plans.
    Finish(fn(&mut Rewritten)),
    /// Once, on what is sent, which stays JSON Schema. The decoder never sees these names.
    Name(fn(&mut Value, &Rules)),
    /// Once, on what is sent. The decoder never sees this spelling.
    Spell(fn(&mut Value, &Rules)),
}

pub(super) const PASSES: &[Pass] = &[
    Pass::Prepare(root::detach),
    Pass::Prepare(tags::require),
    Pass::Prepare(keys::choose),
    Pass::Prepare(patterns::flatten_if_refused),
    Pass::Expand(references::resolve),
    Pass::Down(root::make_object),
    Pass::Expand(unions::isolate),
    Pass::Down(literals::simplify),
    Pass::Down(type_lists::split),
    Pass::Down(alternatives::wrap),
    Pass::Down(conditions::restate),
    Pass::Down(json_text::encode_untyped),
    Pass::Down(maps::encode),
    Pass::Down(tuples::encode),
    Pass::Down(arrays::give_items),
    Pass::Down(objects::declare_required),
    Pass::Down(keys::rename_mentions),
    Pass::Down(objects::close),
    Pass::Down(optional::read_nulls),
    Pass::Down(grammar::respell_pattern),
    Pass::Down(constraints::filter),
    Pass::Up(alternatives::unwrap),
    Pass::Up(unions::tidy),
    Pass::Up(optional::encode),
    Pass::Up(keys::rename),
    Pass::Up(grammar::shield),
    Pass::Up(references::isolate),
    Pass::Finish(escapes::add),
    Pass::Finish(ambiguity::report),
    Pass::Name(definitions::name_apart),
    Pass::Name(plain_nodes::simplify),
    Pass::Spell(openapi::respell),
];
