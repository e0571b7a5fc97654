//! Keeps the fragments of a document: one for each schema and mode, with its name.

use std::{collections::HashMap, ptr, sync::Arc};

use serde_json::{Value, json};
use standard_tool_schema::document::openapi::Speller;

use super::{
    files::{fields_hold_file, file_schema, holds_file, untyped_schema},
    fragment::{Fragment, FragmentId, Mode, Scope, Stock},
};
use crate::{
    document::Document,
    error::Reason,
    names::{Names, identifier},
    parse, reference,
};

pub(crate) struct Converter<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) fragments: Vec<Fragment>,
    known: HashMap<(*const Value, Mode, Scope), FragmentId>,
    /// The fragments for input, by the `$ref` that leads to each.
    pub(super) by_reference: HashMap<String, FragmentId>,
    /// A queue and not recursion, since references may run thousands deep.
    pub(super) pending: Vec<(FragmentId, &'a Value, Mode, Scope)>,
    /// The start of a reference to one of the document's named schemas.
    definitions: &'static str,
    input_names: Names,
    output_names: Names,
    pub(super) speller: Speller,
    pub(super) checks: usize,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(document: &'a Document<'a>) -> Self {
        // In the order of `Stock`.
        let stock = [
            json!({}),
            json!({"type": "null"}),
            json!({"type": "string"}),
            json!({"type": "object"}),
        ];
        let untyped_list = json!({"type": "array", "items": untyped_schema()});
        let files = [file_schema(), untyped_schema(), untyped_list];
        let stock = stock.into_iter().chain(files);
        Self {
            document,
            fragments: stock
                .map(|schema| Fragment {
                    schema,
                    ..Fragment::default()
                })
                .collect(),
            known: HashMap::new(),
            by_reference: HashMap::new(),
            pending: Vec::new(),
            definitions: if parse::is_swagger(document.root) {
                "#/definitions/"
            } else {
                "#/components/schemas/"
            },
            input_names: Names::default(),
            output_names: Names::default(),
            speller: Speller::default(),
            checks: 0,
        }
    }

    pub(crate) fn stock(&self, stock: Stock) -> FragmentId {
        stock as FragmentId
    }

    /// The fragment for a schema of the document. It is converted by the next [`check`](Self::check).
    pub(crate) fn fragment(&mut self, schema: &'a Value, mode: Mode) -> Result<FragmentId, Reason> {
        let mode = match mode {
            Mode::Multipart if !fields_hold_file(self.document, schema)? => Mode::Input,
            Mode::Part if !holds_file(self.document, schema)? => Mode::Input,
            mode => mode,
        };
        Ok(self.fragment_of(schema, mode, Scope::Itself))
    }

    pub(super) fn fragment_of(
        &mut self,
        schema: &'a Value,
        mode: Mode,
        scope: Scope,
    ) -> FragmentId {
        let next = self.fragments.len();
        let id = *self
            .known
            .entry((ptr::from_ref(schema), mode, scope))
            .or_insert(next);
        if id == next {
            self.pending.push((id, schema, mode, scope));
            self.fragments.push(Fragment::default());
        }
        id
    }

    /// The `$ref` that leads to a fragment, which is named after `pointer` if it has no name yet.
    pub(super) fn reference_to(&mut self, id: FragmentId, pointer: &str, mode: Mode) -> String {
        let name = &mut self.fragments[id].name;
        if name.is_empty() {
            let shown = self.document.shown(pointer);
            let wanted = identifier(match reference::read_linked(pointer) {
                Some(_) => reference::last_name(&shown),
                None => shown.strip_prefix(self.definitions).unwrap_or(&shown),
            });
            let names = if mode == Mode::Output {
                &mut self.output_names
            } else {
                &mut self.input_names
            };
            *name = names.unique(if wanted.is_empty() { "Schema" } else { &wanted });
            if mode != Mode::Output {
                self.by_reference
                    .insert(standard_tool_schema::Document::reference_to(name), id);
            }
        }
        standard_tool_schema::Document::reference_to(name)
    }

    pub(crate) fn into_fragments(self) -> Arc<[Fragment]> {
        self.fragments.into()
    }
}
