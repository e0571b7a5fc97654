//! The converted schemas of a document, and the checks on how they refer to one another.

use std::{collections::HashMap, mem, ptr, sync::Arc};

use serde_json::{Value, json};
use standard_tool::RawSchema;

use super::{
    Shape,
    convert::Conversion,
    files::{fields_hold_file, file_schema, holds_file},
};
use crate::{
    document::{Document, endless_chain},
    error::{Reason, quoted},
    limits,
    names::{Names, identifier},
};

pub(crate) type FragmentId = usize;

/// What a schema describes, which decides what is taken out of it and what a binary string is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Input,
    Output,
    /// A whole multipart body.
    Multipart,
    /// One field of a multipart body.
    Part,
}

/// A schema that is needed where the document gives none.
#[derive(Clone, Copy)]
pub(crate) enum Stock {
    Any,
    Null,
    String,
    Object,
    File,
}

#[derive(Default)]
pub(crate) struct Fragment {
    pub(super) schema: Value,
    /// Its key in `$defs`. It is empty until something refers to it.
    pub(super) name: String,
    pub(super) references: Vec<FragmentId>,
    /// The references that apply to the fragment's own value, and not to a property or an item of it.
    pub(super) in_place: Vec<FragmentId>,
    pub(super) bytes: usize,
    fault: Option<Reason>,
    expansion: Option<Expansion>,
    /// The last check that came by.
    visited: usize,
}

/// What following a fragment's in-place references comes to.
#[derive(Clone, Copy)]
struct Expansion {
    schemas: usize,
    chain: usize,
}

pub(crate) struct Converter<'a> {
    pub(super) document: &'a Document<'a>,
    fragments: Vec<Fragment>,
    known: HashMap<(*const Value, Mode), FragmentId>,
    /// A queue and not recursion, since references may run thousands deep.
    pending: Vec<(FragmentId, &'a Value, Mode)>,
    input_names: Names,
    output_names: Names,
    patterns: HashMap<&'a str, bool>,
    checks: usize,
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
        let stock = stock.into_iter().chain([file_schema()]);
        Self {
            document,
            fragments: stock
                .map(|schema| Fragment {
                    schema,
                    ..Fragment::default()
                })
                .collect(),
            known: HashMap::new(),
            pending: Vec::new(),
            input_names: Names::default(),
            output_names: Names::default(),
            patterns: HashMap::new(),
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
        Ok(*self
            .known
            .entry((ptr::from_ref(schema), mode))
            .or_insert_with(|| {
                self.pending.push((self.fragments.len(), schema, mode));
                self.fragments.push(Fragment::default());
                self.fragments.len() - 1
            }))
    }

    /// The `$ref` that leads to a fragment, which is named after `pointer` if it has no name yet.
    pub(super) fn reference_to(&mut self, id: FragmentId, pointer: &str, mode: Mode) -> String {
        let name = &mut self.fragments[id].name;
        if name.is_empty() {
            let wanted = identifier(
                pointer
                    .strip_prefix("#/components/schemas/")
                    .unwrap_or(pointer),
            );
            let names = if mode == Mode::Output {
                &mut self.output_names
            } else {
                &mut self.input_names
            };
            *name = names.unique(if wanted.is_empty() { "Schema" } else { &wanted });
        }
        format!("#/$defs/{name}")
    }

    /// Whether the validator can run a pattern. Documents carry patterns in the dialect of their server's language.
    pub(super) fn compiles(&mut self, pattern: &'a str) -> bool {
        *self
            .patterns
            .entry(pattern)
            .or_insert_with(|| RawSchema::new(json!({"pattern": pattern})).is_ok())
    }

    /// Makes sure that everything a shape reaches is sound, and within the limits.
    pub(crate) fn check(&mut self, shape: &Shape) -> Result<(), Reason> {
        while let Some((id, schema, mode)) = self.pending.pop() {
            let converted = Conversion::run(self, id, schema, mode);
            let name = mem::take(&mut self.fragments[id].name);
            self.fragments[id] = match converted {
                Ok(fragment) => Fragment { name, ..fragment },
                Err(reason) => Fragment {
                    name,
                    fault: Some(reason),
                    ..Fragment::default()
                },
            };
        }

        self.checks += 1;
        let mut stack: Vec<_> = shape.roots().collect();
        let mut bytes = shape.text_len()
            + stack
                .iter()
                .map(|&id| self.fragments[id].bytes)
                .sum::<usize>();
        let mut roots = stack.len();
        while let Some(id) = stack.pop() {
            // A root is copied in place each time it is used, and was counted above.
            let is_root = stack.len() < roots;
            roots = roots.min(stack.len());
            let fragment = &mut self.fragments[id];
            if mem::replace(&mut fragment.visited, self.checks) == self.checks {
                continue;
            }
            if let Some(reason) = &fragment.fault {
                return Err(reason.clone());
            }
            bytes += if is_root { 0 } else { fragment.bytes };
            if bytes > limits::SCHEMA_BYTES {
                return Err(too_large());
            }
            stack.extend(&fragment.references);
            self.document.spend(1 + fragment.references.len())?;
            self.expand(id, 0)?;
        }
        Ok(())
    }

    /// Follows the references that a validator would follow without moving on in the value. A loop of them never
    /// ends, and a few dozen that each name the next one twice come to billions.
    fn expand(&mut self, id: FragmentId, depth: usize) -> Result<Expansion, Reason> {
        let known = self.fragments[id].expansion;
        if depth + known.map_or(0, |known| known.chain) > limits::REFERENCE_CHAIN {
            return Err(endless_chain(&self.fragments[id].name));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let mut total = Expansion {
            schemas: 1,
            chain: 0,
        };
        for index in 0..self.fragments[id].in_place.len() {
            self.document.spend(1)?;
            let next = self.expand(self.fragments[id].in_place[index], depth + 1)?;
            total = Expansion {
                schemas: total.schemas + next.schemas,
                chain: total.chain.max(next.chain + 1),
            };
            if total.schemas > limits::SCHEMAS_PER_VALUE {
                let (name, limit) = (quoted(&self.fragments[id].name), limits::SCHEMAS_PER_VALUE);
                return Err(format!(
                    "the schema {name} expands to more than {limit} schemas for one value"
                ));
            }
        }
        self.fragments[id].expansion = Some(total);
        Ok(total)
    }

    pub(crate) fn into_fragments(self) -> Arc<[Fragment]> {
        self.fragments.into()
    }
}

pub(super) fn too_large() -> Reason {
    format!(
        "its schema is larger than {} MiB with the definitions that it reaches",
        limits::SCHEMA_BYTES / limits::MIB
    )
}
