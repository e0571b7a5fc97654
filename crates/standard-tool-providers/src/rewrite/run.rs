//! Takes a whole schema through the passes.

use std::collections::HashMap;

use serde_json::Value;
use standard_tool_schema::{Budget, Document, Node, walk};

use super::{
    cycles::Cycles,
    descend::{Part, rewrite_node},
    job::{Job, Unfolding},
    limits::TooLarge,
    passes::{LOOK_ALIKE, PASSES, Pass},
    rewritten::{Change, Recipe, Rewritten},
    site::Site,
    source::Source,
};
use crate::FindingKind;

/// Fits a schema to a recipe's rules. The same schema and recipe always give the same result.
pub(crate) fn rewrite(document: &Document, recipe: Recipe) -> Result<Rewritten, TooLarge> {
    Budget::for_schema(document).run(|| choose(document, recipe))?
}

fn choose(document: &Document, recipe: Recipe) -> Result<Rewritten, TooLarge> {
    let rewritten = run_passes(document, recipe, false)?;
    let is_narrowing = |change: &Change| change.kind == FindingKind::Narrowed;
    let is_clash = |change: &Change| change.message == LOOK_ALIKE;
    match recipe.rules.if_narrowed {
        Some(rules) if rewritten.changes.iter().any(is_narrowing) => {
            run_passes(document, Recipe { rules, ..recipe }, false)
        }
        _ if rewritten.changes.iter().any(is_clash) => {
            let named = Budget::current().try_half(|| run_passes(document, recipe, true));
            Ok(named.ok().and_then(Result::ok).unwrap_or(rewritten))
        }
        _ => Ok(rewritten),
    }
}

fn run_passes(
    document: &Document,
    recipe: Recipe,
    names_alternatives: bool,
) -> Result<Rewritten, TooLarge> {
    let mut source = Source::new(document, recipe);
    source.names_alternatives = names_alternatives;
    for reason in &document.unresolved {
        let message = format!("{reason}, so any value is declared there");
        source
            .changes
            .push(Change::new("", FindingKind::Loosened, message));
    }
    for pass in PASSES {
        if let Pass::Prepare(prepare) = pass {
            prepare(&mut source);
        }
    }

    let cycles = Cycles::find(&source.document, walk::references);
    let attempt = |unfolding| rewrite_nodes(Job::new(&source, &cycles, unfolding));
    let mut result = attempt(Unfolding::EachTypeOnce);
    if !cycles.is_empty() {
        result = result.or_else(|_| attempt(Unfolding::FirstTurn));
    }
    // A strict tool is better sent without strict mode than as JSON text.
    if !source.rules.is_strict() && !source.rules.references.can_share() {
        result = result.or_else(|_| attempt(Unfolding::FirstUse));
    }
    let mut rewritten = result?;
    for pass in PASSES {
        if let Pass::Finish(finish) = pass {
            finish(&mut rewritten);
        }
    }
    Ok(rewritten)
}

/// The schema as it is sent, but in JSON Schema whatever the provider's spelling.
pub(crate) fn json_schema(rewritten: Rewritten) -> Value {
    let mut schema = rewritten.declared.into_schema();
    for pass in PASSES {
        if let Pass::Name(name) = pass {
            name(&mut schema, rewritten.recipe.rules);
        }
    }
    schema
}

/// The schema as it is sent.
pub(crate) fn spell(rewritten: Rewritten) -> Value {
    let rules = rewritten.recipe.rules;
    let mut schema = json_schema(rewritten);
    for pass in PASSES {
        if let Pass::Spell(spell) = pass {
            spell(&mut schema, rules);
        }
    }
    schema
}

/// Rewrites the root, and then each definition that is still referred to.
fn rewrite_nodes(mut job: Job<'_>) -> Result<Rewritten, TooLarge> {
    let written = job.source.document.root.clone();
    let root = rewrite_node(&mut job, written, Site::root())?.unwrap_or_else(Part::placeholder);
    let mut plans = HashMap::from([("#".to_owned(), root.plan)]);
    let mut definitions = Node::new();
    while let Some(definition) = job.pending.pop_front() {
        let part = rewrite_node(&mut job, definition.schema, definition.site)?
            .unwrap_or_else(Part::placeholder);
        let name = Document::name_in(&definition.reference).unwrap_or_default();
        definitions.insert(name.to_owned(), part.schema);
        plans.insert(definition.reference, part.plan);
    }
    if !job.encodes {
        plans.clear();
    }
    Ok(Rewritten {
        declared: Document {
            root: root.schema,
            definitions,
            unresolved: Vec::new(),
        },
        plans,
        keys: job.source.keys.clone(),
        changes: job.changes,
        recipe: job.source.recipe,
    })
}
