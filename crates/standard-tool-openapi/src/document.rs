//! Following references inside a document.

use std::cell::Cell;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{
    error::{Reason, quoted},
    limits, parse,
};

/// What looking at one schema counts for against [`limits::IMPORT_BYTES`].
pub(crate) const VISIT: usize = 16;

pub(crate) struct Document<'a> {
    pub(crate) root: &'a Value,
    /// In OpenAPI 3.0, what stands beside a `$ref` constrains nothing.
    pub(crate) ignores_siblings: bool,
    spent: Cell<usize>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(root: &'a Value) -> Self {
        let ignores_siblings =
            parse::version(root).is_some_and(|version| version.starts_with("3.0"));
        Self {
            root,
            ignores_siblings,
            spent: Cell::new(0),
        }
    }

    /// Counts work against the limit on the whole import.
    pub(crate) fn spend(&self, bytes: usize) -> Result<(), Reason> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        self.within_limit()
    }

    pub(crate) fn within_limit(&self) -> Result<(), Reason> {
        if self.spent.get() <= limits::IMPORT_BYTES {
            return Ok(());
        }
        let limit = limits::IMPORT_BYTES / limits::MIB;
        Err(format!(
            "the document expands to more than {limit} MiB once its references are followed; split it up"
        ))
    }

    /// What one reference points at.
    pub(crate) fn target(&self, reference: &str) -> Result<&'a Value, Reason> {
        self.spend(reference.len() / VISIT)?;
        let Some(fragment) = reference.strip_prefix('#') else {
            return Err(format!(
                "the external reference {} is never fetched; bundle the document into one file first",
                quoted(reference)
            ));
        };
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let target = self.root.pointer(&pointer).filter(|_| !pointer.is_empty());
        target.ok_or_else(|| {
            format!(
                "the reference {} points at nothing in the document",
                quoted(reference)
            )
        })
    }

    /// The object at the end of a chain of references.
    pub(crate) fn resolve(&self, mut node: &'a Value) -> Result<&'a Value, Reason> {
        let mut last = "";
        for _ in 0..=limits::REFERENCE_CHAIN {
            let Some(reference) = reference(node) else {
                return Ok(node);
            };
            (last, node) = (reference, self.target(reference)?);
        }
        Err(endless_chain(last))
    }
}

pub(crate) fn endless_chain(at: &str) -> Reason {
    let limit = limits::REFERENCE_CHAIN;
    format!(
        "the references through {} form a loop, or a chain of more than {limit}",
        quoted(at)
    )
}

pub(crate) fn reference(node: &Value) -> Option<&str> {
    node.get("$ref")?.as_str()
}

/// The members of an array. Anything else has none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object. Anything else has none.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

/// A string that says something.
pub(crate) fn text(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}
