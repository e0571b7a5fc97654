use serde_json::{Value, json};
use standard_tool_core::Error;

use crate::{
    document::Document,
    keywords::is_in_place,
    node::{self, Node},
    validate::{Checker, Origin},
};

/// One field of a schema's root object.
#[derive(Debug)]
pub struct Field<'n> {
    pub(super) document: Document,
    pub(super) name: &'n str,
    /// Whether the schema named its draft, so that the changed one does too.
    pub(super) names_draft: bool,
}

/// Why a field can't be changed. No reason quotes a value.
#[derive(Debug)]
pub enum Unfit {
    /// The schema has no such field, but these.
    Missing(Vec<String>),
    /// The changed schema would not say what the tool takes, for this reason.
    Unsound(String),
}

impl Unfit {
    pub(super) fn unsound(reason: &str) -> Self {
        Self::Unsound(reason.to_owned())
    }
}

impl<'n> Field<'n> {
    /// The field of this name, if the root object declares or requires it in any of its forms.
    pub fn find(schema: Value, name: &'n str) -> Result<Self, Unfit> {
        let mut field = Self {
            names_draft: schema.get("$schema").is_some(),
            document: Document::take(schema),
            name,
        };
        if !field.all_names().any(|other| other == name) {
            let mut names: Vec<String> = field.all_names().map(str::to_owned).collect();
            names.sort();
            names.dedup();
            return Err(Unfit::Missing(names));
        }
        match field.document.unresolved.pop() {
            Some(reason) => Err(Unfit::Unsound(reason)),
            None => Ok(field),
        }
    }

    /// The names of the root object's fields, this one's too. A name may come twice.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        self.root_nodes().into_iter().flat_map(node::field_names)
    }

    /// Whether the field's schema, or one within it, has `writeOnly` or the format `password`.
    pub fn is_secret(&self) -> bool {
        self.document.may_hold_secret(&[self.name.into()])
    }

    /// The nodes that may apply to the root object.
    pub(super) fn root_nodes(&self) -> Vec<&Node> {
        self.document.reach(vec![&self.document.root], is_in_place)
    }

    /// A checker of one part of the schema. Its refusals never quote the value.
    pub(super) fn checker(&self, part: &Value) -> Checker {
        let secret = json!({"allOf": [part], "writeOnly": true});
        Checker::trusted(self.document.standalone(&secret), Origin::Written)
    }
}

/// What a checker's refusal says is wrong.
pub(super) fn first_issue(refusal: &Error) -> String {
    match refusal.issues().first() {
        Some(issue) => issue.to_string(),
        None => refusal.to_string(),
    }
}

/// The names that a schema's root object declares or requires in any of its forms. A name may come twice.
pub fn field_names(schema: &Checker) -> Vec<String> {
    let document = schema.document();
    let nodes = document.reach(vec![&document.root], is_in_place);
    nodes
        .into_iter()
        .flat_map(node::field_names)
        .map(str::to_owned)
        .collect()
}
