//! The fields that each place in a value may have, and the walk that finds the others.

use std::{collections::HashMap, ops::ControlFlow};

use jsonschema::json::{Array, Json, JsonText, JsonTextNode, Node, Object, SerdeJson};
use serde_json::Value;
use standard_tool_core::{Issue, PathSegment};

use crate::{
    digits,
    validate::MAX_ISSUES,
    value::{MAX_DEPTH, whole_number},
    words::{fold, is_one_edit_apart, phrases::unknown_field},
};

/// Which undeclared fields are refused, in an object that declares some and is silent on others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refuse {
    /// All at the root. Further in, those that are a declared name in another spelling, or one edit away.
    Slips,
    /// All, and a root with an empty `properties` takes none.
    All,
}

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
    /// By the length of the name, and then by the name.
    fields: Vec<Field>,
    is_closed: bool,
    others: PlaceId,
}

#[derive(Debug)]
struct Field {
    name: String,
    folded: String,
    place: PlaceId,
}

impl Form {
    pub(super) fn new(fields: Vec<(&str, PlaceId)>, is_closed: bool, others: PlaceId) -> Self {
        let field = |(name, place): (&str, _)| Field {
            name: name.to_owned(),
            folded: fold(name),
            place,
        };
        let mut fields: Vec<Field> = fields.into_iter().map(field).collect();
        fields.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
        Self {
            fields,
            is_closed,
            others,
        }
    }

    /// Every key of every call comes here. In a short list, comparing lengths settles nearly all.
    #[inline]
    fn field(&self, key: &str) -> Option<&Field> {
        if self.fields.len() <= 16 {
            return self.fields.iter().find(|field| field.name == key);
        }
        let order = |field: &Field| (field.name.len(), field.name.as_str()).cmp(&(key.len(), key));
        self.fields.get(self.fields.binary_search_by(order).ok()?)
    }

    fn refuses(&self, key: &str, refuse: Refuse, is_root: bool) -> bool {
        match refuse {
            _ if !self.is_closed => false,
            Refuse::All => true,
            Refuse::Slips if is_root => !self.fields.is_empty(),
            Refuse::Slips => {
                let folded = fold(key);
                let is_near =
                    |field: &Field| field.folded == folded || is_one_edit_apart(key, &field.name);
                self.fields.iter().any(is_near)
            }
        }
    }
}

/// A tag in the one spelling of its value. An array or an object is no tag.
pub(super) fn tag_key(tag: &Value) -> Option<Value> {
    let tag = &*digits::plain(tag);
    match tag {
        Value::Array(_) | Value::Object(_) => None,
        Value::Number(number) => Some(whole_number(number).map_or(tag.clone(), Value::from)),
        _ => Some(tag.clone()),
    }
}

impl Place {
    fn form_of<'a, F: Json>(&self, object: &impl Object<'a, F>) -> &Form {
        let chosen = self.tagged.as_ref().and_then(|tagged| {
            let tag = object.get(&F::prepare_key(&tagged.field))?;
            // Making a value of a container would copy it.
            if tag.as_object().is_some() || tag.as_array().is_some() {
                return None;
            }
            tagged
                .forms
                .get(*tagged.choices.get(&tag_key(&tag.to_value())?)?)
        });
        chosen.unwrap_or(&self.object)
    }
}

impl Plan {
    /// An issue for each field that is refused. No message names a field of the root that `is_hidden`.
    pub fn strays(
        &self,
        value: &Value,
        refuse: Refuse,
        is_hidden: &dyn Fn(&str) -> bool,
    ) -> Vec<Issue> {
        let mut issues = Vec::new();
        let mut found = |trail: &Trail<'_>, key: &str, form: &Form| {
            let is_root = trail.before.is_none();
            let mut names: Vec<&str> = form
                .fields
                .iter()
                .map(|field| field.name.as_str())
                .collect();
            names.retain(|name| !is_root || !is_hidden(name));
            names.sort_unstable();
            issues.push(Issue::new(unknown_field(key, names.into_iter())).with_path(trail.path()));
            if issues.len() > MAX_ISSUES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        _ = self.visit::<SerdeJson>(0, &value, None, refuse, &mut found);
        issues
    }

    /// Whether JSON text has no field that is refused.
    pub(crate) fn accepts(&self, text: JsonTextNode<'_>, refuse: Refuse) -> bool {
        let mut found = |_: &Trail<'_>, _: &str, _: &Form| ControlFlow::Break(());
        self.visit::<JsonText>(0, &text, None, refuse, &mut found)
            .is_continue()
    }

    /// A value that is nested too deep is the validator's to refuse.
    fn visit<F: Json>(
        &self,
        place: usize,
        value: &F::Node<'_>,
        before: Option<&Trail<'_>>,
        refuse: Refuse,
        found: &mut dyn FnMut(&Trail<'_>, &str, &Form) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let depth = before.map_or(0, |trail| trail.depth + 1);
        let Some(place) = self.places.get(place).filter(|_| depth <= MAX_DEPTH) else {
            return ControlFlow::Continue(());
        };
        if let Some(object) = value.as_object() {
            let form = place.form_of(&object);
            for (key, field) in object.members() {
                let key = key.as_ref();
                let trail = || Trail {
                    before,
                    step: Step::Key(key),
                    depth,
                };
                let inner = match form.field(key) {
                    Some(declared) => declared.place,
                    None if form.refuses(key, refuse, depth == 0) => {
                        found(&trail(), key, form)?;
                        None
                    }
                    None => form.others,
                };
                if let Some(inner) = inner {
                    self.visit::<F>(inner, &field, Some(&trail()), refuse, found)?;
                }
            }
        } else if let Some(array) = value.as_array() {
            for (index, item) in array.elements().enumerate() {
                if let Some(inner) = *place.slots.get(index).unwrap_or(&place.items) {
                    let trail = Trail {
                        before,
                        step: Step::Index(index),
                        depth,
                    };
                    self.visit::<F>(inner, &item, Some(&trail), refuse, found)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// The way to a value. It lives on the stack and borrows its keys, since most walks find nothing.
struct Trail<'a> {
    before: Option<&'a Trail<'a>>,
    step: Step<'a>,
    depth: usize,
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl Trail<'_> {
    fn path(&self) -> Vec<PathSegment> {
        let mut path = self.before.map(Trail::path).unwrap_or_default();
        path.push(match self.step {
            Step::Key(key) => key.into(),
            Step::Index(index) => index.into(),
        });
        path
    }
}
