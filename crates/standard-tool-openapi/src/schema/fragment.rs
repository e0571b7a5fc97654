//! One converted schema of the document.

use serde_json::Value;
use standard_tool_schema::value::{MAX_DEPTH, size};

use crate::{error::Reason, limits};

pub(crate) type FragmentId = usize;

/// What a schema describes, which decides what is taken out of it and what a binary string is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Input,
    Output,
    /// A whole multipart body.
    Multipart,
    /// One field of a multipart body.
    Part,
}

/// Whether a fragment stands for a schema, or for a choice among it and its subtypes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Itself,
    WithSubtypes,
}

/// A schema that is needed where the document gives none.
#[derive(Clone, Copy)]
pub(crate) enum Stock {
    Any,
    Null,
    String,
    Object,
    File,
    /// A file, or any value but another object.
    Untyped,
    UntypedList,
}

#[derive(Default)]
pub(crate) struct Fragment {
    pub(super) schema: Value,
    /// Its key in `$defs`. It is empty until something refers to it.
    pub(super) name: String,
    pub(super) references: Vec<FragmentId>,
    /// The references that apply to the fragment's own value, and not to a property or an item of it.
    pub(super) in_place: Vec<FragmentId>,
    pub(super) bytes: usize,
    pub(super) fault: Option<Reason>,
    pub(super) expansion: Option<Expansion>,
    /// The last check that came by.
    pub(super) visited: usize,
}

/// What following a fragment's in-place references comes to.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    pub(super) schemas: usize,
    pub(super) chain: usize,
}

/// What a copy of a value counts for against the limits.
pub(super) fn weight(value: &Value) -> usize {
    size(value, MAX_DEPTH).unwrap_or(limits::SCHEMA_BYTES)
}

pub(super) fn too_large() -> Reason {
    format!(
        "its schema is larger than {} MiB with the definitions that it reaches",
        limits::SCHEMA_BYTES / limits::MIB
    )
}
