//! Gathers an operation's parameters and body fields into one object of arguments.

use std::collections::HashSet;

use crate::{
    call::Slot,
    document::Document,
    error::Reason,
    location::Location,
    names::Names,
    schema::{Field, Outline, Rest},
    settings::{Pin, Settings},
};

/// What one argument counts for against the limit on an import, besides its text.
const ARGUMENT_BYTES: usize = 128;

pub(crate) struct Arguments<'a, 'p> {
    pub(crate) document: &'a Document<'a>,
    settings: &'a Settings,
    used_pins: &'p mut HashSet<&'a str>,
    entries: Vec<Entry>,
    /// The schema of arguments that no field names. Without one, they are refused.
    pub(crate) rest: Option<Rest>,
}

enum Entry {
    Open(Location, Field),
    Pinned(Pin),
}

impl<'a, 'p> Arguments<'a, 'p> {
    pub(crate) fn new(
        document: &'a Document<'a>,
        settings: &'a Settings,
        used: &'p mut HashSet<&'a str>,
    ) -> Self {
        Self {
            document,
            settings,
            used_pins: used,
            entries: Vec::new(),
            rest: None,
        }
    }

    /// Finds the pin for a name, and notes that it matched something.
    pub(crate) fn pin(&mut self, location: Location, name: &str) -> Option<&'a Pin> {
        let same = |pin: &str| {
            pin == name || location == Location::Header && pin.eq_ignore_ascii_case(name)
        };
        let (pinned, value) = self.settings.pins.iter().find(|(pin, _)| same(pin))?;
        self.used_pins.insert(pinned);
        Some(value)
    }

    /// Adds an argument, unless it is pinned, and gives the index of the slot that will supply its value.
    pub(crate) fn add(&mut self, location: Location, field: Field) -> Result<usize, Reason> {
        self.document.spend(ARGUMENT_BYTES + field.weight())?;
        let entry = match self.pin(location, &field.name) {
            Some(value) => Entry::Pinned(value.clone()),
            None => Entry::Open(location, field),
        };
        self.entries.push(entry);
        Ok(self.entries.len() - 1)
    }

    /// Settles the names. Of those that share one, the first in the order of [`Location`] keeps it, and the others
    /// get their location in front.
    pub(crate) fn finish(mut self) -> (Outline, Vec<Slot>) {
        let open = self.entries.iter_mut().filter_map(|entry| match entry {
            Entry::Open(location, field) => Some((*location, &mut field.name)),
            Entry::Pinned(_) => None,
        });
        let mut open: Vec<_> = open.collect();
        open.sort();
        let mut names = Names::default();
        open.retain(|(_, name)| !names.reserve(name));
        for (location, name) in open {
            *name = names.unique(&format!("{}_{name}", location.as_str()));
        }

        let mut fields = Vec::new();
        let slots = self.entries.into_iter().map(|entry| match entry {
            Entry::Pinned(value) => Slot::Pinned(value),
            Entry::Open(_, field) => {
                let slot = Slot::Argument(field.name.clone());
                fields.push(field);
                slot
            }
        });
        let slots = slots.collect();
        (
            Outline::Arguments {
                fields,
                rest: self.rest,
            },
            slots,
        )
    }
}
