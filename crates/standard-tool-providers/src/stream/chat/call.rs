//! One Chat call, and the pieces that it is made of.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::message::add_field;
use crate::stream::{
    arguments::as_text,
    merge::{Object, fields, is_blank, object_in, overlay, overlay_fields, slot, text},
    nesting::Nesting,
    versions::{is_placeholder, settle},
};

/// An entry of a delta's `tool_calls`. What is absent, null or blank is empty here.
pub(super) struct Piece<'a> {
    pub(super) index: Option<u64>,
    pub(super) id: &'a str,
    pub(super) name: &'a str,
    pub(super) arguments: String,
    entry: &'a Value,
}

impl<'a> Piece<'a> {
    pub(super) fn new(entry: &'a Value) -> Self {
        let unless_blank = |value| Some(text(value)).filter(|text| !text.trim().is_empty());
        Self {
            index: entry["index"].as_u64(),
            id: unless_blank(&entry["id"]).unwrap_or_default(),
            name: unless_blank(&entry["function"]["name"]).unwrap_or_default(),
            arguments: as_text(&entry["function"]["arguments"]),
            entry,
        }
    }

    pub(super) fn has_arguments(&self) -> bool {
        !self.arguments.trim().is_empty()
    }

    pub(super) fn opens_object(&self) -> bool {
        self.arguments.trim_start().starts_with('{')
    }
}

/// How far a call's arguments have come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    Blank,
    Open,
    Whole,
}

#[derive(Default)]
pub(super) struct Call {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) last_name_piece: String,
    pub(super) arguments: String,
    /// Once a piece was taken for a snapshot: all the pieces in a row, in case it was none.
    as_deltas: Option<String>,
    /// The position of a call that this one may be another version of.
    pub(super) follows: Option<usize>,
    pub(super) stage: Stage,
    /// Its index among the deltas.
    pub(super) announced: Option<usize>,
    /// How much of its arguments the deltas have had.
    pub(super) shown: usize,
    /// Its pieces have had several ids, so a new one is no sign of a new call.
    pub(super) changes_id: bool,
    /// An id and name that came when it was whole, idly or as the head of a second call.
    pub(super) second_head: Option<(String, String)>,
    /// An earlier call began with the same id and name.
    pub(super) may_repeat: bool,
    /// The position of the call that this one only repeats.
    pub(super) repeats: Option<usize>,
    /// The text after its whole arguments, which should only be another version of them.
    tail: String,
    /// Its other fields, such as a signature.
    rest: Object,
    nesting: Nesting,
}

impl Call {
    /// Adds a piece, and gives the text by which the arguments grew.
    pub(super) fn add<'a>(&mut self, piece: &'a Piece<'_>) -> &'a str {
        if self.id.is_empty() {
            piece.id.clone_into(&mut self.id);
        }
        self.changes_id |= !piece.id.is_empty() && piece.id != self.id;
        if self.name.is_empty() {
            piece.name.clone_into(&mut self.name);
        }
        self.add_rest(piece.entry);

        if self.is_placeholder() && piece.opens_object() && !is_placeholder(&piece.arguments) {
            self.start_over(String::new());
        }
        let mut added = piece.arguments.as_str();
        if let Some(more) = self.beyond_snapshot(piece) {
            let so_far = self.as_deltas.get_or_insert_with(|| self.arguments.clone());
            so_far.push_str(added);
            added = more;
        } else if piece.has_arguments()
            && (self.stage != Stage::Whole || !piece.opens_object())
            && let Some(text) = self.as_deltas.take()
        {
            self.start_over(text);
        } else if let Some(so_far) = &mut self.as_deltas {
            so_far.push_str(added);
        }
        if self.stage == Stage::Whole {
            if !piece.name.is_empty() {
                self.second_head = Some((piece.id.to_owned(), piece.name.to_owned()));
            }
            if !self.tail.is_empty() || !is_placeholder(added) {
                self.tail.push_str(added);
            }
            return "";
        }
        if let Some(end) = self.nesting.find_end(added.as_bytes()) {
            self.stage = Stage::Whole;
            self.tail.push_str(&added[end..]);
            added = &added[..end];
        } else if piece.has_arguments() {
            self.stage = Stage::Open;
        }
        self.arguments.push_str(added);
        added
    }

    /// What a piece has beyond the unfinished arguments, if it begins with all of them.
    pub(super) fn beyond_snapshot<'a>(&self, piece: &'a Piece<'_>) -> Option<&'a str> {
        piece
            .arguments
            .strip_prefix(&self.arguments)
            .filter(|_| self.stage == Stage::Open)
    }

    /// Whether its arguments are an empty object, which some servers send before the real ones.
    pub(super) fn is_placeholder(&self) -> bool {
        self.stage == Stage::Whole
            && self.arguments.len() < 16
            && self.tail.is_empty()
            && is_placeholder(&self.arguments)
    }

    fn start_over(&mut self, text: String) {
        self.nesting = Nesting::default();
        self.stage = match self.nesting.find_end(text.as_bytes()) {
            Some(_) => Stage::Whole,
            None => Stage::Open,
        };
        (self.arguments, self.as_deltas, self.second_head) = (text, None, None);
        self.tail.clear();
    }

    fn add_rest(&mut self, entry: &Value) {
        for (key, value) in fields(entry) {
            match key {
                "index" | "id" => {}
                _ if is_blank(value) => {}
                "function" => {
                    let function = object_in(slot(&mut self.rest, key));
                    overlay_fields(function, value, &["name", "arguments"]);
                }
                "custom" => add_field(slot(&mut self.rest, key), key, value),
                _ => overlay(slot(&mut self.rest, key), value),
            }
        }
    }

    /// A call of a tool that takes free text, which the caller declared by hand.
    pub(super) fn is_custom(&self) -> bool {
        let custom = self.rest.get("custom");
        self.name.is_empty() && custom.is_some_and(|custom| !is_blank(&custom["name"]))
    }

    /// Whether its pieces had nothing of a call, but at most a signature or the like.
    pub(super) fn is_empty(&self) -> bool {
        self.name.is_empty() && self.stage == Stage::Blank && !self.is_custom()
    }

    /// Takes the other fields of a call that is dropped, where it has none of its own.
    pub(super) fn absorb(&mut self, dropped: Self) {
        for (key, value) in dropped.rest {
            self.rest.entry(key).or_insert(value);
        }
    }

    /// `seed` sets the call apart from others, in case it needs an id.
    pub(super) fn finish(mut self, seed: impl Hash) -> Value {
        if !self.tail.trim().is_empty() || !self.arguments.trim_start().starts_with('{') {
            self.arguments.push_str(&self.tail);
            if let Some(settled) = settle(&self.arguments) {
                self.arguments = settled.to_owned();
            }
        }
        let is_custom = self.is_custom();
        if self.id.is_empty() {
            self.id = format!("call_{:016x}", hash_of((seed, &self.name, &self.arguments)));
        }
        let mut entry = Object::new();
        entry.insert("id".to_owned(), self.id.into());
        entry.insert("type".to_owned(), "function".into());
        entry.extend(self.rest);
        if is_custom {
            entry.remove("function");
        } else {
            let function = object_in(slot(&mut entry, "function"));
            function.insert("name".to_owned(), self.name.into());
            function.insert("arguments".to_owned(), self.arguments.into());
        }
        entry.into()
    }
}

/// The same stream gives the same made-up ids.
pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
