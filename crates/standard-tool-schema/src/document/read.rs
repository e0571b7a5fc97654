//! Copies a schema into a [`Document`]: the root, and then each target of a reference, once.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ptr,
};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{
    draft::Draft,
    mend::{is_empty_list, mend},
    model::Document,
    plain,
    resolve::{Base, Resolver, without_false_identifiers},
    upgrade::upgrade,
};
use crate::{
    keywords::{self, Holds, Role},
    node::{self, Node},
    ops::names::definition_name,
    walk,
};

impl Document {
    /// Reads a schema.
    pub fn new(schema: &Value) -> Self {
        if is_empty_list(schema) {
            return Self::new(&json!({}));
        }
        let draft = Draft::of(schema);
        let is_reference =
            |keyword: &str, _: &Value| keywords::lookup(keyword).role == Role::Reference;
        if !walk::any_keyword(schema, &is_reference) {
            return Reader::new(schema, draft, None).read();
        }
        let schema = without_false_identifiers(schema, draft);
        let resolver = Resolver::new(&schema, draft).ok();
        Reader::new(&schema, draft, resolver.as_ref()).read()
    }

    /// Reads a schema that the caller has no more use for, which is usually quicker.
    pub fn take(schema: Value) -> Self {
        if plain::is_plain(&schema) {
            plain::into_document(schema)
        } else {
            Self::new(&schema)
        }
    }
}

struct Reader<'a, 'r> {
    root: &'a Value,
    draft: Draft,
    /// Without one, no reference leads anywhere.
    resolver: Option<&'a Resolver<'r>>,
    /// The name of each target that has been met.
    names: HashMap<*const Value, String>,
    taken: HashSet<String>,
    /// The targets that are still to be copied.
    pending: VecDeque<(String, &'a Value, Base)>,
    unresolved: Vec<String>,
}

impl<'a, 'r> Reader<'a, 'r> {
    fn new(root: &'a Value, draft: Draft, resolver: Option<&'a Resolver<'r>>) -> Self {
        Self {
            root,
            draft,
            resolver,
            names: HashMap::new(),
            taken: HashSet::new(),
            pending: VecDeque::new(),
            unresolved: Vec::new(),
        }
    }

    fn read(mut self) -> Document {
        let base = self.resolver.map(Resolver::root_base);
        let root = self.copy(self.root, base.as_ref());
        let mut definitions = Node::new();
        while let Some((name, target, base)) = self.pending.pop_front() {
            definitions.insert(name, self.copy(target, Some(&base)));
        }
        Document {
            root,
            definitions,
            unresolved: self.unresolved,
        }
    }

    fn copy(&mut self, schema: &Value, base: Option<&Base>) -> Value {
        let Value::Object(written) = schema else {
            return schema.clone();
        };
        let mut copy = Node::with_capacity(written.len());
        let mut further_references = Vec::new();
        for (keyword, value) in written {
            let known = keywords::lookup(keyword);
            let is_bookkeeping = known.role == Role::Bookkeeping || keyword == self.draft.id();
            if is_bookkeeping || self.draft.ignores(keyword, value, written) {
                continue;
            }
            if known.role != Role::Reference {
                copy.insert(keyword.clone(), self.copy_held(known.holds, value, base));
                continue;
            }
            match self.follow(keyword, value, base) {
                Ok(local) if copy.contains_key("$ref") => further_references.push(local),
                Ok(local) => _ = copy.insert("$ref".to_owned(), local.into()),
                Err(reason) => self.unresolved.push(reason),
            }
        }
        for reference in further_references {
            node::also(&mut copy, json!({"$ref": reference}));
        }
        mend(&mut copy, written);
        upgrade(&mut copy);
        copy.into()
    }

    /// Copies the value of one keyword.
    fn copy_held(&mut self, holds: Holds, value: &Value, base: Option<&Base>) -> Value {
        match (holds, value) {
            (Holds::NamedSchemas, Value::Object(named)) => named
                .iter()
                .map(|(name, child)| (name.clone(), self.copy_child(child, base)))
                .collect(),
            (Holds::Schema | Holds::Schemas, Value::Array(list)) => list
                .iter()
                .map(|child| self.copy_child(child, base))
                .collect(),
            (Holds::Schema | Holds::Schemas, child) => self.copy_child(child, base),
            _ => value.clone(),
        }
    }

    fn copy_child(&mut self, child: &Value, outer: Option<&Base>) -> Value {
        let base = self
            .resolver
            .zip(outer)
            .map(|(resolver, outer)| resolver.enter(outer, child));
        self.copy(child, base.as_ref())
    }

    /// The reference as the document writes it, or why it leads nowhere.
    fn follow(
        &mut self,
        keyword: &str,
        reference: &Value,
        base: Option<&Base>,
    ) -> Result<String, String> {
        let nowhere = || format!("the reference {reference} leads to nothing within the schema");
        let (Some(text), Some(resolver), Some(base)) = (reference.as_str(), self.resolver, base)
        else {
            return Err(nowhere());
        };
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if keyword != "$ref" && resolver.is_ambiguous(&fragment) {
            return Err(format!(
                "the target of `{keyword}` {reference} depends on the way to it"
            ));
        }
        let (target, there) = resolver.lookup(base, text).ok_or_else(nowhere)?;
        if ptr::eq(target, self.root) {
            return Ok("#".to_owned());
        }
        if let Some(name) = self.names.get(&ptr::from_ref(target)) {
            return Ok(Document::reference_to(name));
        }
        let name = match (fragment.as_ref(), address) {
            ("", "") => self.fresh_name(there.as_str()),
            ("", address) => self.fresh_name(address),
            (fragment, _) => self.fresh_name(fragment),
        };
        self.names.insert(target, name.clone());
        self.pending.push_back((name.clone(), target, there));
        Ok(Document::reference_to(&name))
    }

    /// A name that is not taken, from the last step of a path.
    fn fresh_name(&mut self, path: &str) -> String {
        let last_step = path.rsplit('/').find(|step| !step.is_empty());
        let mut name = definition_name(last_step.unwrap_or("Definition"));
        while self.taken.contains(&name) {
            name = format!("{name}_{}", self.taken.len());
        }
        self.taken.insert(name.clone());
        name
    }
}
