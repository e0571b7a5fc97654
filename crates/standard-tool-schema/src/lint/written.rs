//! A schema as it was written, beside the same schema as it is understood.

use serde_json::Value;

use super::{
    fault::{Fault, Rule},
    fix,
    places::{self, Place},
};
use crate::{
    Document,
    node::{self, Node},
    value::{MAX_DEPTH, size},
};

/// Reading keeps this keyword in every draft, and no verdict depends on it.
const MARK: &str = "$comment";
/// A chain of references can make a path of any length. Only its end is shown.
const MOST_STEPS: usize = 32;

/// A schema with its author's spelling.
#[derive(Debug)]
pub struct Written<'a> {
    /// The whole schema.
    pub root: &'a Value,
    /// Its subschemas, the root first.
    pub places: Vec<Place<'a>>,
    /// What it means. Each node is marked with its [place](Self::place_of).
    pub document: Document,
    /// The pointer of the schema itself.
    base: &'a str,
}

impl<'a> Written<'a> {
    /// Reads the schema that stands at the pointer `base`. `None` if it nests too deep.
    pub fn new(root: &'a Value, base: &'a str) -> Option<Self> {
        size(root, MAX_DEPTH)?;
        let mut written = Self {
            root,
            places: places::find(root),
            document: Document::default(),
            base: "",
        };
        let mut marked = root.clone();
        for index in 0..written.places.len() {
            if let Some(Value::Object(node)) = marked.pointer_mut(&written.pointer(index)) {
                node.insert(MARK.to_owned(), index.to_string().into());
            }
        }
        written.document = Document::take(marked);
        written.base = base;
        Some(written)
    }

    /// The subschemas that have keywords, each with its index.
    pub fn nodes(&self) -> impl Iterator<Item = (usize, &'a Node)> {
        let places = self.places.iter().enumerate();
        places.filter_map(|(index, place)| Some((index, place.node()?)))
    }

    /// Where a node of the document was written.
    pub fn place_of(&self, node: &Node) -> Option<usize> {
        let index = node::get(node, MARK)?.as_str()?.parse().ok()?;
        (index < self.places.len()).then_some(index)
    }

    /// A place, and then those on the way back to the root.
    pub fn way_out(&self, index: usize) -> impl Iterator<Item = &Place<'a>> {
        std::iter::successors(self.places.get(index), |place| {
            self.places.get(place.outer?)
        })
    }

    /// The JSON Pointer of a place.
    pub fn pointer(&self, index: usize) -> String {
        let mut steps = Vec::new();
        for place in self.way_out(index) {
            steps.push(place.pointer_steps());
            if place.keyword == "$ref" {
                break;
            }
        }
        steps.push(self.base.to_owned());
        steps.reverse();
        steps.concat()
    }

    /// The JSON Pointer of one of a place's keywords.
    pub fn pointer_to(&self, index: usize, keyword: &str) -> String {
        fix::within(&self.pointer(index), keyword)
    }

    /// The value that a place describes, such as `items.*.qty`.
    pub fn path(&self, index: usize) -> String {
        let all = self.way_out(index).filter_map(Place::value_step);
        let mut steps: Vec<&str> = all.take(MOST_STEPS + 1).collect();
        if let Some(first) = steps.get_mut(MOST_STEPS) {
            *first = "…";
        }
        steps.reverse();
        steps.join(".")
    }

    /// A fault of a place.
    pub fn fault(
        &self,
        index: usize,
        rule: Rule,
        message: impl Into<String>,
        fix: String,
    ) -> Fault {
        Fault {
            rule,
            path: self.path(index),
            message: message.into(),
            fix,
        }
    }
}
