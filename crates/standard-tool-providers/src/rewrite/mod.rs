//! Rewrites a schema to fit a provider's [`Rules`].
//!
//! Each node goes through the passes in `BEFORE`, then its children are rewritten, then it goes through `AFTER`. A pass
//! looks at one node. If it changes how a value is written, it leaves an [`Inverse`](plan::Inverse) in the node's plan.

mod ambiguity;
mod children;
mod cycles;
mod merge;
mod openapi;
mod overlap;
mod passes;
pub(crate) mod plan;
pub(crate) mod rules;
mod step;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};
use standard_tool::{
    __private::{Document, Shape, Types, size, subschemas},
    ConversionError, Tool,
};

use self::{
    overlap::{Comparison, Silence},
    plan::Plan,
    rules::{References, Rules},
    step::{Node, Site, Step},
};
use crate::FindingKind;

/// How many bytes inlining and merging may add to one tool's schema.
const MAX_GROWTH: usize = 4 << 20;
/// Types that refer to one another unfold factorially. Past this, each cycle is cut at its first turn.
const MAX_UNFOLDING: usize = 64 << 10;
const MAX_DEPTH: usize = 100;

/// The schema is past a limit.
pub(crate) struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "with its references expanded, the schema grows by over {} MiB or past {MAX_DEPTH} levels",
            MAX_GROWTH >> 20
        )
    }
}

pub(crate) type Change = (String, FindingKind, String);

/// A rewritten schema, and what decoding needs.
pub(crate) struct Rewritten {
    /// In JSON Schema, whatever the provider's spelling.
    pub(crate) declared: Document,
    /// By reference, the root's being `#`. Empty if no value is encoded.
    pub(crate) plans: HashMap<String, Plan>,
    /// From each forbidden key to its stand-in.
    pub(crate) keys: HashMap<String, String>,
    pub(crate) changes: Vec<Change>,
    pub(crate) recipe: Recipe,
}

/// All that a rewrite depends on, beside the schema.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub(crate) rules: &'static Rules,
    /// How many optional properties must be spelled as required and nullable, to fit a limit.
    pub(crate) as_null: usize,
}

impl Rewritten {
    /// The schema as it is sent.
    pub(crate) fn into_schema(self) -> Value {
        let Document {
            root: mut schema,
            definitions,
            ..
        } = self.declared;
        if let (false, Some(root)) = (definitions.is_empty(), schema.as_object_mut()) {
            root.insert("$defs".to_owned(), definitions.into());
        }
        if self.recipe.rules.openapi {
            openapi::respell(&mut schema);
        }
        schema
    }
}

/// The tool's input schema, as it is rewritten.
pub(crate) fn document_of(tool: &Tool) -> Result<Document, ConversionError> {
    Ok(Document::take(
        tool.input_json_schema()?
            .unwrap_or_else(|| serde_json::json!({"type": "object"})),
    ))
}

pub(crate) fn rewrite(document: &Document, recipe: Recipe) -> Result<Rewritten, TooLarge> {
    let document = &*passes::root::detach(document);
    let cycles = cycles::find(document, Document::references);
    let attempt =
        |cuts_early, room| Rewriter::new(document, recipe, &cycles, cuts_early, room).run(recipe);
    if cycles.is_empty() {
        return attempt(false, MAX_GROWTH);
    }
    attempt(false, MAX_UNFOLDING).or_else(|TooLarge| attempt(true, MAX_GROWTH))
}

/// What the passes share while one tool is rewritten.
struct Rewriter<'d> {
    document: &'d Document,
    rules: Rules,
    /// The cycle that each recursive reference is part of.
    cycles: &'d HashMap<String, usize>,
    comparison: Comparison<'d>,
    cuts_early: bool,
    /// Bytes that the schema may still grow by.
    room: usize,
    as_null: usize,
    /// Every property name in the document.
    names: HashSet<&'d str>,
    has_all_of: bool,
    keys: HashMap<String, String>,
    /// The definitions still to be rewritten, each with its reference and the site of its first use.
    pending: VecDeque<(String, Value, Site)>,
    /// The reference that each definition got, by its own reference or, for one that a pass made, by its text.
    defined: HashMap<String, String>,
    encodes: bool,
    changes: Vec<Change>,
}

impl<'d> Rewriter<'d> {
    fn new(
        document: &'d Document,
        Recipe { rules, as_null }: Recipe,
        cycles: &'d HashMap<String, usize>,
        cuts_early: bool,
        room: usize,
    ) -> Self {
        let nodes = nodes(document);
        let (names, has_all_of) = (
            property_names(&nodes),
            nodes.iter().any(|node| node.get("allOf").is_some()),
        );
        let keys = rules
            .keys
            .map(|rule| rule.rename_keys(names.iter().copied()))
            .unwrap_or_default();
        // A renamed key must be found again in the arguments, which takes a single schema for each object.
        let rules = Rules {
            composition: rules.composition && keys.is_empty(),
            ..*rules
        };
        let (pending, defined, changes) = Default::default();
        let comparison = Comparison::new(document, Silence::Anything);
        Self {
            document,
            rules,
            cycles,
            comparison,
            cuts_early,
            room,
            as_null,
            names,
            has_all_of,
            keys,
            pending,
            defined,
            encodes: false,
            changes,
        }
    }

    fn run(mut self, recipe: Recipe) -> Result<Rewritten, TooLarge> {
        for reason in &self.document.unresolved {
            self.report(
                "",
                FindingKind::Loosened,
                format!("{reason}, so any value is declared there"),
            );
        }
        let site = Site {
            inlined: vec!["#".into()],
            inlined_here: 1,
            ..Site::default()
        };
        let (root, plan) = self
            .node(self.document.root.clone(), site)?
            .or_placeholder();
        let (mut definitions, mut plans) = (Map::new(), HashMap::from([("#".to_owned(), plan)]));
        while let Some((reference, schema, site)) = self.pending.pop_front() {
            let (schema, plan) = self.node(schema, site)?.or_placeholder();
            definitions.insert(reference.trim_start_matches("#/$defs/").to_owned(), schema);
            plans.insert(reference, plan);
        }
        if !self.encodes {
            plans.clear();
        }
        let declared = Document {
            root,
            definitions,
            unresolved: Vec::new(),
        };
        let mut rewritten = Rewritten {
            declared,
            plans,
            keys: self.keys,
            changes: self.changes,
            recipe,
        };
        if self.rules.references == References::Escapable {
            passes::escapes::add(&mut rewritten);
        }
        ambiguity::report(&mut rewritten);
        Ok(rewritten)
    }

    fn node(&mut self, schema: Value, site: Site) -> Result<Part, TooLarge> {
        if site.depth > MAX_DEPTH {
            return Err(TooLarge);
        }
        if schema.is_boolean() && self.rules.composition && !site.is_root() {
            return Ok(Part::Schema(schema, Plan::default()));
        }
        let mut step = Step {
            rewriter: self,
            site,
            is_impossible: schema == false,
            node: step::into_node(schema),
            plan: Plan::default(),
            notes: Vec::new(),
            was_type_list: false,
            meaningful_nulls: Vec::new(),
        };
        passes::expand(&mut step)?;
        passes::BEFORE.iter().for_each(|pass| pass(&mut step));
        children::rewrite(&mut step)?;
        passes::AFTER.iter().for_each(|pass| pass(&mut step));
        if step.is_impossible && !step.site.is_root() {
            return Ok(Part::Impossible);
        }
        if step.is_impossible {
            step.loosened("no arguments can fit this schema");
        }
        let Step {
            mut node,
            plan,
            notes,
            ..
        } = step;
        step::describe(&mut node, &notes.join(" "));
        self.encodes |= !plan.before.is_empty() || !plan.after.is_empty();
        Ok(Part::Schema(node.into(), plan))
    }

    fn report(&mut self, path: &str, kind: FindingKind, message: String) {
        self.changes.push((path.to_owned(), kind, message));
    }

    /// Accounts for `copies` more copies of a schema.
    fn grow(&mut self, schema: &Value, copies: usize) -> Result<(), TooLarge> {
        let bytes = size(schema, 4 * MAX_DEPTH).and_then(|bytes| bytes.checked_mul(copies));
        self.room = bytes
            .and_then(|bytes| self.room.checked_sub(bytes))
            .ok_or(TooLarge)?;
        Ok(())
    }

    /// A property name for an encoding, which nothing in the document uses.
    fn fresh(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.names.contains(name.as_str()) || self.keys.values().any(|key| *key == name) {
            name.push('_');
        }
        name
    }

    /// The types that a schema is meant for.
    fn types(&self, schema: &Value) -> Types {
        self.document.shapes(schema).iter().map(intended).collect()
    }
}

/// A rewritten subschema.
#[allow(
    clippy::large_enum_variant,
    reason = "it is only returned, and nearly always as the large variant"
)]
enum Part {
    Schema(Value, Plan),
    Impossible,
}

impl Part {
    /// For the places where something must be declared.
    fn or_placeholder(self) -> (Value, Plan) {
        match self {
            Self::Schema(schema, plan) => (schema, plan),
            Self::Impossible => (
                serde_json::json!({"type": "null", "description": "No value is valid here."}),
                Plan::default(),
            ),
        }
    }
}

/// People leave out `type` beside `properties` or `items`, and mean an object or an array.
fn implied(node: &Node) -> Option<Types> {
    let has_any = |keywords: &[&str]| {
        node.keys()
            .any(|keyword| keywords.contains(&keyword.as_str()))
    };
    let object = has_any(&["properties", "additionalProperties", "patternProperties"])
        .then_some(Types::OBJECT);
    object.or_else(|| has_any(&["items", "prefixItems"]).then_some(Types::ARRAY))
}

fn intended(shape: &Shape<'_>) -> Types {
    match shape.types() {
        Types::ANY => shape
            .parts()
            .iter()
            .find_map(|part| implied(part))
            .unwrap_or(Types::ANY),
        types => types,
    }
}

/// Every subschema of a document.
pub(crate) fn nodes(document: &Document) -> Vec<&Value> {
    let mut all: Vec<&Value> = document
        .definitions
        .values()
        .chain([&document.root])
        .collect();
    let mut next = 0;
    while let Some(node) = all.get(next).copied() {
        all.extend(subschemas(node));
        next += 1;
    }
    all
}

fn property_names<'a>(nodes: &[&'a Value]) -> HashSet<&'a str> {
    let declared = nodes
        .iter()
        .filter_map(|node| node.get("properties")?.as_object())
        .flatten();
    let required = nodes
        .iter()
        .filter_map(|node| node.get("required")?.as_array())
        .flatten();
    declared
        .map(|(name, _)| name.as_str())
        .chain(required.filter_map(Value::as_str))
        .collect()
}
