//! Turns a refusal into issues that a model can act on.
//!
//! A validator reports a failed union by listing the errors of every branch, which is useless to read and exponential
//! for nested unions. So the schema that is used here hides each union behind `if`, where it fails as one cheap error.
//! We then pick the branch that the value was meant for, and ask only that one.

mod keywords;
pub(crate) mod phrases;
mod unions;

use std::{collections::HashSet, sync::OnceLock};

use jsonschema::Validator;
use serde_json::{Value, json};

use super::{
    document::Document,
    validator::{Origin, compile},
    walk::{also, remove, subschemas_mut},
};
use crate::{Issue, PathSegment};

/// Past this many, the search stops and a last issue says so.
const MAX_ISSUES: usize = 1000;
/// Unions within unions. A value is never this deep, so only a reference loop gets here.
const MAX_DEPTH: usize = 300;
/// The key by which a hidden union names its entry in [`Explainer::unions`].
const UNION: &str = "standard-tool:union";

pub(super) struct Explainer {
    origin: Origin,
    plain: Document,
    guarded: Document,
    root: Part,
    unions: Vec<Union>,
}

struct Union {
    exclusive: bool,
    /// Each branch as written, and as it is asked.
    branches: Vec<(Value, Part)>,
}

/// A subschema with its unions hidden, compiled when it is first needed.
struct Part {
    node: Value,
    compiled: OnceLock<Option<(Value, Validator)>>,
}

/// A value that is being explained, and its place in the whole.
struct Place<'a> {
    value: &'a Value,
    path: Vec<PathSegment>,
    depth: usize,
}

impl Explainer {
    pub(super) fn new(schema: &Value, origin: Origin) -> Self {
        let plain = Document::new(schema);
        let (mut guarded, mut unions) = (plain.clone(), Vec::new());
        for node in std::iter::once(&mut guarded.root).chain(guarded.definitions.values_mut()) {
            hide_unions(node, &mut unions);
        }
        Self {
            origin,
            root: Part::new(guarded.root.clone()),
            plain,
            guarded,
            unions,
        }
    }

    /// The issues of a value that `validator` refused.
    pub(super) fn issues(&self, value: &Value, validator: &Validator) -> Vec<Issue> {
        let (whole, mut issues) = (
            Place {
                value,
                path: Vec::new(),
                depth: 0,
            },
            Vec::new(),
        );
        self.explain(&self.root, &whole, &mut issues);
        // What a `Document` can't follow, such as a dynamic reference, is left to the validator that gave the verdict.
        if let Some(error) = issues
            .is_empty()
            .then(|| validator.validate(value).err())
            .flatten()
        {
            keywords::describe(
                &error,
                &Value::Null,
                &whole.descend(error.instance_path().as_str()),
                &mut issues,
            );
        }
        let is_cut = issues.len() > MAX_ISSUES;
        issues.truncate(MAX_ISSUES);
        let mut seen = HashSet::new();
        issues.retain(|issue| seen.insert(issue.clone()));
        issues.extend(
            is_cut.then(|| Issue::new(format!("only the first {MAX_ISSUES} issues are listed"))),
        );
        issues
    }

    fn explain(&self, part: &Part, whole: &Place<'_>, issues: &mut Vec<Issue>) {
        let Some((schema, validator)) = self.compiled(part).filter(|_| whole.depth < MAX_DEPTH)
        else {
            return;
        };
        for error in validator.iter_errors(whole.value) {
            if issues.len() > MAX_ISSUES {
                return;
            }
            let place = whole.descend(error.instance_path().as_str());
            let parent = error
                .schema_path()
                .as_str()
                .rsplit_once('/')
                .and_then(|(parent, _)| schema.pointer(parent));
            let node = parent.unwrap_or(&Value::Null);
            match node
                .get(UNION)
                .and_then(|index| self.unions.get(usize::try_from(index.as_u64()?).ok()?))
            {
                Some(union) => self.explain_union(union, &place, issues),
                None => keywords::describe(&error, node, &place, issues),
            }
        }
    }

    fn compiled<'a>(&self, part: &'a Part) -> Option<&'a (Value, Validator)> {
        let compile = || {
            let schema = self.guarded.standalone(&part.node);
            let validator = compile(&schema, self.origin).ok()?;
            Some((schema, validator))
        };
        part.compiled.get_or_init(compile).as_ref()
    }
}

impl Part {
    fn new(node: Value) -> Self {
        Self {
            node,
            compiled: OnceLock::new(),
        }
    }
}

fn hide_unions(schema: &mut Value, unions: &mut Vec<Union>) {
    let written = ["anyOf", "oneOf"].map(|keyword| (keyword, schema.get(keyword).cloned()));
    subschemas_mut(schema).for_each(|child| hide_unions(child, unions));
    let Value::Object(node) = schema else { return };
    for (keyword, written) in written {
        if let (Some(Value::Array(written)), Some(Value::Array(guarded))) =
            (written, remove(node, keyword))
        {
            also(
                node,
                json!({"if": {keyword: guarded}, "else": false, UNION: unions.len()}),
            );
            let branches = written
                .into_iter()
                .zip(guarded.into_iter().map(Part::new))
                .collect();
            unions.push(Union {
                exclusive: keyword == "oneOf",
                branches,
            });
        }
    }
}

impl Place<'_> {
    /// Follows a JSON pointer. The value tells whether `0` is an index or a key.
    fn descend(&self, pointer: &str) -> Self {
        let (mut value, mut path) = (self.value, self.path.clone());
        for step in pointer.split('/').skip(1) {
            let (inner, segment) = match (value, step.parse::<usize>()) {
                (Value::Array(items), Ok(index)) => (items.get(index), PathSegment::Index(index)),
                _ => {
                    let key = step.replace("~1", "/").replace("~0", "~");
                    (value.get(&key), PathSegment::Key(key))
                }
            };
            value = inner.unwrap_or(value);
            path.push(segment);
        }
        Self {
            value,
            path,
            depth: self.depth + 1,
        }
    }

    fn issue(&self, message: impl Into<String>) -> Issue {
        Issue::new(message).with_path(self.path.iter().cloned())
    }

    fn issue_at(&self, key: &str, message: impl Into<String>) -> Issue {
        Issue::new(message).with_path(self.path.iter().cloned().chain([key.into()]))
    }
}
