//! Finds and names the operations of a document.

use serde_json::Value;

use crate::{
    document::{Document, entries, reference, text},
    error::{Reason, quoted},
    names::{Identity, tool_names},
    source::Source,
};

const METHODS: &[&str] = &[
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];
/// What one operation counts for against the limit on an import, besides its text.
const OPERATION_BYTES: usize = 1024;

pub(crate) struct Listing<'a> {
    /// Each with its tool's name.
    pub(crate) operations: Vec<(String, Source<'a>)>,
    /// The paths of which all or a part could not be read.
    pub(crate) unread: Vec<(&'a str, Reason)>,
}

pub(crate) fn is_method(key: &str) -> bool {
    METHODS
        .iter()
        .any(|method| key.eq_ignore_ascii_case(method))
}

pub(crate) fn list<'a>(document: &Document<'a>) -> Result<Listing<'a>, Reason> {
    let mut finder = Finder {
        document,
        found: Vec::new(),
        identities: Vec::new(),
        unread: Vec::new(),
    };
    let written = &document.root["paths"];
    finder.add_paths(written)?;
    // Azure's overloads of one path. Their query only tells them apart, and the parameters make the real one.
    let plain = finder.found.len();
    finder.add_paths(&document.root["x-ms-paths"])?;
    for source in &mut finder.found[plain..] {
        source.path = source.path.split('?').next().unwrap_or_default();
    }
    if reference(written).is_some() {
        match document.resolve(written) {
            Ok(paths) => finder.add_paths(paths)?,
            Err(reason) => finder.unread.push(("paths", reason)),
        }
    }
    let names = tool_names(&finder.identities);
    Ok(Listing {
        operations: names.into_iter().zip(finder.found).collect(),
        unread: finder.unread,
    })
}

struct Finder<'a, 'd> {
    document: &'d Document<'a>,
    found: Vec<Source<'a>>,
    identities: Vec<Identity<'a>>,
    unread: Vec<(&'a str, Reason)>,
}

/// Each method fails only at the limit on the whole import.
impl<'a> Finder<'a, '_> {
    fn add_paths(&mut self, paths: &'a Value) -> Result<(), Reason> {
        for (path, written) in entries(paths) {
            if path.starts_with("x-") || path == "$ref" {
                continue;
            }
            let item = match self.document.resolve(written) {
                Ok(item) => item,
                Err(reason) => {
                    self.unread.push((path, reason));
                    continue;
                }
            };
            self.add_item(path, item, item)?;
            // A path may have operations of its own beside those that it refers to.
            if reference(written).is_some() {
                let has_parameters = written.get("parameters").is_some();
                self.add_item(path, written, if has_parameters { written } else { item })?;
            }
        }
        Ok(())
    }

    /// Adds the operations of `holder`, which share the parameters and servers of `item`.
    fn add_item(
        &mut self,
        path: &'a str,
        holder: &'a Value,
        item: &'a Value,
    ) -> Result<(), Reason> {
        self.document.spend(entries(holder).count())?;
        let additional = &holder["additionalOperations"];
        if [holder, additional]
            .iter()
            .any(|all| !all.is_object() && !all.is_null())
        {
            let reason = "a path must be an object of operations";
            self.unread.push((path, reason.to_owned()));
        }
        // Some generators write any other method beside the standard ones.
        let is_operation = |key: &str, value: &Value| {
            !key.starts_with("x-")
                && value
                    .get("responses")
                    .or(value.get("operationId"))
                    .is_some()
        };
        for (method, operation) in entries(holder) {
            let source = Source {
                method,
                path,
                item,
                operation,
            };
            if is_method(method) {
                self.add(source)?;
            } else if is_operation(method, operation) {
                self.document.spend(OPERATION_BYTES)?;
                let reason = format!(
                    "{} is no method of a path; put it under `additionalOperations`",
                    quoted(method)
                );
                self.unread.push((path, reason));
            }
        }
        for (method, operation) in entries(additional) {
            self.add(Source {
                method,
                path,
                item,
                operation,
            })?;
        }
        Ok(())
    }

    fn add(&mut self, source: Source<'a>) -> Result<(), Reason> {
        let Source {
            method,
            path,
            operation,
            ..
        } = source;
        let of_target = || text(&self.document.resolve(operation).ok()?["operationId"]);
        let id = text(&operation["operationId"]).or_else(of_target);
        let id_bytes = id.map_or(0, str::len);
        self.document
            .spend(OPERATION_BYTES + path.len() + id_bytes)?;
        self.identities.push(Identity { id, method, path });
        self.found.push(source);
        Ok(())
    }
}
