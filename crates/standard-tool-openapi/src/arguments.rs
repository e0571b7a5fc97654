//! Gathers an operation's parameters and body fields into one object of arguments.

use crate::{
    document::Document,
    error::Reason,
    location::Location,
    names::Names,
    schema::{Field, Outline, Rest},
    settings::Settings,
};

/// What one argument counts for against the limit on an import, besides its text.
const ARGUMENT_BYTES: usize = 128;

pub(crate) struct Arguments<'a> {
    pub(crate) document: &'a Document<'a>,
    settings: &'a Settings,
    entries: Vec<(Location, Field)>,
    /// The schema of arguments that no field names. Without one, they are refused.
    pub(crate) rest: Option<Rest>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(document: &'a Document<'a>, settings: &'a Settings) -> Self {
        Self {
            document,
            settings,
            entries: Vec::new(),
            rest: None,
        }
    }

    pub(crate) fn is_pinned(&self, name: &str) -> bool {
        self.settings.is_pinned(name)
    }

    /// Adds an argument, and gives the index of its slot.
    pub(crate) fn add(&mut self, location: Location, field: Field) -> Result<usize, Reason> {
        self.document.spend(ARGUMENT_BYTES + field.weight())?;
        self.entries.push((location, field));
        Ok(self.entries.len() - 1)
    }

    /// Settles the names. Of those that share one, the first in the order of [`Location`] keeps it, and the others
    /// get their location in front.
    pub(crate) fn finish(mut self) -> (Outline, Vec<String>) {
        let open = self
            .entries
            .iter_mut()
            .map(|(location, field)| (*location, &mut field.name));
        let mut open: Vec<_> = open.collect();
        open.sort();
        let mut names = Names::default();
        open.retain(|(_, name)| !names.reserve(name));
        for (location, name) in open {
            if self.settings.is_pinned(name) {
                // With only separators added, it is still a spelling that the pin fills.
                while !names.reserve(name) {
                    name.push('_');
                }
            } else {
                *name = names.unique(&format!("{}_{name}", location.as_str()));
            }
        }

        let fields: Vec<Field> = self.entries.into_iter().map(|(_, field)| field).collect();
        let slots = fields.iter().map(|field| field.name.clone()).collect();
        (
            Outline::Arguments {
                fields,
                rest: self.rest,
            },
            slots,
        )
    }
}
