//! What a provider accepts in a schema. Each provider fills in one table for each of its modes.

use serde_json::Value;
use standard_tool_schema::{Node, ops::names::NameRule, pattern::Features};

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// Keywords that may not stand at the root.
    pub(crate) not_at_root: &'static [&'static str],
    /// Whether `allOf`, `oneOf`, conditions, and a union beside other keywords can stay as they are.
    pub(crate) composition: bool,
    pub(crate) references: References,
    /// Whether a reference may have annotations beside it.
    pub(crate) annotated_references: bool,
    pub(crate) objects: Objects,
    pub(crate) optional: Optional,
    pub(crate) tuples: bool,
    /// Whether a schema may leave its type open.
    pub(crate) untyped: bool,
    pub(crate) literals: Literals,
    /// Whether it takes a list of values. One that it doesn't take is restated.
    pub(crate) takes_list: fn(&[Value]) -> bool,
    pub(crate) constants: bool,
    /// Whether `type` may be a list.
    pub(crate) type_lists: bool,
    /// Whether `anyOf` may have annotations beside it.
    pub(crate) annotated_unions: bool,
    pub(crate) arrays_need_items: bool,
    /// Whether a required name must be a declared property.
    pub(crate) required_are_declared: bool,
    pub(crate) keys: Option<NameRule>,
    /// The fate of each constraint and annotation.
    pub(crate) keyword: fn(&str, &Value) -> Support,
    /// Whether a keyword that is kept by itself also works beside the others of its node.
    pub(crate) holds: fn(&Node, &str) -> bool,
    /// For a grammar, which needs patterns in plain syntax: the most rules that one may take.
    pub(crate) pattern_rules: Option<u32>,
    /// Whether the schema is finally spelled as Gemini's subset of OpenAPI.
    pub(crate) openapi: bool,
    /// For a server that compiles the schema to a grammar, and gets some of it wrong.
    pub(crate) grammar: Option<Grammar>,
    /// The rules for a schema of which these would lose some valid value.
    pub(crate) if_narrowed: Option<&'static Rules>,
    pub(crate) as_written: AsWritten,
}

/// Where a provider's verdict on a schema that nobody has rewritten differs from the other rules.
/// The rewriter does more than it must to be safe, and meets some demands for every provider.
#[derive(Clone, Copy)]
pub(crate) struct AsWritten {
    /// Whether it takes a keyword of a node that the other rules would change.
    pub(crate) takes: fn(&Node, &str) -> bool,
    /// Whether it takes the older drafts' tuples and bounds.
    pub(crate) older_drafts: bool,
    /// Whether it takes a root without `properties`.
    pub(crate) bare_root: bool,
    /// Whether a reference may lead elsewhere than to the root or one of its definitions.
    pub(crate) deep_references: bool,
    /// Whether it takes an `enum` without a `type`, or with null among numbers.
    pub(crate) loose_enums: bool,
    /// Whether it takes an object schema with no type, such as `{}`. The boolean `true` is still refused.
    pub(crate) untyped: bool,
}

impl AsWritten {
    pub(crate) const PLAIN: Self = Self {
        takes: |_, _| false,
        older_drafts: false,
        bare_root: true,
        deep_references: true,
        loose_enums: true,
        untyped: false,
    };
}

#[derive(Clone, Copy)]
pub(crate) struct Grammar {
    /// The most that one object may have.
    pub(crate) optional_properties: usize,
}

impl Rules {
    /// Any draft 2020-12 schema with a plain object at its root.
    pub(crate) const OPEN: Self = Self {
        not_at_root: &["allOf", "anyOf", "oneOf"],
        composition: true,
        references: References::Any,
        annotated_references: true,
        objects: Objects::Any,
        optional: Optional::Allowed,
        tuples: true,
        untyped: true,
        literals: Literals::Any,
        takes_list: |_| true,
        constants: true,
        type_lists: true,
        annotated_unions: true,
        arrays_need_items: false,
        required_are_declared: false,
        keys: None,
        keyword: |_, _| Support::Kept,
        holds: |_, _| true,
        pattern_rules: None,
        openapi: false,
        grammar: None,
        if_narrowed: None,
        as_written: AsWritten::PLAIN,
    };

    /// What grammar-constrained decoding needs everywhere.
    pub(crate) const CLOSED: Self = Self {
        composition: false,
        objects: Objects::Closed,
        tuples: false,
        untyped: false,
        literals: Literals::Scalars,
        arrays_need_items: true,
        required_are_declared: true,
        ..Self::OPEN
    };

    /// These rules, with each plain demand that the others make too.
    pub(crate) const fn and(self, other: &Self) -> Self {
        Self {
            composition: self.composition && other.composition,
            annotated_references: self.annotated_references && other.annotated_references,
            tuples: self.tuples && other.tuples,
            untyped: self.untyped && other.untyped,
            constants: self.constants && other.constants,
            type_lists: self.type_lists && other.type_lists,
            annotated_unions: self.annotated_unions && other.annotated_unions,
            arrays_need_items: self.arrays_need_items || other.arrays_need_items,
            required_are_declared: self.required_are_declared || other.required_are_declared,
            keys: match (self.keys, other.keys) {
                (Some(ours), Some(theirs)) => Some(ours.and(theirs)),
                (None, keys) | (keys, None) => keys,
            },
            ..self
        }
    }

    /// Whether the provider holds the model to the schema. Only those modes close every object.
    pub(crate) fn is_strict(&self) -> bool {
        self.objects == Objects::Closed
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum References {
    Any,
    /// A cycle must pass through something that can be left out.
    Escapable,
    /// A cycle must pass through an optional property. Null or an empty array is no way out.
    ThroughOptional,
    Acyclic,
    /// Only what is under `items` reaches the model whole, so only there may a cycle stay a reference.
    CyclesUnderItems,
    /// A definition's name holds for every tool of the request, and `#` is not understood. A cycle
    /// must pass through an object or an array.
    SharedByRequest,
    None,
}

impl References {
    /// Whether a schema that a pass has made can be a definition, even a recursive one.
    pub(crate) fn can_share(self) -> bool {
        matches!(
            self,
            Self::Any | Self::Escapable | Self::ThroughOptional | Self::SharedByRequest
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Objects {
    Any,
    /// An object may be free-form, but the schema of a map's values is lost.
    UntypedMaps,
    /// Only declared properties, and nothing can say so.
    Declared,
    /// Only declared properties, with `additionalProperties: false`.
    Closed,
    /// Declared properties or keys of the caller's choice, but not both. Silence means closed.
    FieldsOrMap(Maps),
}

/// How far a map is reshaped, so that a grammar can hold it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maps {
    /// Only at the root is it gathered under a property.
    AsWritten,
    /// Also beside declared fields.
    Gathered,
    /// It is also sent as pairs if its keys or their number are constrained.
    PairsIfKeyed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Optional {
    Allowed,
    /// Allowed, and counted against a limit, as unions are.
    Counted,
    AsNull,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Literals {
    Any,
    /// Any that has no `$ref` key.
    WithoutReferences,
    Scalars,
    /// Strings that are not empty.
    Strings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Support {
    Kept,
    /// Accepted, but it may never reach the model: it stays, and is restated.
    Ignored,
    Refused,
}

impl Support {
    pub(crate) fn kept_if(kept: bool) -> Self {
        if kept { Self::Kept } else { Self::Refused }
    }
}

/// The string formats of both strict modes.
pub(crate) fn is_common_format(format: &Value) -> bool {
    let formats = [
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ];
    formats.iter().any(|known| format == known)
}

/// What a pattern needs, if a grammar can hold it at all: it has no lookaround or backreference.
fn features(pattern: &Value) -> Option<Features> {
    Features::of(pattern.as_str()?)
}

/// Whether a pattern is regular, and spelled as every engine reads it.
pub(crate) fn is_portable(pattern: &Value) -> bool {
    features(pattern).is_some_and(|has| !has.unicode_class && !has.braced_code && !has.named_group)
}

/// Whether a regular pattern also has no word boundary and no repeat of 100 or more.
pub(crate) fn is_simple(pattern: &Value) -> bool {
    features(pattern)
        .is_some_and(|has| !has.word_boundary && !has.braced_code && has.largest_repeat < 100)
}
