//! The fields of two objects, and the items of two arrays.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    bare,
    cases::{Cases, Place},
    change::{Both, Flow},
    ledger::{At, Evidence},
    sample::matching,
    trail::{Holders, Step},
    walker::Walker,
    witness::{Among, Showing},
};
use crate::budget::Limited;
use crate::types::Types;

/// The message for a removed field that the new schema takes all the same.
pub const NO_LONGER_DECLARED: &str = "is no longer declared, though it is still accepted";

const UNDECLARED: &str = "is new and optional, but the old schema took anything under this name, \
                          so a caller that sends it already may now be refused";

/// One field in one version.
struct Field<'a> {
    place: Place<'a>,
    /// `None` if they are too many.
    cases: Option<Cases<'a>>,
    is_declared: bool,
    is_required: bool,
}

impl Field<'_> {
    fn is_forbidden(&self) -> bool {
        self.cases.as_ref().is_some_and(Cases::allow_nothing)
    }

    fn takes_anything(&self) -> bool {
        self.cases.as_ref().is_some_and(Cases::allow_anything)
    }
}

pub(super) fn compare_items<'a>(walker: &mut Walker<'a>, at: At, arrays: &Holders<'a>) {
    let slots = arrays.sender.slot_count().max(arrays.receiver.slot_count());
    for index in 0..arrays.sender.count("maxItems").min(slots + 1) {
        let step = if index < slots {
            Step::Slot(index)
        } else {
            Step::OtherItem(index)
        };
        let within = walker.step(at, arrays, step);
        let places = Both::as_ref(arrays).map(|array| array.item(index));
        walker.pending.push_back((within, places));
    }
}

pub(super) fn compare_fields<'a>(
    walker: &mut Walker<'a>,
    at: At,
    objects: &Holders<'a>,
) -> Limited<()> {
    let both = Both::as_ref(objects);
    let required = both.map(|object| object.required().collect::<HashSet<&str>>());
    let (old, new) = both.old_and_new(walker.flow);
    let mut names = HashSet::new();
    for name in old.names().into_iter().chain(new.names()) {
        if !names.insert(name) {
            continue;
        }
        let sides = walker.versions.as_ref().zip(both).zip(required.as_ref());
        let fields = sides.try_map(|((version, object), required)| {
            let place = version.field(object, name)?;
            // The cases of a field that both have are made when its turn comes.
            let is_in_both = old.declares(name) && new.declares(name);
            let is_expanded = !is_in_both || place.iter().any(|it| may_forbid(it));
            let mut field = Field {
                cases: is_expanded.then(|| version.cases(&place).ok()).flatten(),
                place,
                is_declared: object.declares(name),
                is_required: required.contains(name),
            };
            field.is_declared &= !field.is_forbidden();
            Ok(field)
        })?;
        compare_field(walker, at, objects, name, fields)?;
    }

    let sampler = &walker.witnesses.sender.sampler;
    let mut others = vec![sampler.other_key(both.sender, &|key| names.contains(key))];
    let patterns = old.keys_of("patternProperties");
    let patterns = patterns.chain(new.keys_of("patternProperties"));
    others.extend(patterns.filter_map(matching));
    for key in others {
        let sides = walker.versions.as_ref().zip(both);
        let places = sides.try_map(|(version, object)| version.field(object, &key))?;
        let within = walker.step(at, objects, Step::OtherField(key));
        walker.pending.push_back((within, places));
    }
    Ok(())
}

/// `false` and `{"not": {}}` are how a declared field is taken away.
fn may_forbid(schema: &Value) -> bool {
    *schema == false || schema.get("not").is_some()
}

fn compare_field<'a>(
    walker: &mut Walker<'a>,
    at: At,
    objects: &Holders<'a>,
    name: &str,
    fields: Both<Field<'a>>,
) -> Limited<()> {
    let within = walker.step(at, objects, Step::Field(name.to_owned()));
    let (old, new) = fields.as_ref().old_and_new(walker.flow);
    let may_be_missing = fields.receiver.is_required && !fields.sender.is_required;
    let mut without_it = None;
    if may_be_missing {
        let among = Among::Case(&objects.sender, Types::OBJECT);
        without_it = walker.example(at, among, Showing::Without(name));
    }

    if walker.flow == Flow::Output && old.is_declared && !new.is_declared {
        let example = match without_it {
            Some(example) => Some(example),
            None => example_of_removal(walker, within, &fields)?,
        };
        (walker.ledger).add(within, "was removed", Evidence::Broken(example));
        return Ok(());
    }
    let is_new = new.is_declared && !old.is_declared;
    let requirement = match (is_new, new.is_required) {
        (true, true) => "is new, and required",
        (false, true) => "is now required",
        (_, false) => "is no longer required",
    };
    if may_be_missing {
        (walker.ledger).add(within, requirement, Evidence::Suspect(without_it));
        if is_new && walker.flow == Flow::Input {
            return Ok(());
        }
    } else if old.is_required != new.is_required && old.is_declared == new.is_declared {
        walker.ledger.add(within, requirement, Evidence::Safe);
    }

    if old.is_declared == new.is_declared || !record_declaration(walker, within, &fields, is_new) {
        walker
            .pending
            .push_back((within, fields.map(|it| it.place)));
    }
    Ok(())
}

/// Records a field that only one version declares. False if the other has a schema for it all the
/// same, as a map does, so that the two are still to be compared.
fn record_declaration<'a>(
    walker: &mut Walker<'a>,
    at: At,
    fields: &Both<Field<'a>>,
    is_new: bool,
) -> bool {
    let Both { sender, receiver } = fields;
    let (message, evidence) = if sender.is_forbidden() || receiver.takes_anything() {
        let message = match is_new {
            true => "is new",
            false => NO_LONGER_DECLARED,
        };
        (message, Evidence::Declaration)
    } else if receiver.is_forbidden() {
        let message = match is_new {
            true => "is new, and the old schema forbids it",
            false => "was removed",
        };
        let example = walker.example(at, Among::Place(&sender.place), Showing::Any);
        (message, Evidence::Suspect(example))
    } else if is_new && walker.flow == Flow::Input && sender.takes_anything() {
        (UNDECLARED, Evidence::Undeclared)
    } else {
        return false;
    };
    walker.ledger.add(at, message, evidence);
    true
}

/// For an optional field of a result: an old result that is now refused, or else the reverse.
fn example_of_removal<'a>(
    walker: &Walker<'a>,
    at: At,
    fields: &Both<Field<'a>>,
) -> Limited<Option<Value>> {
    if fields.sender.is_forbidden() {
        let among = Among::Place(&fields.receiver.place);
        let by_the_old = &walker.witnesses.receiver;
        return Ok(by_the_old.find(&walker.trail, at.spot, among, Showing::Any));
    }
    let old = bare::whole(&walker.versions.receiver, &fields.receiver.place)?;
    let among = Among::Place(&fields.sender.place);
    Ok(walker.example(at, among, Showing::RefusedBy(&old)))
}
