use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet, VecDeque},
};

use serde_json::Value;
use standard_tool_schema::{
    Budget,
    shape::{Comparison, Silence},
    value::size,
    walk,
};

use super::{
    cycles::Cycles,
    limits::{MAX_DEPTH, MAX_GROWTH, MAX_UNFOLDING, TooLarge},
    rewritten::Change,
    site::Site,
    source::Source,
};

/// How far references are inlined, where they can't stay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unfolding {
    /// Until a type would hold itself.
    EachTypeOnce,
    /// Until a type would hold any other of its cycle.
    FirstTurn,
    /// As that, and a definition that is not small is inlined only at its first use.
    FirstUse,
}

/// What the passes share while the nodes of one schema are rewritten.
pub(super) struct Job<'d> {
    pub(super) source: &'d Source<'d>,
    pub(super) cycles: &'d Cycles,
    pub(super) unfolding: Unfolding,
    pub(super) comparison: Comparison<'d>,
    /// How many optional properties are still to be spelled as nullable.
    pub(super) as_null: usize,
    /// The definitions that are still to be rewritten.
    pub(super) pending: VecDeque<Definition>,
    /// The reference that each definition got: by its own, or by its text if a pass made it.
    pub(super) defined: HashMap<String, String>,
    /// Whether any value is sent in another form.
    pub(super) encodes: bool,
    pub(super) changes: Vec<Change>,
    pub(super) budget: Budget,
    /// The references that have been inlined.
    pub(super) inlined: HashSet<String>,
    /// Bytes that the schema may still grow by.
    room: usize,
    taken_keys: OnceCell<HashSet<&'d str>>,
    has_all_of: OnceCell<bool>,
}

pub(super) struct Definition {
    pub(super) reference: String,
    pub(super) schema: Value,
    pub(super) site: Site,
}

impl<'d> Job<'d> {
    pub(super) fn new(source: &'d Source<'d>, cycles: &'d Cycles, unfolding: Unfolding) -> Self {
        let may_explode = unfolding == Unfolding::EachTypeOnce && !cycles.is_empty();
        Self {
            source,
            cycles,
            unfolding,
            comparison: Comparison::new(&source.document, Silence::Anything, Silence::Anything),
            as_null: source.recipe.as_null,
            pending: VecDeque::new(),
            defined: HashMap::new(),
            encodes: false,
            changes: source.changes.clone(),
            budget: Budget::current(),
            inlined: HashSet::new(),
            room: if may_explode {
                MAX_UNFOLDING
            } else {
                MAX_GROWTH + 3 * source.document.size()
            },
            taken_keys: OnceCell::new(),
            has_all_of: OnceCell::new(),
        }
    }

    /// Accounts for `copies` more copies of a schema.
    pub(super) fn grow(&mut self, schema: &Value, copies: usize) -> Result<(), TooLarge> {
        let bytes = size(schema, 4 * MAX_DEPTH).ok_or(TooLarge)?;
        self.room = self
            .room
            .checked_sub(bytes.saturating_mul(copies))
            .ok_or(TooLarge)?;
        Ok(self.budget.spend_on(schema, copies)?)
    }

    /// A property name for an encoding, which nothing in the schema uses.
    pub(super) fn fresh_key(&self, wanted: &str) -> String {
        let taken = self.taken_keys.get_or_init(|| {
            let mut names = self.source.property_names();
            names.extend(self.source.keys.values().map(String::as_str));
            names
        });
        let mut key = wanted.to_owned();
        while taken.contains(key.as_str()) {
            key.push('_');
        }
        key
    }

    /// Whether the schema was written with an `allOf`. The passes make some of their own.
    pub(super) fn has_written_all_of(&self) -> bool {
        let has_one = |schema| walk::any_keyword(schema, &|keyword, _| keyword == "allOf");
        *self
            .has_all_of
            .get_or_init(|| self.source.document.schemas().any(has_one))
    }
}
