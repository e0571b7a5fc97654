//! Takes one node through the passes, with its subschemas in between, and gathers their plans.

use std::collections::HashSet;

use serde_json::{Value, json};
use standard_tool_schema::{Node, Types, node, ops::annotations::describe, walk};

use super::{
    job::Job,
    limits::{MAX_DEPTH, TooLarge},
    passes::{PASSES, Pass},
    plan::{Branch, Plan},
    site::Site,
    step::Step,
};

/// The keywords whose subschemas get a plan. The others reach only the providers that take
/// composition, and for those no value is encoded, so there is nothing to undo.
const PLANNED: [&str; 5] = [
    "properties",
    "additionalProperties",
    "prefixItems",
    "items",
    "anyOf",
];

/// A rewritten subschema.
pub(super) struct Part {
    pub(super) schema: Value,
    pub(super) plan: Plan,
}

impl Part {
    /// For a place that no value fits, and where something must be declared.
    pub(super) fn placeholder() -> Self {
        Self {
            schema: json!({"type": "null", "description": "No value is valid here."}),
            plan: Plan::default(),
        }
    }
}

/// `None` if no value fits the schema.
pub(super) fn rewrite_node(
    job: &mut Job<'_>,
    schema: Value,
    site: Site,
) -> Result<Option<Part>, TooLarge> {
    if site.depth > MAX_DEPTH {
        return Err(TooLarge);
    }
    job.budget.spend(1 + site.inlined.len() / 8)?;
    job.budget.spend_on_text(site.path.len() * 4)?;
    if schema.is_boolean() && job.source.rules.composition && !site.is_root() {
        let plan = Plan::default();
        return Ok(Some(Part { schema, plan }));
    }
    let mut step = Step::new(job, schema, site);
    for pass in PASSES {
        match pass {
            Pass::Expand(expand) => expand(&mut step)?,
            Pass::Down(down) => down(&mut step),
            _ => {}
        }
    }
    rewrite_children(&mut step)?;
    for pass in PASSES {
        if let Pass::Up(up) = pass {
            up(&mut step);
        }
    }
    Ok(finish(step))
}

fn finish(mut step: Step<'_, '_>) -> Option<Part> {
    if step.is_impossible && !step.site.is_root() {
        return None;
    }
    if step.is_impossible {
        step.loosened("no arguments can fit this schema");
    }
    describe(&mut step.node, &step.notes.join(" "));
    step.job.encodes |= step.plan.has_inverse();
    Some(Part {
        schema: step.node.into(),
        plan: step.plan,
    })
}

fn rewrite_children(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    rewrite_properties(step)?;
    if step
        .get("additionalProperties")
        .is_some_and(Value::is_object)
    {
        let site = step.site.inside("*");
        step.plan.other_fields = Some(rewrite_keyword(step, "additionalProperties", site)?);
    }
    rewrite_slots(step)?;
    if step.get("items").is_some_and(|items| *items != false) {
        let mut site = step.site.inside("*");
        site.under_items = true;
        step.plan.items = Some(rewrite_keyword(step, "items", site)?);
    }
    rewrite_branches(step)?;
    rewrite_unplanned(step)
}

/// Takes a keyword's value and leaves the keyword, so that it keeps its place when it is set again.
fn borrow(step: &mut Step<'_, '_>, keyword: &str) -> Option<Value> {
    let (_, value) = step.node.iter_mut().find(|(name, _)| *name == keyword)?;
    Some(value.take())
}

fn or_placeholder(step: &mut Step<'_, '_>, part: Option<Part>) -> Part {
    if part.is_none() {
        step.loosened("a part that no value fits is declared as null");
    }
    part.unwrap_or_else(Part::placeholder)
}

fn rewrite_keyword(
    step: &mut Step<'_, '_>,
    keyword: &str,
    site: Site,
) -> Result<Box<Plan>, TooLarge> {
    let schema = borrow(step, keyword).unwrap_or_default();
    let part = rewrite_node(step.job, schema, site)?;
    let part = or_placeholder(step, part);
    step.set(keyword, part.schema);
    Ok(Box::new(part.plan))
}

fn rewrite_properties(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let Some(written) = borrow(step, "properties").map(node::into_node) else {
        return Ok(());
    };
    let mut properties = Node::with_capacity(written.len());
    let mut required: Option<HashSet<String>> = None;
    for (name, schema) in written {
        let part = rewrite_node(step.job, schema, step.site.inside(&name))?;
        if part.is_none() {
            let required = required
                .get_or_insert_with(|| node::required(&step.node).map(str::to_owned).collect());
            if !required.contains(&name) {
                step.rewritten(format!("`{name}` is left out, since no value fits it"));
                continue;
            }
        }
        let part = or_placeholder(step, part);
        step.plan.fields.insert(name.clone(), part.plan);
        properties.insert(name, part.schema);
    }
    step.set("properties", properties);
    Ok(())
}

fn rewrite_slots(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let Some(written) = borrow(step, "prefixItems").map(node::into_list) else {
        return Ok(());
    };
    let mut slots = Vec::new();
    for (index, slot) in written.into_iter().enumerate() {
        let part = rewrite_node(step.job, slot, step.site.inside(&index.to_string()))?;
        let part = or_placeholder(step, part);
        step.plan.slots.push(part.plan);
        slots.push(part.schema);
    }
    step.set("prefixItems", slots);
    Ok(())
}

fn rewrite_branches(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let Some(written) = borrow(step, "anyOf").map(node::into_list) else {
        return Ok(());
    };
    let is_planned = !step.rules.composition;
    let rivals = if is_planned {
        rivals_of_each(step, &written)
    } else {
        vec![Types::NONE; written.len()]
    };
    let mut branches = Vec::new();
    for (branch, rivals) in written.into_iter().zip(rivals) {
        let Some(part) = rewrite_node(step.job, branch, step.site.beside(rivals))? else {
            continue;
        };
        if is_planned {
            step.job.budget.spend_on(&part.schema, 1)?;
            step.plan
                .branches
                .push(Branch::new(part.schema.clone(), part.plan));
        }
        branches.push(part.schema);
    }
    step.set("anyOf", branches);
    Ok(())
}

/// For each branch, the types that the other branches are meant for.
fn rivals_of_each(step: &Step<'_, '_>, branches: &[Value]) -> Vec<Types> {
    let mut own_types = Vec::new();
    let mut in_some = Types::NONE;
    let mut in_several = Types::NONE;
    for branch in branches {
        let own = step.document.shapes(branch).intended_types();
        in_several = in_several | (in_some & own);
        in_some = in_some | own;
        own_types.push(own);
    }
    own_types
        .into_iter()
        .map(|own| in_several | in_some.without(own))
        .collect()
}

fn rewrite_unplanned(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    for (keyword, value) in &mut step.node {
        if PLANNED.contains(&keyword.as_str()) {
            continue;
        }
        for child in walk::held_by_mut(keyword, value) {
            let part = rewrite_node(step.job, child.take(), step.site.beside(Types::NONE))?;
            *child = part.unwrap_or_else(Part::placeholder).schema;
        }
    }
    Ok(())
}
