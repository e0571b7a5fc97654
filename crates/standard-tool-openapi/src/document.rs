//! Following references within a document and its files.

use std::cell::{Cell, OnceCell};

use serde_json::Value;

use crate::{
    error::{Reason, quoted},
    limits, parse,
    reference::{self, File},
    schema::Hierarchy,
};

/// What looking at one schema counts for against [`limits::IMPORT_BYTES`].
pub(crate) const VISIT: usize = 16;

pub(crate) struct Document<'a> {
    pub(crate) root: &'a Value,
    /// What references to files lead to. There are none unless the document came from a file.
    files: &'a [File],
    /// Before OpenAPI 3.1, what stands beside a `$ref` constrains nothing.
    pub(crate) ignores_siblings: bool,
    pub(crate) is_3_2: bool,
    pub(crate) hierarchy: OnceCell<Hierarchy<'a>>,
    spent: Cell<usize>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(root: &'a Value, files: &'a [File]) -> Self {
        let is_3_0 = parse::version(root).is_some_and(|version| version.starts_with("3.0"));
        Self {
            root,
            files,
            ignores_siblings: is_3_0 || parse::is_swagger(root),
            is_3_2: parse::version(root).is_some_and(|version| version.starts_with("3.2")),
            hierarchy: OnceCell::new(),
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
        self.target_within(reference, &mut { limits::REFERENCE_CHAIN })
    }

    /// A pointer may lead through other references, as when `components` is a file. Each of those
    /// takes one of the `hops`.
    fn target_within(&self, written: &str, hops: &mut usize) -> Result<&'a Value, Reason> {
        self.spend(written.len() / VISIT)?;
        let (mut node, fragment) = self.file_of(written)?;
        let nothing = || {
            let shown = quoted(&self.shown(written));
            format!("the reference {shown} points at nothing in the document")
        };
        let pointer = reference::pointer(fragment);
        if pointer.is_empty() && std::ptr::eq(node, self.root) {
            return Err(nothing());
        }
        for step in reference::steps(&pointer) {
            node = loop {
                if let Some(next) = node.pointer(step) {
                    break next;
                }
                let through = reference(node).filter(|_| *hops > 0).ok_or_else(nothing)?;
                *hops -= 1;
                node = self.target_within(through, hops)?;
            };
        }
        Ok(node)
    }

    /// The tree that a reference starts from, and its fragment.
    fn file_of<'r>(&self, written: &'r str) -> Result<(&'a Value, &'r str), Reason> {
        if let Some(fragment) = reference::within(self.root, written) {
            return Ok((self.root, fragment));
        }
        if let Some((number, fragment)) = reference::read_linked(written)
            && let Some(file) = self.files.get(number)
        {
            return match &file.tree {
                _ if number == reference::ROOT => Ok((self.root, fragment)),
                Ok(tree) => Ok((tree, fragment)),
                Err(reason) => Err(reason.clone()),
            };
        }
        Err(format!(
            "the external reference {} is never fetched; bundle the document into one file first",
            quoted(written)
        ))
    }

    /// A reference as a person would write it.
    pub(crate) fn shown(&self, written: &str) -> String {
        let linked = reference::read_linked(written);
        match linked.and_then(|(number, fragment)| Some((self.files.get(number)?, fragment))) {
            Some((file, "")) => file.name.clone(),
            Some((file, fragment)) => format!("{}#{fragment}", file.name),
            None => written.to_owned(),
        }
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
        Err(endless_chain(&self.shown(last)))
    }

    /// A Media Type object, which OpenAPI 3.2 lets be a reference. A broken one has no schema.
    pub(crate) fn media(&self, node: &'a Value) -> &'a Value {
        self.resolve(node).unwrap_or(node)
    }

    /// Each security scheme that can be read.
    pub(crate) fn security_schemes(&self) -> impl Iterator<Item = &'a Value> {
        let lists = reference::SECURITY_SCHEMES.into_iter();
        lists
            .filter_map(|list| self.resolve(self.target(list).ok()?).ok())
            .flat_map(entries)
            .filter_map(|(_, scheme)| self.resolve(scheme).ok())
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
