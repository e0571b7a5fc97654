//! Keeps a reference where the provider can follow it and inlines it elsewhere, and merges `allOf`.
//!
//! ```text
//! before   {"allOf": [{"$ref": "#/$defs/Id"}, {"minimum": 1}]}, where Id is {"type": "integer"}
//! after    {"minimum": 1, "type": "integer"}
//! ```
//!
//! `resolve` is the first pass on a node, and needs only `root::detach` to have run. `isolate`
//! is the last, since any other may add a description.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};
use standard_tool_schema::{
    Document, Node, Shape, Types,
    keywords::{self, Role},
    node,
    ops::{
        annotations::{has_only, take_constraints},
        merge::{self, copies, merge},
    },
    value::size,
    walk,
};

use super::json_text;
use crate::rewrite::{
    job::{Definition, Unfolding},
    limits::{MAX_DEPTH, TooLarge},
    rules::{Literals, Objects, References},
    step::Step,
    words::LONGEST_EXCERPT,
};

pub(super) fn resolve(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    if must_merge(step) && step.has_any(&["$ref", "allOf"]) {
        merge_all(step)?;
        merge::finish(&mut step.node);
        return Ok(());
    }
    if let Some(Value::String(reference)) = step.get("$ref").cloned() {
        keep(step, reference);
    }
    Ok(())
}

fn must_merge(step: &Step<'_, '_>) -> bool {
    if !step.rules.composition {
        return true;
    }
    // The root must say by itself that it is an object.
    step.site.is_root()
        && (step.has("$ref") || !step.has("type") || step.rules.not_at_root.contains(&"allOf"))
}

/// What is still to be merged into a node.
#[derive(Default)]
struct Pending {
    /// A stack, so the first member goes in last.
    members: Vec<Value>,
    /// These wait until all else is merged, since one that turns out to stand alone may stay.
    references: VecDeque<String>,
    /// Asking the same of the same value again adds nothing.
    met: HashSet<String>,
}

impl Pending {
    fn take_from(&mut self, node: &mut Node) {
        if let Some(Value::String(reference)) = node::remove(node, "$ref")
            && self.met.insert(reference.clone())
        {
            self.references.push_back(reference);
        }
        self.members
            .extend(node::take_list(node, "allOf").into_iter().rev());
    }
}

fn merge_all(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let written = step.node.clone();
    if step.has("allOf") && step.job.has_written_all_of() {
        step.rewritten("`allOf` is merged");
    }
    let mut pending = Pending::default();
    let (_, inlined_here) = step.site.inlined_around_and_here();
    pending
        .met
        .extend(inlined_here.iter().map(ToString::to_string));
    pending.take_from(&mut step.node);
    loop {
        merge_members(step, &mut pending)?;
        let Some(reference) = pending.references.pop_front() else {
            return Ok(());
        };
        let is_alone = pending.references.is_empty() && has_only(&step.node, &[]);
        if is_alone && can_stay(step, &reference) {
            keep(step, reference);
            return Ok(());
        }
        if is_repeat(step, &reference) {
            cut(step, written, &reference, is_alone);
            return Ok(());
        }
        pending.members.push(inline(step, &reference)?);
    }
}

fn merge_members(step: &mut Step<'_, '_>, pending: &mut Pending) -> Result<(), TooLarge> {
    while let Some(member) = pending.members.pop() {
        step.is_impossible |= member == false;
        let mut member = node::into_node(member);
        pending.take_from(&mut member);
        for (schema, count) in copies(&step.node, &member) {
            step.job.grow(schema, count)?;
        }
        let described = step
            .get("description")
            .and_then(Value::as_str)
            .filter(|_| member.contains_key("description"));
        step.job
            .budget
            .spend_on_text(described.map_or(0, str::len) / 8)?;
        let merged = merge(&mut step.node, member);
        step.is_impossible |= merged.is_impossible;
        if merged.kept_forbidden_property {
            step.loosened("one part of an `allOf` declares a property that another forbids");
        }
    }
    Ok(())
}

/// A copy of a reference's target.
fn inline(step: &mut Step<'_, '_>, reference: &str) -> Result<Value, TooLarge> {
    step.job.grow(
        step.document.resolve(reference).unwrap_or(&node::ANYTHING),
        1,
    )?;
    step.rewritten(format!("`{}` is inlined", name(reference)));
    step.job.inlined.insert(reference.to_owned());
    if step.job.cycles.contains(reference) {
        step.site.inlined.push(reference.into());
        step.site.inlined_here += 1;
    }
    Ok(target_of(step, reference))
}

fn target_of(step: &Step<'_, '_>, reference: &str) -> Value {
    step.document
        .resolve(reference)
        .cloned()
        .unwrap_or(Value::Bool(true))
}

fn name(reference: &str) -> &str {
    Document::name_in(reference).unwrap_or("Root")
}

fn can_stay(step: &Step<'_, '_>, reference: &str) -> bool {
    let is_recursive = step.job.cycles.contains(reference);
    let is_allowed = match step.rules.references {
        References::Any | References::Escapable | References::ThroughOptional => true,
        References::Acyclic => !is_recursive,
        References::CyclesUnderItems => is_recursive && step.site.under_items,
        References::SharedByRequest => !is_recursive || !is_own_alternative(step, reference),
        References::None => false,
    };
    is_allowed && !step.site.is_root() && (is_recursive || !depends_on_rivals(step, reference))
}

/// Whether a definition leads to itself for one and the same value. In a grammar, that is left
/// recursion.
fn is_own_alternative(step: &Step<'_, '_>, reference: &str) -> bool {
    let target = step.document.resolve(reference).into_iter().collect();
    let in_place = |keyword: &str| keywords::lookup(keyword).role == Role::InPlace;
    let reached = step.document.reach(target, in_place);
    reached
        .into_iter()
        .any(|node| node::get(node, "$ref").is_some_and(|other| other == reference))
}

/// A definition is rewritten once for all its uses, so one whose encoding must suit this union
/// can't be shared.
fn depends_on_rivals(step: &Step<'_, '_>, reference: &str) -> bool {
    if !step.site.rivals.overlaps(Types::STRING | Types::ARRAY) {
        return false;
    }
    let may_change_type = |shape: &Shape<'_>| {
        if shape.has_literals() {
            step.rules.literals != Literals::Any && shape.types().overlaps(Types::CONTAINER)
        } else {
            let is_map = shape.types().overlaps(Types::OBJECT) && !shape.has_properties();
            step.rules.objects != Objects::Any && is_map
        }
    };
    let target = step.document.resolve(reference);
    target.is_some_and(|target| step.document.shapes(target).iter().any(may_change_type))
}

/// Whether inlining this would copy it once more than is allowed.
fn is_repeat(step: &Step<'_, '_>, reference: &str) -> bool {
    // One that refers to no other, and takes no more room than its excerpt would, can't multiply.
    let is_small = |target: &Value| {
        size(target, MAX_DEPTH).is_some_and(|bytes| bytes <= LONGEST_EXCERPT)
            && walk::references(target).is_empty()
    };
    if step.job.unfolding == Unfolding::FirstUse && step.job.inlined.contains(reference) {
        return !step.document.resolve(reference).is_some_and(is_small);
    }
    let (inlined_around, _) = step.site.inlined_around_and_here();
    inlined_around.iter().any(|outer| match step.job.unfolding {
        _ if **outer == *reference => true,
        Unfolding::FirstTurn | Unfolding::FirstUse => step.job.cycles.join(reference, outer),
        Unfolding::EachTypeOnce => false,
    })
}

fn keep(step: &mut Step<'_, '_>, reference: String) {
    if reference != "#" && !step.job.defined.contains_key(&reference) {
        let target = target_of(step, &reference);
        define(step, reference.clone(), &reference, target);
    }
    if step.rules.references == References::SharedByRequest {
        let name = name(&reference);
        step.rewritten(format!(
            "`{name}` is defined under a name that no other tool's type has"
        ));
    }
    step.set("$ref", reference.as_str());
    step.plan.reference = Some(reference);
}

/// Adds a definition, which is known by `key` from now on.
fn define(step: &mut Step<'_, '_>, key: String, reference: &str, schema: Value) {
    step.job.defined.insert(key, reference.to_owned());
    step.job.pending.push_back(Definition {
        reference: reference.to_owned(),
        schema,
        site: step.site.of_definition(reference),
    });
}

/// Ends a cycle that can't be unfolded further: as a definition of its own if cycles are allowed,
/// or else as text.
fn cut(step: &mut Step<'_, '_>, written: Node, reference: &str, is_alone: bool) {
    step.node = written;
    let constraints = Value::Object(take_constraints(&mut step.node));
    if !step.rules.references.can_share() {
        let schema = match step.document.resolve(reference) {
            Some(target) if is_alone => target,
            _ => &constraints,
        };
        let kind = if step.job.cycles.contains(reference) {
            "recursive"
        } else {
            "repeated"
        };
        json_text::encode_reference(step, kind, name(reference), schema);
        return;
    }
    let merged = share(step, name(reference), constraints);
    step.set("$ref", merged.as_str());
    step.plan.reference = Some(merged);
}

/// The reference to a schema that a pass has made, which is defined once however often it is needed.
pub(super) fn share(step: &mut Step<'_, '_>, stem: &str, schema: Value) -> String {
    let key = schema.to_string();
    if let Some(known) = step.job.defined.get(&key) {
        return known.clone();
    }
    let fresh = fresh_reference(step, stem);
    define(step, key, &fresh, schema);
    fresh
}

fn fresh_reference(step: &Step<'_, '_>, stem: &str) -> String {
    let mut number = step.job.defined.len();
    while step
        .document
        .definitions
        .contains_key(&format!("{stem}_{number}"))
    {
        number += 1;
    }
    Document::reference_to(&format!("{stem}_{number}"))
}

/// Gives a reference a node of its own, where annotations may not stand beside it.
pub(super) fn isolate(step: &mut Step<'_, '_>) {
    let has_company = step.node.len() > 1 || !step.notes.is_empty();
    if !step.rules.annotated_references
        && has_company
        && let Some(reference) = step.take("$ref")
    {
        step.set("anyOf", json!([{"$ref": reference}]));
        step.rewritten("the reference is wrapped in `anyOf`, to keep its annotations");
    }
}
