//! Converts what a tool's schema reaches, and holds it to the limits.

use std::mem;

use super::{
    convert::Conversion,
    converter::Converter,
    fragment::{Expansion, Fragment, FragmentId, too_large},
    outline::Outline,
};
use crate::{
    document::endless_chain,
    error::{Reason, quoted},
    limits,
};

impl Converter<'_> {
    /// Makes sure that everything an outline reaches is sound, and within the limits.
    pub(crate) fn check(&mut self, outline: &Outline) -> Result<(), Reason> {
        self.convert_pending();
        self.checks += 1;

        // A root is copied in place each time it is used, and a definition only once.
        let mut stack: Vec<_> = outline.roots().map(|id| (id, 0)).collect();
        let mut bytes = outline.weight();
        for (id, _) in &stack {
            bytes += self.fragments[*id].bytes;
        }
        while let Some((id, uncounted)) = stack.pop() {
            if mem::replace(&mut self.fragments[id].visited, self.checks) == self.checks {
                continue;
            }
            let fragment = &self.fragments[id];
            if let Some(reason) = &fragment.fault {
                return Err(reason.clone());
            }
            bytes += uncounted;
            if bytes > limits::SCHEMA_BYTES {
                return Err(too_large());
            }
            for &target in &fragment.references {
                stack.push((target, self.fragments[target].bytes));
            }
            self.document.spend(1 + fragment.references.len())?;
            self.expand(id, 0)?;
        }
        self.check_satisfiable(outline)
    }

    /// A fault is kept with its fragment, so that it costs only the operations that reach it.
    fn convert_pending(&mut self) {
        while let Some((id, schema, mode, scope)) = self.pending.pop() {
            let converted = Conversion::run(self, id, schema, mode, scope);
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
}
