//! Where a reference leads. Identifiers, anchors and pointers are the `referencing` crate's work.

use std::{borrow::Cow, cell::OnceCell, collections::HashMap, error::Error, sync::Arc};

use referencing::{Registry, Retrieve, Uri, UriRef};
use serde_json::Value;

use super::draft::Draft;
use crate::{node, walk};

/// The address of a schema that gives none.
const DEFAULT_BASE: &str = "https://schema.invalid/";
/// `referencing` brings the meta-schemas of this host along. They are no part of the schema.
const SPECIFICATIONS: &str = "json-schema.org";

/// The address against which the references of a subschema are resolved.
pub(super) type Base = Arc<Uri<String>>;

/// Resolves the references of one schema.
pub(super) struct Resolver<'a> {
    root: &'a Value,
    draft: referencing::Draft,
    registry: Registry<'a>,
    root_base: Base,
    /// How many dynamic anchors have each name. `$recursiveAnchor` has the empty one.
    dynamic_anchors: OnceCell<HashMap<&'a str, usize>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(root: &'a Value, draft: Draft) -> Result<Self, referencing::Error> {
        let draft = match draft {
            Draft::Four => referencing::Draft::Draft4,
            Draft::Six => referencing::Draft::Draft6,
            Draft::Seven => referencing::Draft::Draft7,
            Draft::Of2019 => referencing::Draft::Draft201909,
            Draft::Of2020 => referencing::Draft::Draft202012,
        };
        let registry = Registry::new()
            .draft(draft)
            .retriever(NothingElsewhere)
            .retrieve_known_draft_meta_schemas(false)
            .add(DEFAULT_BASE, draft.create_resource_ref(root))?
            .prepare()?;
        let outside = registry.resolver(referencing::uri::from_str(DEFAULT_BASE)?);
        let inside = outside.in_subresource(draft.create_resource_ref(root))?;
        Ok(Self {
            root,
            draft,
            root_base: inside.base_uri(),
            registry,
            dynamic_anchors: OnceCell::new(),
        })
    }

    pub(super) fn root_base(&self) -> Base {
        Arc::clone(&self.root_base)
    }

    /// The base within a subschema, which its own identifier may change.
    pub(super) fn enter(&self, outer: &Base, subschema: &Value) -> Base {
        let resource = self.draft.create_resource_ref(subschema);
        let own = resource
            .id()
            .map(|id| self.registry.resolve_uri(&outer.borrow(), id));
        match own {
            Some(Ok(base)) => base,
            _ => Arc::clone(outer),
        }
    }

    /// The target of a reference and the base there, if that is a schema within this one.
    pub(super) fn lookup(&self, base: &Base, reference: &str) -> Option<(&Value, Base)> {
        let resolver = self.registry.resolver(Uri::clone(base));
        let (target, there, _) = resolver.lookup(reference).ok()?.into_inner();
        let there = there.base_uri();
        let is_borrowed = is_specification(&there) && !is_specification(&self.root_base);
        (node::is_schema(target) && !is_borrowed).then_some((target, there))
    }

    /// Whether a dynamic reference has several candidates. With one, it is an ordinary reference.
    pub(super) fn is_ambiguous(&self, anchor: &str) -> bool {
        let counts = self
            .dynamic_anchors
            .get_or_init(|| count_dynamic_anchors(self.root));
        counts.get(anchor).is_some_and(|count| *count > 1)
    }
}

fn is_specification(base: &Base) -> bool {
    base.authority()
        .is_some_and(|at| at.host() == SPECIFICATIONS)
}

fn count_dynamic_anchors(root: &Value) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for node in walk::nodes([root]) {
        let name = match (node.get("$dynamicAnchor"), node.get("$recursiveAnchor")) {
            (Some(Value::String(name)), _) => name.as_str(),
            (_, Some(Value::Bool(true))) => "",
            _ => continue,
        };
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// Never fetches. It answers with no schema, so that only the references to it are lost.
struct NothingElsewhere;

impl Retrieve for NothingElsewhere {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Ok(Value::Null)
    }
}

/// The schema without the identifiers that are no addresses, such as a title. One of them would
/// cost the schema all its references.
pub(super) fn without_false_identifiers(schema: &Value, draft: Draft) -> Cow<'_, Value> {
    let is_false = |keyword: &str, value: &Value| keyword == draft.id() && !is_identifier(value);
    if !walk::any_keyword(schema, &is_false) {
        return Cow::Borrowed(schema);
    }
    let mut copy = schema.clone();
    let mut pending = vec![&mut copy];
    while let Some(schema) = pending.pop() {
        if let Value::Object(node) = schema {
            node.retain(|keyword, value| !is_false(keyword, value));
        }
        pending.extend(walk::subschemas_mut(schema));
    }
    Cow::Owned(copy)
}

fn is_identifier(id: &Value) -> bool {
    // Generators write a node's own pointer here.
    let is_address = |id: &str| !id.starts_with("#/") && UriRef::parse(id).is_ok();
    id.as_str().is_some_and(is_address)
}
