//! A tool that stands in front of others, as `search_tools` and `call_tool` do.
//!
//! The hidden tools are kept on the outside of a front, and each call brings them inward in its
//! context. So a set can filter or wrap them at any time, whatever has since been put around the
//! front itself.
//!
//! `T` is always `Tool`, which holds a front and so can't be named here.

use std::sync::Arc;

use crate::Context;

#[derive(Clone)]
pub(crate) struct Front<T> {
    pub(crate) role: Role,
    /// Shared by the two fronts of one searchable set.
    pub(crate) hidden: Arc<dyn Hidden<T>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Search,
    Call,
}

/// A trait, so that a program that only filters a set has no search in its binary.
pub(crate) trait Hidden<T>: Send + Sync {
    fn tools(&self) -> &[T];

    /// The same with other tools.
    fn with_tools(&self, tools: Vec<T>) -> Arc<dyn Hidden<T>>;

    /// A front, saying what holds for these tools.
    fn describe(&self, role: Role, front: &T) -> T;

    /// Puts the tools where the front's handler looks for them.
    fn supply(self: Arc<Self>, context: &mut Context);
}
