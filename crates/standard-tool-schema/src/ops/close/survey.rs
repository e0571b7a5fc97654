//! Goes through the places of a schema's values, from the root inward.
//!
//! A place is known by the schemas that apply there, so a recursive schema has only a few. The
//! branches of a union pool their names, unless a tag tells which one a value is meant for.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ptr,
};

use serde_json::Value;

use super::{
    gather::{Gatherer, Kind, Part, Site},
    plan::{Form, Place, PlaceId, Plan, Tagged},
};
use crate::{
    Budget,
    document::Document,
    node::{self, ANYTHING, Node},
};

/// Hears of each form of an object: its nodes, and its names if it is closed.
pub(super) type Observer<'o, 'a> = &'o mut dyn FnMut(&[Part<'a>], Option<&[&'a str]>);

/// The fields that a schema declares, for refusing the others.
pub(crate) fn plan(document: &Document) -> Plan {
    survey(document, &mut |_, _| {}).0
}

/// The plan, and whether every place was seen.
pub(super) fn survey<'a>(document: &'a Document, observer: Observer<'_, 'a>) -> (Plan, bool) {
    // What a lost reference leads to may declare any field.
    if !document.unresolved.is_empty() {
        return (Plan::default(), false);
    }
    let root = Site {
        schema: &document.root,
        is_certain: true,
    };
    // A small schema can have a vast number of places. Those that the budget leaves unseen stay open.
    let budget = Budget::for_schema(document);
    let mut survey = Survey {
        document,
        gatherer: Gatherer::new(document),
        budget: budget.clone(),
        observer,
        ids: HashMap::new(),
        pending: VecDeque::new(),
        is_at_root: true,
    };
    _ = budget.run(|| survey.place_of(vec![root], true));
    let mut plan = Plan::default();
    while let Some(sites) = survey.pending.pop_front() {
        let Ok(Some(place)) = budget.run(|| survey.place(&sites)) else {
            return (plan, false);
        };
        plan.places.push(place);
        survey.is_at_root = false;
    }
    (plan, true)
}

struct Survey<'a, 'o> {
    document: &'a Document,
    gatherer: Gatherer<'a>,
    budget: Budget,
    observer: Observer<'o, 'a>,
    ids: HashMap<Vec<(*const Value, bool)>, usize>,
    pending: VecDeque<Vec<Site<'a>>>,
    is_at_root: bool,
}

impl<'a> Survey<'a, '_> {
    /// The place where these sites apply. `is_described` is false if what holds the place may be
    /// free-form.
    fn place_of(&mut self, mut sites: Vec<Site<'a>>, is_described: bool) -> PlaceId {
        self.spend(sites.len())?;
        for site in &mut sites {
            site.schema = self.document.unaliased(site.schema);
        }
        let gatherer = &mut self.gatherer;
        sites.retain(|site| {
            gatherer.allows(site.schema, Kind::Object) || gatherer.allows(site.schema, Kind::Array)
        });
        if sites.is_empty() {
            return None;
        }
        if !is_described {
            sites.push(Site {
                schema: &ANYTHING,
                is_certain: false,
            });
        }
        let key_of = |site: &Site<'_>| (ptr::from_ref(site.schema), site.is_certain);
        let mut seen = HashSet::new();
        sites.retain(|site| seen.insert(key_of(site)));
        let mut key = Vec::from_iter(seen);
        key.sort_unstable();
        let next = self.ids.len();
        let id = *self.ids.entry(key).or_insert(next);
        if id == next {
            self.pending.push_back(sites);
        }
        Some(id)
    }

    /// `None` once the steps are spent.
    fn place(&mut self, sites: &[Site<'a>]) -> Option<Place> {
        let mut place = Place::default();
        let arrays = self.sites_for(sites, Kind::Array);
        if !arrays.is_empty() {
            self.add_items(&mut place, &arrays)?;
        }
        let objects = self.sites_for(sites, Kind::Object);
        let parts = self.gatherer.parts(&objects, Kind::Object, None);
        let Some(tag) = self.gatherer.tag(&parts) else {
            place.object = self.form(&objects, &parts)?;
            return Some(place);
        };
        // An object that lacks a required tag is refused for that.
        if !tag.is_required {
            place.object = self.form(&objects, &parts)?;
        }
        let mut forms = Vec::new();
        for schema in tag.branches {
            let is_certain = true;
            let sites = [&[Site { schema, is_certain }], objects.as_slice()].concat();
            let parts = self.gatherer.parts(&sites, Kind::Object, Some(tag.union));
            forms.push(self.form(&sites, &parts)?);
        }
        place.tagged = Some(Tagged {
            field: tag.field.to_owned(),
            choices: tag.choices,
            forms,
        });
        Some(place)
    }

    /// The sites that a value of this kind may fit. A lone one is all that describes the value.
    fn sites_for(&mut self, sites: &[Site<'a>], kind: Kind) -> Vec<Site<'a>> {
        let mut fitting = sites.to_vec();
        fitting.retain(|site| self.gatherer.allows(site.schema, kind));
        if let [only] = fitting.as_mut_slice() {
            only.is_certain = true;
        }
        fitting
    }

    fn spend(&self, steps: usize) -> Option<()> {
        self.budget.spend(steps).ok()
    }

    fn add_items(&mut self, place: &mut Place, sites: &[Site<'a>]) -> Option<()> {
        let parts = self.gatherer.parts(sites, Kind::Array, None);
        let is_described = self.gatherer.describe(sites, Kind::Array);
        let lengths = parts
            .iter()
            .map(|part| node::list(part.node, "prefixItems").len());
        let slot_count = lengths.max().unwrap_or(0);
        for index in 0..=slot_count {
            self.spend(parts.len())?;
            let sites = parts.iter().flat_map(|part| item_sites(*part, index));
            place.items = self.place_of(sites.collect(), is_described);
            if index < slot_count {
                place.slots.push(place.items);
            }
        }
        Some(())
    }

    fn form(&mut self, sites: &[Site<'a>], parts: &[Part<'a>]) -> Option<Form> {
        // At the root, an empty list of properties is how a tool says that it takes none.
        let lists_properties = |part: &Part<'_>| part.node.contains_key("properties");
        let takes_none = self.is_at_root
            && parts.iter().all(|part| part.is_certain)
            && parts.iter().any(lists_properties);
        let is_described = takes_none || self.gatherer.describe(sites, Kind::Object);
        let is_closed = is_described && !parts.iter().any(|part| welcomes_others(part.node));

        let (names, mut declared) = declarations(parts);
        (self.observer)(parts, is_closed.then_some(&names));
        let mut with_others = parts.to_vec();
        with_others.retain(|part| !other_sites(*part, None).is_empty());

        let mut fields = Vec::new();
        self.spend(parts.len())?;
        for name in names {
            self.spend(1 + with_others.len())?;
            let mut sites = declared.remove(name).unwrap_or_default();
            for part in &with_others {
                sites.extend(other_sites(*part, Some(name)));
            }
            fields.push((name, self.place_of(sites, is_described)));
        }
        let others = with_others.iter().flat_map(|part| other_sites(*part, None));
        let others = self.place_of(others.collect(), is_described);
        Some(Form::new(fields, is_closed, others))
    }
}

/// The names of the fields in order, and the schemas that are declared for each.
fn declarations<'a>(parts: &[Part<'a>]) -> (Vec<&'a str>, HashMap<&'a str, Vec<Site<'a>>>) {
    let mut names = Vec::new();
    let mut declared: HashMap<&str, Vec<Site<'_>>> = HashMap::new();
    for &Part { node, is_certain } in parts {
        for name in node::field_names(node) {
            if !declared.contains_key(name) {
                names.push(name);
                declared.insert(name, Vec::new());
            }
        }
        for (name, schema) in node::entries(node, "properties") {
            let site = Site { schema, is_certain };
            declared.entry(name).or_default().push(site);
        }
    }
    (names, declared)
}

/// Whether a node has anything to say for the keys that it doesn't declare, short of "none".
fn welcomes_others(node: &Node) -> bool {
    node.iter().any(|(keyword, value)| match keyword.as_str() {
        "additionalProperties" | "unevaluatedProperties" => *value != false,
        "patternProperties" => !node::is_blank(value),
        "propertyNames" => !node::allows_any_key(value),
        // A listed object is declared, with whatever keys it has.
        "const" | "enum" => true,
        _ => false,
    })
}

/// What a node may apply to a key that it doesn't declare. Patterns are not matched, so each may.
fn other_sites<'a>(Part { node, is_certain }: Part<'a>, key: Option<&str>) -> Vec<Site<'a>> {
    let possible = |schema| Site {
        schema,
        is_certain: false,
    };
    let patterned = node::entries(node, "patternProperties");
    let mut sites: Vec<Site<'a>> = patterned.map(|(_, schema)| possible(schema)).collect();
    if key.is_some_and(|key| node::property(node, key).is_some()) {
        return sites;
    }
    let is_certain = is_certain && sites.is_empty();
    match node::get(node, "additionalProperties") {
        Some(Value::Bool(false)) => {}
        Some(schema) => sites.push(Site { schema, is_certain }),
        None => match node::get(node, "unevaluatedProperties") {
            Some(Value::Bool(false)) => {}
            Some(schema) => sites.push(possible(schema)),
            // A key that matches no pattern may hold anything.
            None if !sites.is_empty() => sites.push(possible(&ANYTHING)),
            None => {}
        },
    }
    sites
}

fn item_sites(Part { node, is_certain }: Part<'_>, index: usize) -> Vec<Site<'_>> {
    let slot = node::list(node, "prefixItems").get(index);
    let own = slot.or(node::get(node, "items"));
    let mut sites = Vec::from_iter(own.map(|schema| Site { schema, is_certain }));
    for keyword in ["contains", "unevaluatedItems"] {
        let is_certain = false;
        sites.extend(node::get(node, keyword).map(|schema| Site { schema, is_certain }));
    }
    sites
}
