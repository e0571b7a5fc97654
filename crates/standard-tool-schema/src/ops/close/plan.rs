//! The fields that each place in a value may have, and the walk that finds the others.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use standard_tool_core::{Issue, PathSegment};

use crate::{
    validate::MAX_ISSUES,
    value::{MAX_DEPTH, whole_number},
    words::phrases::unknown_field,
};

/// An index into [`Plan::places`]. `None` is a place that nothing describes.
pub(super) type PlaceId = Option<usize>;

/// What a schema declares, for each place in its values. The default refuses nothing.
#[derive(Debug, Default)]
pub struct Plan {
    /// The root comes first.
    pub(super) places: Vec<Place>,
}

#[derive(Debug, Default)]
pub(super) struct Place {
    /// For an object without a known tag.
    pub(super) object: Form,
    pub(super) tagged: Option<Tagged>,
    pub(super) slots: Vec<PlaceId>,
    pub(super) items: PlaceId,
}

/// One form of an object for each branch of a union that a field's value chooses.
#[derive(Debug)]
pub(super) struct Tagged {
    pub(super) field: String,
    /// From a [tag](tag_key) to its form.
    pub(super) choices: HashMap<Value, usize>,
    pub(super) forms: Vec<Form>,
}

#[derive(Debug, Default)]
pub(super) struct Form {
    pub(super) fields: BTreeMap<String, PlaceId>,
    pub(super) is_closed: bool,
    pub(super) others: PlaceId,
}

/// A tag in the one spelling of its value. An array or an object is no tag.
pub(super) fn tag_key(tag: &Value) -> Option<Value> {
    match tag {
        Value::Array(_) | Value::Object(_) => None,
        Value::Number(number) => Some(whole_number(number).map_or(tag.clone(), Value::from)),
        _ => Some(tag.clone()),
    }
}

impl Place {
    fn form_of(&self, object: &Value) -> &Form {
        let chosen = self.tagged.as_ref().and_then(|tagged| {
            let tag = tag_key(object.get(&tagged.field)?)?;
            tagged.forms.get(*tagged.choices.get(&tag)?)
        });
        chosen.unwrap_or(&self.object)
    }
}

impl Plan {
    /// An issue for each field that nothing declares.
    pub fn strays(&self, value: &Value) -> Vec<Issue> {
        let mut walk = Walk {
            plan: self,
            path: Vec::new(),
            issues: Vec::new(),
        };
        walk.visit(Some(0), value);
        walk.issues
    }
}

struct Walk<'a> {
    plan: &'a Plan,
    path: Vec<Step<'a>>,
    issues: Vec<Issue>,
}

/// A step that borrows its key, since most walks find nothing.
#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Walk<'a> {
    fn visit(&mut self, place: PlaceId, value: &'a Value) {
        let Some(place) = place.and_then(|id| self.plan.places.get(id)) else {
            return;
        };
        match value {
            Value::Object(fields) => {
                let form = place.form_of(value);
                for (key, field) in fields {
                    match form.fields.get(key) {
                        Some(inner) => self.enter(Step::Key(key), *inner, field),
                        None if form.is_closed => self.refuse(key, form),
                        None => self.enter(Step::Key(key), form.others, field),
                    }
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let inner = place.slots.get(index).unwrap_or(&place.items);
                    self.enter(Step::Index(index), *inner, item);
                }
            }
            _ => {}
        }
    }

    /// A value that is nested too deep is the validator's to refuse.
    fn enter(&mut self, step: Step<'a>, place: PlaceId, value: &'a Value) {
        if self.path.len() < MAX_DEPTH {
            self.path.push(step);
            self.visit(place, value);
            self.path.pop();
        }
    }

    fn refuse(&mut self, key: &str, form: &Form) {
        if self.issues.len() > MAX_ISSUES {
            return;
        }
        let path = self.path.iter().map(|step| match *step {
            Step::Key(key) => PathSegment::from(key),
            Step::Index(index) => PathSegment::from(index),
        });
        let message = unknown_field(key, form.fields.keys().map(String::as_str));
        self.issues
            .push(Issue::new(message).with_path(path.chain([key.into()])));
    }
}
