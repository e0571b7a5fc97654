//! Whole values for a place. Each search offers values until one is taken, and says if one was.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap, HashSet},
    ptr,
    rc::Rc,
};

use serde_json::Value;

use super::{numbers, strings};
use crate::{
    compare::{
        bare,
        cases::{Case, Version},
        trail::Step,
        unions::is_tangled,
    },
    node::{self, Node},
    ops::equality::ValueSet,
    types::Types,
    validate::{Checker, Origin},
};

const MAX_DEPTH: usize = 64;
const LONG_LIST: usize = 100;
const STEPS_TO_COMPILE: usize = 50;
/// The values that one member takes in turn, while the others stay as they are.
pub(super) const VALUES_OF_A_MEMBER: usize = 8;

pub(super) type Take<'t> = &'t mut dyn FnMut(Value) -> bool;

/// What a search is after.
#[derive(Clone, Copy)]
pub(in crate::compare) struct Wish<'w> {
    pub(in crate::compare) types: Types,
    /// Nodes of another schema, whose bounds, values and names are worth trying.
    pub(in crate::compare) near: &'w [&'w Node],
    /// How many different values are needed.
    pub(in crate::compare) count: usize,
}

impl Wish<'_> {
    pub(in crate::compare) const ANY: Self = Self {
        types: Types::ANY,
        near: &[],
        count: 0,
    };
}

/// How many of its fields an object gets.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compare) enum Fill {
    Required,
    /// Those too that say which branch of a union is meant.
    Tagged,
    All,
}

pub(in crate::compare) struct Sampler<'a> {
    pub(super) version: Version<'a>,
    plainest: RefCell<HashMap<Vec<*const Value>, Value>>,
    checkers: RefCell<HashMap<Vec<*const Node>, Rc<Checker>>>,
    /// The places whose values are being made, so that recursion ends.
    open: RefCell<Vec<Vec<*const Value>>>,
}

impl<'a> Sampler<'a> {
    pub(in crate::compare) fn new(version: Version<'a>) -> Self {
        Self {
            version,
            plainest: RefCell::default(),
            checkers: RefCell::default(),
            open: RefCell::default(),
        }
    }

    /// Offers the values of a place. Past the limit, it stops as if one had been taken.
    pub(in crate::compare) fn offer(&self, place: &[&'a Value], wish: Wish<'_>, take: Take<'_>) {
        let identity = self.version.identity(place);
        let turns = self
            .open
            .borrow()
            .iter()
            .filter(|it| **it == identity)
            .count();
        // A second turn lets a tree have one level of children.
        if turns > 1 || self.open.borrow().len() == MAX_DEPTH {
            return;
        }
        let Ok(cases) = self.version.cases(place) else {
            return;
        };
        let mut whole = None;
        if is_tangled(&self.version, &cases).unwrap_or(false) {
            whole = bare::whole(&self.version, place)
                .ok()
                .map(|it| self.compile(it));
        }
        let mut take_if_valid =
            |value: Value| whole.as_ref().is_none_or(|it| it.is_valid(&value)) && take(value);
        self.open.borrow_mut().push(identity);
        for case in &cases.list {
            if self.offer_case(case, wish, &mut take_if_valid) {
                break;
            }
        }
        self.open.borrow_mut().pop();
    }

    /// Offers the values of one case.
    pub(in crate::compare) fn offer_case(
        &self,
        case: &Case<'a>,
        wish: Wish<'_>,
        take: Take<'_>,
    ) -> bool {
        let types = case.types & wish.types;
        let take = &mut |value: Value| {
            self.version.budget.spend_on(&value, 1).is_err()
                || (types.allows(&value) && self.fits(case, &value) && take(value))
        };
        if let Some(mut literals) = case.literals() {
            // In a long list, those that the other schema lacks must not wait their turn.
            if literals.len() > LONG_LIST {
                let lists = wish.near.iter().map(|node| node::list(node, "enum"));
                let theirs: ValueSet<'_> = lists.flatten().collect();
                literals.sort_by_cached_key(|value| theirs.contains(value));
            }
            return literals.into_iter().cloned().any(take);
        }
        let mentioned = mentioned_scalars(case, wish.near);
        if mentioned.into_iter().cloned().any(&mut *take) {
            return true;
        }
        let has = |wanted: Types| types.overlaps(wanted);
        // Where members are described and no type is, the type is meant all the same.
        let implied = case.parts.iter().find_map(|part| Types::implied(part));
        let is_object_first = implied == Some(Types::OBJECT) && has(Types::OBJECT);
        (is_object_first && self.objects(case, wish, take))
            || (has(Types::STRING) && strings::offer(case, wish.near, wish.count, take))
            || (has(Types::NUMBER) && numbers::offer(case, wish.near, wish.count, take))
            || take(true.into())
            || take(false.into())
            || (has(Types::OBJECT) && !is_object_first && self.objects(case, wish, take))
            || (has(Types::ARRAY) && self.arrays(case, wish, take))
            || take(Value::Null)
    }

    /// An object or array of this case, with a value one step into it.
    pub(in crate::compare) fn holding(
        &self,
        case: &Case<'a>,
        step: &Step,
        value: Value,
        fill: Fill,
    ) -> Option<Value> {
        match step {
            Step::Field(name) | Step::OtherField(name) => {
                self.object(case, Some((name, value)), fill)
            }
            Step::Slot(index) | Step::OtherItem(index) => {
                let length = case.count("minItems").max(index + 1);
                self.array(case, length, Some((*index, value)))
            }
        }
    }

    pub(super) fn plainest(&self, place: &[&'a Value]) -> Option<Value> {
        let identity = self.version.identity(place);
        if let Some(known) = self.plainest.borrow().get(&identity) {
            self.version.budget.spend_on(known, 1).ok()?;
            return Some(known.clone());
        }
        let value = self.several(place, &[], 1).pop()?;
        self.plainest.borrow_mut().insert(identity, value.clone());
        Some(value)
    }

    /// Up to `count` different values.
    pub(super) fn several(&self, place: &[&'a Value], near: &[&Node], count: usize) -> Vec<Value> {
        let types = Types::ANY;
        let mut seen = HashSet::new();
        let mut values = Vec::new();
        self.offer(place, Wish { types, near, count }, &mut |value| {
            if seen.insert(value.to_string()) {
                values.push(value);
            }
            values.len() >= count
        });
        values
    }

    /// Whether a value meets what the case asks of it, whatever its members are.
    pub(super) fn fits(&self, case: &Case<'a>, value: &Value) -> bool {
        if !(case.constraints()).any(|(keyword, _)| bare::is_own(keyword, case.types)) {
            return true;
        }
        let identity: Vec<_> = case.parts.iter().map(|it| ptr::from_ref(*it)).collect();
        let known = self.checkers.borrow().get(&identity).cloned();
        let checker = known.or_else(|| {
            let checker = self.compile(bare::own(&self.version, case, Types::ANY).ok()?);
            self.checkers.borrow_mut().insert(identity, checker.clone());
            Some(checker)
        });
        checker.is_some_and(|checker| checker.is_valid(value))
    }

    fn compile(&self, schema: Value) -> Rc<Checker> {
        // The next offer notices if this was too much.
        _ = self.version.budget.spend(STEPS_TO_COMPILE);
        Rc::new(Checker::trusted(schema, Origin::Written))
    }
}

/// The counts at and beside the bounds of these names.
pub(super) fn edges<const N: usize>(nodes: &[&Node], keywords: [&str; N]) -> BTreeSet<usize> {
    let mut edges = BTreeSet::new();
    for node in nodes {
        for bound in keywords
            .iter()
            .filter_map(|it| node::get(node, it)?.as_u64())
        {
            let bound = u32::try_from(bound).unwrap_or(u32::MAX) as usize;
            edges.extend([bound.saturating_sub(1), bound, bound.saturating_add(1)]);
        }
    }
    edges
}

/// The case's own examples, and the values that the other schema lists. An object or an array is
/// left out, as nothing here would check its members, and null shows too little to come first.
fn mentioned_scalars<'v>(case: &Case<'v>, near: &[&'v Node]) -> Vec<&'v Value> {
    let nodes = case.parts.iter().chain(near);
    let values = nodes.flat_map(|node| {
        let single = ["default", "const"].map(|it| node::get(node, it));
        let listed = ["examples", "enum"].map(|it| node::list(node, it));
        single
            .into_iter()
            .flatten()
            .chain(listed.into_iter().flatten())
    });
    values
        .filter(|value| !(Types::CONTAINER | Types::NULL).allows(value))
        .take(LONG_LIST)
        .collect()
}
