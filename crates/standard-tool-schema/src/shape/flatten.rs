//! The one walk from schemas to their alternatives, through `$ref`, `allOf`, `anyOf` and `oneOf`.
//!
//! It takes the first branch of each union that it meets, and later comes back for the others. A
//! node holds once in an alternative however it is reached, so a loop ends where it closes.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::flat::Shape;
use crate::{
    Budget, Document,
    budget::{Limited, PastLimit},
    keywords::UNIONS,
    node::{self, Node},
    types::Types,
};

/// Unions that hold together multiply. This many branches may be taken a second time, so that one
/// tangled value doesn't cost a task its whole budget.
const MAX_REPEATS: usize = 10_000;

/// Something that must hold of a value.
#[derive(Clone, Copy)]
pub(crate) enum Condition<'a, 'c> {
    Schema(&'a Value),
    Union(&'a [Value]),
    /// As a union, of schemas that stand apart.
    Either(&'c [&'a Value]),
}

impl<'a> Condition<'a, '_> {
    fn branch(self, index: usize) -> Option<&'a Value> {
        match self {
            Self::Schema(only) => (index == 0).then_some(only),
            Self::Union(branches) => branches.get(index),
            Self::Either(branches) => branches.get(index).copied(),
        }
    }
}

/// The alternatives that some value fits.
#[derive(Default)]
pub(crate) struct Flattened<'a> {
    pub(crate) shapes: Vec<Shape<'a>>,
    /// A node was met twice, which may be a loop of references.
    pub(crate) may_loop: bool,
}

/// A union, with the state of the walk when it got there.
struct Fork<'a, 'c> {
    union: Condition<'a, 'c>,
    next: usize,
    shape: Shape<'a>,
    pending: Vec<Condition<'a, 'c>>,
}

struct Walk<'a, 'c> {
    document: &'a Document,
    budget: &'c Budget,
    shape: Shape<'a>,
    /// The parts of `shape`.
    parts: HashSet<*const Node>,
    /// A stack, so the first condition goes in last.
    pending: Vec<Condition<'a, 'c>>,
    forks: Vec<Fork<'a, 'c>>,
    taken: HashSet<*const Value>,
    repeats: usize,
    found: Flattened<'a>,
}

impl Document {
    /// The alternatives of a value of which all these conditions hold.
    pub(crate) fn flatten<'a: 'c, 'c>(
        &'a self,
        conditions: impl DoubleEndedIterator<Item = Condition<'a, 'c>>,
        budget: &'c Budget,
    ) -> Limited<Flattened<'a>> {
        let mut walk = Walk {
            document: self,
            budget,
            shape: Shape::anything(),
            parts: HashSet::new(),
            pending: conditions.rev().collect(),
            forks: Vec::new(),
            taken: HashSet::new(),
            repeats: 0,
            found: Flattened::default(),
        };
        loop {
            walk.advance()?;
            if !walk.take_next_branch()? {
                return Ok(walk.found);
            }
        }
    }
}

impl<'a> Walk<'a, '_> {
    /// Goes on until a union, a contradiction, or the end of an alternative.
    fn advance(&mut self) -> Limited<()> {
        while self.shape.types() != Types::NONE {
            match self.pending.pop() {
                Some(Condition::Schema(schema)) => self.add(schema)?,
                Some(union) => {
                    self.forks.push(Fork {
                        union,
                        next: 0,
                        shape: self.shape.clone(),
                        pending: std::mem::take(&mut self.pending),
                    });
                    break;
                }
                None => {
                    self.budget.spend(1 + self.shape.weight())?;
                    self.found.shapes.extend(self.shape.finished());
                    break;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, schema: &'a Value) -> Limited<()> {
        let Value::Object(own) = schema else {
            if *schema == false {
                self.shape.rule_out();
            }
            return Ok(());
        };
        let members = node::list(own, "allOf");
        self.budget
            .spend(1 + (members.len() + node::list(own, "enum").len()) / 8)?;
        if !self.parts.insert(own) {
            self.found.may_loop = true;
            return Ok(());
        }
        self.shape.add(own);
        let unions = UNIONS
            .iter()
            .rev()
            .filter_map(|union| node::get(own, union)?.as_array());
        self.pending
            .extend(unions.map(|branches| Condition::Union(branches)));
        let inner = self.document.target(schema).into_iter().chain(members);
        self.pending.extend(inner.rev().map(Condition::Schema));
        Ok(())
    }

    /// Goes back to the innermost union that has a branch left. False if none has.
    fn take_next_branch(&mut self) -> Limited<bool> {
        while let Some(fork) = self.forks.last_mut() {
            let Some(branch) = fork.union.branch(fork.next) else {
                self.forks.pop();
                continue;
            };
            fork.next += 1;
            self.repeats += usize::from(!self.taken.insert(branch));
            if self.repeats > MAX_REPEATS {
                return Err(PastLimit);
            }
            self.budget
                .spend(1 + (fork.shape.parts().len() + fork.pending.len()) / 8)?;
            for part in &self.shape.parts()[fork.shape.parts().len()..] {
                self.parts.remove(&ptr::from_ref(*part));
            }
            self.shape.clone_from(&fork.shape);
            self.pending.clone_from(&fork.pending);
            self.pending.push(Condition::Schema(branch));
            return Ok(true);
        }
        Ok(false)
    }
}
