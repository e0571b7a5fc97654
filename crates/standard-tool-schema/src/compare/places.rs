//! The walk: each two places that hold the same value are compared once.

use std::{
    collections::{HashSet, VecDeque},
    ptr,
    rc::Rc,
};

use serde_json::Value;

use super::{
    bare,
    cases::{Case, Cases, Place, Version},
    change::{Both, Change, Flow, Verdict},
    ledger::{At, Evidence, Ledger},
    members::{compare_fields, compare_items},
    pairing::pair,
    proof::{Relation, relate},
    sample::Sampler,
    trail::{Spot, Trail},
    unions::{is_tangled, tags},
    walker::Walker,
    witness::{Among, Showing, Witness},
    wording,
};
use crate::{
    budget::{Budget, Limited},
    document::Document,
    node::Node,
    ops::equality::equal,
    types::Types,
    validate::Checker,
    value::{MAX_DEPTH, size},
};

const ROOT: At = At {
    spot: Spot::ROOT,
    tangle: None,
};
const PAST_LIMIT: &str = "comparing the two schemas takes more steps than the limit allows, \
                          so some of it was left undone";

/// The changes from one version of a schema to the next, the outermost first.
pub fn compare(old: &Value, new: &Value, flow: Flow) -> Vec<Change> {
    if equal(old, new) {
        return Vec::new();
    }
    let schemas = Both::new(flow, old, new);
    match schemas.try_map(read) {
        Ok(read) => {
            let bytes = schemas.map(|schema| size(schema, MAX_DEPTH).unwrap_or(0));
            walk(read.as_ref(), flow, bytes.sender + bytes.receiver)
        }
        Err(reason) => vec![Change {
            path: Trail::default().path(flow, Spot::ROOT),
            verdict: Verdict::Unproven,
            message: format!("the schema changed, and can't be compared: {reason}"),
            example: None,
        }],
    }
}

fn read(schema: &Value) -> Result<(Document, Checker), String> {
    let checker = Checker::new(schema.clone())?;
    let mut document = Document::new(schema);
    match document.unresolved.pop() {
        Some(reason) => Err(reason),
        None => Ok((document, checker)),
    }
}

fn walk(read: Both<&(Document, Checker)>, flow: Flow, bytes: usize) -> Vec<Change> {
    // Large examples must not use up the steps that finding the changes needs.
    let (for_walking, for_examples) = (Budget::for_bytes(bytes), Budget::for_bytes(bytes));
    let (documents, checkers) = (read.map(|it| &it.0), read.map(|it| &it.1));
    let roots = documents.map(|document| vec![&document.root]);
    let mut walker = Walker {
        flow,
        versions: documents.map(|document| Version::new(document, &for_walking)),
        witnesses: Both {
            sender: Witness {
                sampler: Sampler::new(Version::new(documents.sender, &for_examples)),
                budget: &for_examples,
                accepts: checkers.sender,
                refuses: checkers.receiver,
                own: |holders| &holders.sender,
            },
            receiver: Witness {
                sampler: Sampler::new(Version::new(documents.receiver, &for_examples)),
                budget: &for_examples,
                accepts: checkers.receiver,
                refuses: checkers.sender,
                own: |holders| &holders.receiver,
            },
        },
        trail: Trail::default(),
        ledger: Ledger::default(),
        pending: VecDeque::from([(ROOT, roots.clone())]),
    };
    if compare_pending(&mut walker).is_err() {
        walker.ledger.add(ROOT, PAST_LIMIT, Evidence::Suspect(None));
    }

    // What one place allows may depend on another, or a union may have been cut up otherwise.
    let mut whole = Relation::Doubtful;
    if walker.ledger.wants_proof() {
        let budget = Budget::for_bytes(bytes);
        let versions = documents.map(|document| Version::new(document, &budget));
        if let Ok((relation, _)) = relate_whole(&versions, &roots) {
            whole = relation;
        }
    }
    walker.ledger.close(whole, flow, &walker.trail)
}

fn compare_pending(walker: &mut Walker<'_>) -> Limited<()> {
    let mut seen = HashSet::new();
    while let Some((at, places)) = walker.pending.pop_front() {
        walker.versions.sender.budget.spend(1)?;
        if is_trivial(&places) {
            continue;
        }
        let sides = walker.versions.as_ref().zip(places.as_ref());
        let identity = sides.map(|(version, place)| version.identity(place));
        // Only objects are compared at the root, but `#` brings it other values.
        let is_partial = at.spot == Spot::ROOT && is_silent_on_arguments(walker);
        if is_partial || seen.insert((identity, at.tangle)) {
            compare_place(walker, at, &places)?;
            continue;
        }
        // A shared type is described anew at each use.
        let nodes = sides.map(|(version, place)| outermost(version, place));
        if !wording::notes(&nodes.sender, &nodes.receiver).is_empty()
            && let Ok(cases) = sides.try_map(|(version, place)| version.cases(place))
        {
            record_notes(walker, at, &cases);
        }
    }
    Ok(())
}

/// Arguments are an object, also where a schema leaves that unsaid.
fn is_silent_on_arguments(walker: &Walker<'_>) -> bool {
    let documents = walker.versions.as_ref().map(|version| version.document);
    let types = documents.map(|document| document.types(&document.root));
    let is_silent = matches!(
        (types.sender, types.receiver),
        (Types::ANY, Types::ANY | Types::OBJECT) | (Types::OBJECT, Types::ANY)
    );
    is_silent && walker.flow == Flow::Input
}

fn is_trivial(places: &Both<Place<'_>>) -> bool {
    places.sender == places.receiver && places.sender.iter().all(|schema| schema.is_boolean())
}

/// The nodes of a place, and those that they stand for.
fn outermost<'a>(version: &Version<'a>, place: &[&'a Value]) -> Vec<&'a Node> {
    let targets = place.iter().map(|it| version.document.unaliased(it));
    let all = place.iter().copied().chain(targets);
    all.filter_map(Value::as_object).collect()
}

fn record_notes(walker: &mut Walker<'_>, at: At, cases: &Both<Cases<'_>>) {
    // What is forbidden has no words to lose, and is a finding of its own.
    if cases.sender.allow_nothing() || cases.receiver.allow_nothing() {
        return;
    }
    let (old, new) = cases.as_ref().map(nodes_of).old_and_new(walker.flow);
    for message in wording::notes(&old, &new) {
        walker.ledger.add(at, message, Evidence::Words);
    }
}

/// What can be proved of two places as a whole, with the receiver's as a schema.
fn relate_whole<'a>(
    versions: &Both<Version<'a>>,
    places: &Both<Place<'a>>,
) -> Limited<(Relation, Value)> {
    let sides = versions.as_ref().zip(places.as_ref());
    let schemas = sides.try_map(|(version, place)| bare::whole(version, place))?;
    Ok((relate(&schemas, versions.sender.budget)?, schemas.receiver))
}

fn compare_place<'a>(walker: &mut Walker<'a>, mut at: At, places: &Both<Place<'a>>) -> Limited<()> {
    let sides = walker.versions.as_ref().zip(places.as_ref());
    let Ok(mut cases) = sides.try_map(|(version, place)| version.cases(place)) else {
        let message = "changed, and has more alternatives than the limit allows";
        return compare_whole(walker, at, places, message).map(drop);
    };
    if at.spot == Spot::ROOT && is_silent_on_arguments(walker) {
        keep_to_objects(&mut cases);
    }
    let sides = walker.versions.as_ref().zip(cases.as_ref());
    let tangled = sides.try_map(|(version, cases)| is_tangled(version, cases))?;
    if at.tangle.is_none() && (tangled.sender || tangled.receiver) {
        let message = "changed as a whole, in keywords that depend on one another";
        at.tangle = Some(compare_whole(walker, at, places, message)?);
    }

    record_notes(walker, at, &cases);
    let sides = walker.versions.as_ref().zip(cases.as_ref());
    let overviews = sides.try_map(|(version, cases)| bare::overview(version, cases))?;
    let relation = relate(&overviews, walker.versions.sender.budget)?;
    let (old, new) = cases.as_ref().old_and_new(walker.flow);
    let search = (Among::Place(&places.sender), &overviews.receiver);
    walker.record(at, relation, search, || wording::values(old, new));

    for types in [Types::OBJECT, Types::ARRAY] {
        let containers = cases.as_ref().map(|cases| cases.of_type(types));
        if !containers.sender.is_empty() && !containers.receiver.is_empty() {
            compare_containers(walker, at, places, containers, types)?;
        }
    }
    Ok(())
}

fn keep_to_objects(cases: &mut Both<Cases<'_>>) {
    for case in cases.sender.list.iter_mut().chain(&mut cases.receiver.list) {
        case.types = case.types & Types::OBJECT;
    }
}

fn nodes_of<'a>(cases: &Cases<'a>) -> Vec<&'a Node> {
    let mut seen = HashSet::new();
    let parts = cases
        .list
        .iter()
        .flat_map(|case| case.parts.iter().copied());
    let mut nodes: Vec<&Node> = parts.collect();
    nodes.retain(|node| seen.insert(ptr::from_ref(*node)));
    nodes
}

fn compare_whole<'a>(
    walker: &mut Walker<'a>,
    at: At,
    places: &Both<Place<'a>>,
    message: &str,
) -> Limited<Relation> {
    let (relation, receiver) = relate_whole(&walker.versions, places)?;
    let mut example = None;
    if relation == Relation::Doubtful {
        let among = Among::Place(&places.sender);
        example = walker.example(at, among, Showing::RefusedBy(&receiver));
    }
    let tangle = at.tangle.or(Some(relation));
    (walker.ledger).add(At { tangle, ..at }, message, Evidence::Tangle(example));
    Ok(relation)
}

fn compare_containers<'a>(
    walker: &mut Walker<'a>,
    at: At,
    places: &Both<Place<'a>>,
    containers: Both<Vec<&Case<'a>>>,
    types: Types,
) -> Limited<()> {
    let pairing = pair(&walker.versions, containers, types)?;
    for cases in pairing.pairs {
        let sides = walker.versions.as_ref().zip(cases);
        let own = sides.try_map(|(version, case)| bare::own(version, case, types))?;
        let relation = relate(&own, walker.versions.sender.budget)?;
        let (old, new) = cases.old_and_new(walker.flow);
        let search = (Among::Case(cases.sender, types), &own.receiver);
        walker.record(at, relation, search, || wording::container(old, new, types));

        let holders = Rc::new(cases.map(Case::clone));
        if types == Types::OBJECT {
            compare_fields(walker, at, &holders)?;
        } else {
            compare_items(walker, at, &holders);
        }
    }
    compare_unpaired(walker, at, places, pairing.left, types)
}

/// The alternatives that only one version has.
fn compare_unpaired<'a>(
    walker: &mut Walker<'a>,
    at: At,
    places: &Both<Place<'a>>,
    left: Both<Vec<&Case<'a>>>,
    types: Types,
) -> Limited<()> {
    let fates = Both::new(walker.flow, "was removed", "is new");
    for case in left.receiver {
        let name = wording::alternative(case, &tags(&walker.versions.receiver, case)?, types);
        (walker.ledger).add(at, format!("{name} {}", fates.receiver), Evidence::Safe);
    }
    for case in left.sender {
        let Both { sender, receiver } = &walker.versions;
        let name = wording::alternative(case, &tags(sender, case)?, types);
        // Another alternative may accept all that this one did.
        let schemas = Both {
            sender: bare::case(sender, case, types)?,
            receiver: bare::whole(receiver, &places.receiver)?,
        };
        let relation = relate(&schemas, sender.budget)?;
        let search = (Among::Case(case, types), &schemas.receiver);
        walker.record(at, relation, search, || format!("{name} {}", fates.sender));
    }
    Ok(())
}
