//! Sorts the pieces of Chat calls into calls.
//!
//! OpenAI gives each call an index, and its id and name once. Compatible servers leave out, repeat
//! or change each of these, so a piece is first matched with a call by whatever it has, and then
//! tested for signs that it begins another:
//!
//! ```text
//! {index: 0, id: "a", name: "f", arguments: '{"x":'}    begins a call
//! {index: 0, id: "b",            arguments: '1}'}       continues it, though the id has changed
//! {index: 0, id: "c", name: "f", arguments: '{"x":2}'}  begins another, since the first is whole
//! {index: 1, id: "c", name: "f", arguments: '{"x":2}'}  repeats that one, and is dropped
//! ```

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{
    call::{Call, Piece, Stage},
    name,
};
use crate::{
    Bound,
    stream::{
        delta::Progress,
        fault::Fault,
        versions::{extends, is_placeholder},
    },
};

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<Call>,
    /// The position of the latest call that had each label.
    by_index: HashMap<u64, usize>,
    by_id: HashMap<String, usize>,
    by_both: HashMap<(u64, String), usize>,
    /// The positions of the calls whose arguments are not whole.
    unfinished: BTreeSet<usize>,
    /// The position of the first call that began with each id and name.
    heads: HashMap<(String, String), usize>,
    /// The position of the first whole call with each id, name and arguments.
    originals: HashMap<(String, String, Value), usize>,
    /// A call has got arguments after a later one began.
    take_turns: bool,
    /// The positions of the calls of which something is not shown yet.
    held_back: BTreeSet<usize>,
}

/// The call that a piece seems to belong to.
#[derive(Clone, Copy)]
struct Match {
    position: usize,
    /// The piece has that call's id, under an index that the call never had.
    has_moved: bool,
}

impl Calls {
    pub(super) fn add(
        &mut self,
        entry: &Value,
        tools: &Bound,
        progress: Option<&mut Progress>,
    ) -> Result<(), Fault> {
        let mut piece = Piece::new(entry);
        let found = self.find(&piece)?;
        if let Some(Match {
            position,
            has_moved: false,
        }) = found
        {
            let call = &mut self.calls[position];
            if let Some(name) = name::joined(call, &piece, tools)? {
                (call.name, call.last_name_piece) = (name, piece.name.to_owned());
            }
            if piece.name == call.last_name_piece {
                piece.name = "";
            }
        }
        let position = match found {
            Some(found) if !self.begins_another(&piece, &found) => found.position,
            found => self.begin(&piece, found),
        };
        self.label(&piece, position);
        self.take_turns |= piece.has_arguments() && position + 1 < self.calls.len();
        let call = &mut self.calls[position];
        let was_final = call.stage == Stage::Whole && !call.is_placeholder();
        let added = call.add(&piece);
        if call.stage != Stage::Whole {
            self.unfinished.insert(position);
        } else if self.unfinished.remove(&position) || !was_final {
            self.note_whole(position)?;
        }
        if let Some(progress) = progress {
            self.show(position, added, tools, progress);
        }
        Ok(())
    }

    fn find(&self, piece: &Piece<'_>) -> Result<Option<Match>, Fault> {
        let at = |position| Match {
            position,
            has_moved: false,
        };
        if let Some(&position) = self.by_id.get(piece.id) {
            let Some(index) = piece.index else {
                return Ok(Some(at(position)));
            };
            return Ok(Some(
                match self.by_both.get(&(index, piece.id.to_owned())) {
                    Some(&position) => at(position),
                    None => Match {
                        position,
                        has_moved: self.by_index.get(&index) != Some(&position),
                    },
                },
            ));
        }
        let is_bare = piece.name.is_empty() && piece.has_arguments();
        let last = self.calls.len().checked_sub(1);
        let position = match piece.index {
            Some(index) if self.by_index.contains_key(&index) => self.by_index.get(&index).copied(),
            Some(_) if is_bare && piece.id.is_empty() => self.only_unfinished()?,
            Some(_) => None,
            None if is_bare => self.only_unfinished()?.or(last),
            None => last,
        };
        Ok(position.map(at))
    }

    /// A guess between two calls could give each the arguments of the other.
    fn only_unfinished(&self) -> Result<Option<usize>, Fault> {
        if self.unfinished.len() > 1 {
            return Err(Fault::malformed(
                "it has arguments that could belong to several calls",
            ));
        }
        Ok(self.unfinished.first().copied())
    }

    fn begins_another(&self, piece: &Piece<'_>, found: &Match) -> bool {
        let call = &self.calls[found.position];
        if piece.name.is_empty() {
            let is_same_head = call
                .second_head
                .as_ref()
                .is_some_and(|(id, _)| !id.is_empty() && *id == call.id);
            return call.second_head.is_some()
                && piece.opens_object()
                && !(is_same_head && call.is_placeholder());
        }
        if call.name.is_empty() {
            return call.is_custom();
        }
        if piece.name != call.name {
            return true;
        }
        if found.has_moved {
            return piece.opens_object() || !piece.has_arguments();
        }
        let has_new_id =
            !piece.id.is_empty() && !call.id.is_empty() && piece.id != call.id && !call.changes_id;
        match call.stage {
            Stage::Open => has_new_id && (piece.opens_object() || !piece.has_arguments()),
            // Under one id, a placeholder and the real arguments are one call, in either order.
            Stage::Whole if piece.opens_object() => {
                has_new_id
                    || call.id.is_empty()
                    || !(call.is_placeholder() || is_placeholder(&piece.arguments))
            }
            // Arguments after a bare head are its own, or it would run as a call without any.
            Stage::Blank | Stage::Whole => has_new_id && !piece.has_arguments(),
        }
    }

    fn begin(&mut self, piece: &Piece<'_>, found: Option<Match>) -> usize {
        let mut call = Call::default();
        // The head of this call may have come when it still looked like more of the one before.
        let before = found.map(|found| found.position);
        let head = found.and_then(|found| self.calls[found.position].second_head.take());
        (call.id, call.name) = match head {
            Some(head) if piece.name.is_empty() => head,
            _ => (piece.id.to_owned(), piece.name.to_owned()),
        };
        call.follows = before
            .filter(|at| (&self.calls[*at].id, &self.calls[*at].name) == (&call.id, &call.name));
        let position = self.calls.len();
        if !call.id.is_empty() {
            let head = (call.id.clone(), call.name.clone());
            let first = *self.heads.entry(head).or_insert(position);
            if let Some(first) = self.calls.get_mut(first) {
                call.may_repeat = true;
                // If the first never gets arguments, it was only the head of this one.
                if first.stage == Stage::Blank && piece.has_arguments() {
                    call.announced = first.announced.take();
                    first.may_repeat = true;
                }
            }
        }
        self.unfinished.insert(position);
        self.calls.push(call);
        position
    }

    fn label(&mut self, piece: &Piece<'_>, position: usize) {
        if let Some(index) = piece.index {
            self.by_index.insert(index, position);
        }
        if !piece.id.is_empty() {
            self.by_id.insert(piece.id.to_owned(), position);
            if let Some(index) = piece.index {
                self.by_both.insert((index, piece.id.to_owned()), position);
            }
        }
    }

    /// Without an id, the same call twice is two calls: a model may well roll two dice.
    fn note_whole(&mut self, position: usize) -> Result<(), Fault> {
        let read = |call: &Call| serde_json::from_str::<Value>(&call.arguments).ok();
        let call = &self.calls[position];
        let is_comparable = !call.id.is_empty() || call.follows.is_some();
        let Some(arguments) = is_comparable.then(|| read(call)).flatten() else {
            return Ok(());
        };
        // Nothing says whether these are two calls, or a placeholder or a snapshot beside the real one.
        if let Some(earlier) = call.follows.and_then(|at| read(&self.calls[at]))
            && earlier != arguments
            && (call.is_placeholder() || extends(&arguments, &earlier))
        {
            return Err(Fault::two_readings());
        }
        let call = &mut self.calls[position];
        if !call.id.is_empty() {
            let key = (call.id.clone(), call.name.clone(), arguments);
            let original = *self.originals.entry(key).or_insert(position);
            call.repeats = (original != position).then_some(original);
        }
        Ok(())
    }

    /// A call is announced once it has all its name, and is known to be no repeat. A placeholder is held back.
    fn show(&mut self, position: usize, added: &str, tools: &Bound, progress: &mut Progress) {
        let call = &mut self.calls[position];
        let is_in_doubt = call.may_repeat && call.stage != Stage::Whole;
        if call.is_placeholder() && call.shown == 0 {
            self.held_back.insert(position);
        }
        if call.announced.is_none() {
            if call.name.is_empty() || is_in_doubt || call.repeats.is_some() {
                return;
            }
            if name::may_grow(call, tools) {
                self.held_back.insert(position);
                return;
            }
            call.announced = Some(progress.call(&call.id, &call.name));
        }
        if !call.is_placeholder() || call.shown > 0 {
            let unseen = if call.shown == 0 {
                &call.arguments
            } else {
                added
            };
            progress.arguments(call.announced, unseen);
            call.shown += unseen.trim().len();
        }
    }

    /// At the end of the turn, a name is whole and a placeholder is all that there is.
    pub(super) fn show_held_back(&mut self, progress: &mut Progress) {
        for position in std::mem::take(&mut self.held_back) {
            let call = &mut self.calls[position];
            if call.shown == 0 && call.repeats.is_none() && !call.name.is_empty() {
                let index = call
                    .announced
                    .unwrap_or_else(|| progress.call(&call.id, &call.name));
                call.announced = Some(index);
                progress.arguments(call.announced, &call.arguments);
                call.shown = call.arguments.len();
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub(super) fn are_whole(&self) -> bool {
        let mut unfinished = self.unfinished.iter();
        unfinished.all(|position| self.calls[*position].is_empty())
    }

    /// For a turn that was cut. Where calls take turns, one without arguments may have been
    /// waiting for them even if it is not the last, so it must not run as a call that has none.
    pub(super) fn cut_waiting(&mut self) {
        for call in &mut self.calls {
            if self.take_turns && call.stage == Stage::Blank {
                call.arguments.push('{');
            }
        }
    }

    pub(super) fn finish(mut self, seed: u64) -> Vec<Value> {
        self.mark_idle_heads();
        let mut calls: Vec<Option<Call>> = self.calls.into_iter().map(Some).collect();
        for position in 0..calls.len() {
            let Some(dropped) =
                calls[position].take_if(|call| call.repeats.is_some() || call.is_empty())
            else {
                continue;
            };
            if let Some(Some(original)) = dropped.repeats.and_then(|at| calls.get_mut(at)) {
                original.absorb(dropped);
            }
        }
        let calls = calls.into_iter().flatten().enumerate();
        calls
            .map(|(position, call)| call.finish((seed, position)))
            .collect()
    }

    /// Finds what began as a call and came to nothing, and the call that it is a part of.
    fn mark_idle_heads(&mut self) {
        // Of the calls with one id and name, the first with arguments stands for those without.
        let mut owners = HashMap::new();
        let positions = 0..self.calls.len();
        let (blank, filled): (Vec<_>, Vec<_>) =
            positions.partition(|at| self.calls[*at].stage == Stage::Blank);
        for position in filled.into_iter().chain(blank) {
            let call = &mut self.calls[position];
            if !call.id.is_empty() {
                let head = (call.id.clone(), call.name.clone());
                let owner = *owners.entry(head).or_insert(position);
                if call.stage == Stage::Blank && owner != position {
                    call.repeats = Some(owner);
                }
            }
        }

        // A signature on its own belongs to the call before it, or else to the first.
        let is_kept = |call: &Call| !call.is_empty() && call.repeats.is_none();
        let mut nearest = self.calls.iter().position(is_kept);
        for (position, call) in self.calls.iter_mut().enumerate() {
            if is_kept(call) {
                nearest = Some(position);
            } else if call.is_empty() {
                call.repeats = nearest;
            }
        }
    }
}
