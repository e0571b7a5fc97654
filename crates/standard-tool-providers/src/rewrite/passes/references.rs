//! Keeps a reference where the provider can follow it and inlines it elsewhere, and merges `allOf`.

use serde_json::{Value, json};
use standard_tool::__private::{Types, remove};

use super::json_text;
use crate::rewrite::{
    TooLarge,
    merge::merge,
    rules::{Literals, Objects, References},
    step::{Site, Step, absorb, into_list, into_node, is_annotation},
};

pub(super) fn resolve(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let rules = step.rewriter.rules;
    let merges = !rules.composition
        || (step.site.is_root() && (step.has("$ref") || !step.has("type")))
        || (step.site.is_root() && rules.not_at_root.contains(&"allOf"));
    if !merges {
        if let Some(reference) = step.get("$ref").and_then(Value::as_str).map(str::to_owned) {
            keep(step, reference);
        }
        return Ok(());
    }
    if !step.has("$ref") && !step.has("allOf") {
        return Ok(());
    }
    let written = Value::Object(step.node.clone());
    // The passes use `allOf` too, and theirs is no change to report.
    if step.has("allOf") && step.rewriter.has_all_of {
        step.rewritten("`allOf` is merged");
    }
    // References wait until all else is merged, since one that turns out to stand alone may stay.
    let (mut parts, mut references, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    split(&mut step.node, &mut parts, &mut references);
    loop {
        while let Some(part) = parts.pop() {
            step.is_impossible |= part == false;
            let mut part = into_node(part);
            split(&mut part, &mut parts, &mut references);
            merge(step, part);
        }
        // Asking the same of the same value again adds nothing.
        let here = step.site.inlined.iter().rev().take(step.site.inlined_here);
        references.retain(|reference| {
            !seen.contains(reference) && here.clone().all(|inlined| **inlined != **reference)
        });
        references.dedup();
        if references.is_empty() {
            return Ok(());
        }
        let reference = references.remove(0);
        let is_alone =
            references.is_empty() && step.node.keys().all(|keyword| is_annotation(keyword));
        if is_alone && can_stay(step, &reference) {
            keep(step, reference);
            return Ok(());
        }
        if is_repeat(step, &reference) {
            cut(step, written, &reference, is_alone);
            return Ok(());
        }
        let target = step
            .rewriter
            .document
            .resolve(&reference)
            .cloned()
            .unwrap_or(Value::Bool(true));
        step.rewriter.grow(&target, 1)?;
        step.rewritten(format!("`{}` is inlined", name(&reference)));
        if step.rewriter.cycles.contains_key(&reference) {
            step.site.inlined.push(reference.as_str().into());
            step.site.inlined_here += 1;
        }
        seen.push(reference);
        parts.push(target);
    }
}

/// `parts` is a stack, so the first part goes in last.
fn split(
    node: &mut crate::rewrite::step::Node,
    parts: &mut Vec<Value>,
    references: &mut Vec<String>,
) {
    references
        .extend(remove(node, "$ref").and_then(|reference| Some(reference.as_str()?.to_owned())));
    parts.extend(into_list(remove(node, "allOf")).into_iter().rev());
}

fn name(reference: &str) -> &str {
    reference.strip_prefix("#/$defs/").unwrap_or("Root")
}

fn can_stay(step: &Step<'_, '_>, reference: &str) -> bool {
    let is_recursive = step.rewriter.cycles.contains_key(reference);
    let is_allowed = match step.rewriter.rules.references {
        References::Any | References::Escapable => true,
        References::Acyclic => !is_recursive,
        References::CyclesUnderItems => is_recursive && step.site.under_items,
        References::None => false,
    };
    is_allowed && !step.site.is_root() && (is_recursive || !depends_on_rivals(step, reference))
}

/// A definition is rewritten once for all its uses, so one whose encoding must suit this union can't be shared.
fn depends_on_rivals(step: &Step<'_, '_>, reference: &str) -> bool {
    let (document, rules) = (step.rewriter.document, step.rewriter.rules);
    let may_change_type = |shape: &standard_tool::__private::Shape<'_>| match shape.literals() {
        Some(_) => {
            rules.literals != Literals::Any && shape.types().overlaps(Types::OBJECT | Types::ARRAY)
        }
        None => {
            rules.objects != Objects::Any
                && shape.types().overlaps(Types::OBJECT)
                && shape.properties().is_empty()
        }
    };
    step.site.rivals.overlaps(Types::STRING | Types::ARRAY)
        && document
            .resolve(reference)
            .is_some_and(|target| document.shapes(target).iter().any(may_change_type))
}

fn is_repeat(step: &Step<'_, '_>, reference: &str) -> bool {
    let cycles = step.rewriter.cycles;
    let outer = step.site.inlined.iter().rev().skip(step.site.inlined_here);
    let is_same_cycle = |inlined: &str| {
        cycles
            .get(reference)
            .is_some_and(|cycle| cycles.get(inlined) == Some(cycle))
    };
    outer.into_iter().any(|inlined| {
        **inlined == *reference || (step.rewriter.cuts_early && is_same_cycle(inlined))
    })
}

fn keep(step: &mut Step<'_, '_>, reference: String) {
    if reference != "#" && !step.rewriter.defined.contains_key(&reference) {
        let target = step
            .rewriter
            .document
            .resolve(&reference)
            .cloned()
            .unwrap_or(Value::Bool(true));
        define(step, reference.clone(), reference.clone(), target);
    }
    step.set("$ref", reference.as_str());
    step.plan.reference = Some(reference);
}

fn define(step: &mut Step<'_, '_>, key: String, reference: String, schema: Value) {
    let (path, inlined) = (step.site.path.clone(), vec![reference.as_str().into()]);
    // Definitions reach every provider that takes them whole, as what is under `items` does.
    let site = Site {
        path,
        depth: 1,
        inlined,
        inlined_here: 1,
        rivals: Types::NONE,
        under_items: true,
    };
    step.rewriter.defined.insert(key, reference.clone());
    step.rewriter.pending.push_back((reference, schema, site));
}

/// Ends a cycle that can't be unfolded further: as a definition of its own if cycles are allowed, or else as text.
fn cut(step: &mut Step<'_, '_>, written: Value, reference: &str, is_alone: bool) {
    let (annotations, constraints) = into_node(written)
        .into_iter()
        .partition(|(keyword, _)| is_annotation(keyword));
    step.node = annotations;
    let constraints = Value::Object(constraints);
    if !matches!(
        step.rewriter.rules.references,
        References::Any | References::Escapable
    ) {
        let target = step
            .rewriter
            .document
            .resolve(reference)
            .filter(|_| is_alone)
            .unwrap_or(&constraints);
        return json_text::encode_cycle(step, name(reference), target);
    }
    let key = constraints.to_string();
    let merged = step.rewriter.defined.get(&key).cloned().unwrap_or_else(|| {
        let mut names =
            (step.rewriter.defined.len()..).map(|number| format!("{}_{number}", name(reference)));
        let free = names
            .find(|name| !step.rewriter.document.definitions.contains_key(name))
            .unwrap_or_default();
        format!("#/$defs/{free}")
    });
    if !step.rewriter.defined.contains_key(&key) {
        define(step, key, merged.clone(), constraints);
    }
    absorb(&mut step.node, into_node(json!({"$ref": merged})));
    step.plan.reference = Some(merged);
}

/// Gives a reference a node of its own, where annotations may not stand beside it.
pub(super) fn isolate(step: &mut Step<'_, '_>) {
    let has_company = step.node.len() > 1 || !step.notes.is_empty();
    if !step.rewriter.rules.annotated_references
        && has_company
        && let Some(reference) = step.take("$ref")
    {
        step.set("anyOf", json!([{"$ref": reference}]));
        step.rewritten("the reference is wrapped in `anyOf`, to keep its annotations");
    }
}
