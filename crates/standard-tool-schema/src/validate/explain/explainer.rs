//! Asks a validator for its errors, one union at a time.
//!
//! A validator reports a failed union by listing the errors of every branch, which is useless to
//! read and exponential for nested unions. So the schema that is used here hides each union behind
//! `if`, where it fails as one cheap error. We then pick the branch that the value was meant for,
//! and ask only that one.

use std::sync::OnceLock;

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Kind};
use serde_json::{Value, json};
use standard_tool_core::Issue;

use super::{
    issues::{MAX_ISSUES, finish_issues},
    keywords,
    place::Place,
    unevaluated,
    unions::Alternatives,
};
use crate::{
    Budget,
    document::Document,
    node,
    validate::{
        compile::{Origin, compile},
        cost,
    },
    walk,
};

/// Unions within unions. A value is never this deep, so only a long chain of references gets here.
const MAX_DEPTH: usize = 300;
/// The key by which a hidden union names its entry in [`Explainer::unions`].
const UNION: &str = "standard-tool:union";

pub(in crate::validate) struct Explainer {
    origin: Origin,
    plain: Document,
    has_secrets: bool,
    /// The same, with its unions hidden.
    guarded: Document,
    root: Part,
    unions: Vec<Union>,
}

struct Union {
    is_exclusive: bool,
    written: Vec<Value>,
    /// The same branches, as they are asked.
    parts: Vec<Part>,
}

/// A subschema with its unions hidden, compiled when it is first needed.
struct Part {
    schema: Value,
    /// With the whole schema that it was compiled from.
    compiled: OnceLock<Option<(Value, Validator)>>,
}

impl Part {
    fn new(schema: Value) -> Self {
        Self {
            schema,
            compiled: OnceLock::new(),
        }
    }
}

impl Explainer {
    pub(in crate::validate) fn new(schema: &Value, origin: Origin) -> Self {
        let plain = Document::new(schema);
        let mut guarded = plain.clone();
        let mut unions = Vec::new();
        for schema in guarded.schemas_mut() {
            hide_unions(schema, &mut unions);
        }
        Self {
            origin,
            root: Part::new(guarded.root.clone()),
            has_secrets: plain.has_secrets(),
            plain,
            guarded,
            unions,
        }
    }

    /// The issues of a value that `validator` refused.
    pub(in crate::validate) fn issues(&self, value: &Value, validator: &Validator) -> Vec<Issue> {
        let whole = Place::whole(value, self.has_secrets.then_some(&self.plain));
        let mut issues = Vec::new();
        // The whole schema is compiled once in any case, so that is no part of this budget.
        self.compiled(&self.root);
        let explained = Budget::for_value(value, self.plain.size())
            .run(|| self.explain(&self.root, &whole, &mut issues));
        if issues.is_empty() && explained.is_err() {
            issues
                .push(whole.issue("does not fit the schema, which is too intricate to say where"));
        }
        // What a `Document` can't follow, such as a dynamic reference, is left to the validator.
        if issues.is_empty()
            && let Err(error) = validator.validate(value)
        {
            let place = whole.descend(error.instance_path().as_str());
            issues = keywords::describe(&error, &Value::Null, &place);
        }
        finish_issues(issues)
    }

    fn explain(&self, part: &Part, whole: &Place<'_>, issues: &mut Vec<Issue>) {
        let budget = Budget::current();
        if whole.depth >= MAX_DEPTH
            || cost::pay_for_errors(&self.guarded, &part.schema, whole.value).is_err()
        {
            return;
        }
        let Some((schema, validator)) = self.compiled(part) else {
            return;
        };
        let before = issues.len();
        let mut misplaced = Vec::new();
        for error in validator.iter_errors(whole.value) {
            if issues.len() > MAX_ISSUES || budget.is_spent() {
                return;
            }
            let mut place = whole.descend(error.instance_path().as_str());
            let node = failed_node(schema, &error).unwrap_or(&Value::Null);
            match (self.hidden_in(node), error.kind()) {
                (Some(index), _) => {
                    if place.enter_union(index) {
                        self.explain_union(&self.unions[index], &place, issues);
                    }
                }
                (None, Kind::UnevaluatedProperties { unexpected }) => {
                    let fields = unevaluated::sort(unexpected, node, &self.guarded, &place);
                    issues.extend(fields.unknown);
                    if misplaced.len() <= MAX_ISSUES {
                        misplaced.extend(fields.misplaced);
                    }
                }
                (None, _) => issues.extend(keywords::describe(&error, node, &place)),
            }
        }
        if issues.len() == before {
            issues.append(&mut misplaced);
        }
    }

    fn explain_union(&self, union: &Union, place: &Place<'_>, issues: &mut Vec<Issue>) {
        let alternatives = Alternatives::new(&self.plain, &union.written, place);
        if Budget::current().is_spent() {
            return;
        }
        if !alternatives.has_right_kind() {
            issues.push(alternatives.wrong_kind());
            return;
        }
        if union.is_exclusive
            && self.fits_several(union, &alternatives.plausible_branches(), place.value)
        {
            issues.push(alternatives.several_fit());
            return;
        }
        if let Some(issue) = alternatives
            .wrong_tag()
            .or_else(|| alternatives.no_form_begun())
        {
            issues.push(issue);
            return;
        }
        let before = issues.len();
        if let Some(part) = alternatives
            .likeliest_branch()
            .and_then(|branch| union.parts.get(branch))
        {
            self.explain(part, place, issues);
        }
        if issues.len() == before && !Budget::current().is_spent() {
            issues.push(alternatives.wrong_kind());
        }
    }

    fn fits_several(&self, union: &Union, branches: &[usize], value: &Value) -> bool {
        let fits = |branch: &&usize| {
            let compiled = union
                .parts
                .get(**branch)
                .and_then(|part| self.compiled(part));
            compiled.is_some_and(|(_, validator)| validator.is_valid(value))
        };
        branches.len() > 1
            && branches
                .iter()
                .take_while(|_| !Budget::current().is_spent())
                .filter(fits)
                .nth(1)
                .is_some()
    }

    /// The index of the union that a node hides.
    fn hidden_in(&self, node: &Value) -> Option<usize> {
        let index = usize::try_from(node.get(UNION)?.as_u64()?).ok()?;
        (index < self.unions.len()).then_some(index)
    }

    fn compiled<'a>(&self, part: &'a Part) -> Option<&'a (Value, Validator)> {
        let compile = || {
            let schema = self.guarded.standalone(&part.schema);
            _ = Budget::current().spend_on(&schema, cost::COPIES_IN_A_VALIDATOR);
            let validator = compile(&schema, self.origin).ok()?;
            Some((schema, validator))
        };
        part.compiled.get_or_init(compile).as_ref()
    }
}

/// The subschema that holds the keyword of an error.
fn failed_node<'a>(schema: &'a Value, error: &ValidationError<'_>) -> Option<&'a Value> {
    let (node, _keyword) = error.schema_path().as_str().rsplit_once('/')?;
    schema.pointer(node)
}

fn hide_unions(schema: &mut Value, unions: &mut Vec<Union>) {
    let written = ["anyOf", "oneOf"].map(|keyword| (keyword, schema.get(keyword).cloned()));
    for child in walk::subschemas_mut(schema) {
        hide_unions(child, unions);
    }
    let Value::Object(node) = schema else {
        return;
    };
    for (keyword, written) in written {
        let Some(Value::Array(written)) = written else {
            continue;
        };
        let guarded = node::take_list(node, keyword);
        node::also(
            node,
            json!({"if": {keyword: guarded}, "else": false, UNION: unions.len()}),
        );
        unions.push(Union {
            is_exclusive: keyword == "oneOf",
            written,
            parts: guarded.into_iter().map(Part::new).collect(),
        });
    }
}
