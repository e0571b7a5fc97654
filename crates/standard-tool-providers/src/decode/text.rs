//! Decodes without building a tree, where the only thing to undo is the spelling of an absent field.
//!
//! That is most calls, and a tree is most of a call's time. Whatever is not plain is left to [`undo`](super::undo).

use std::{borrow::Cow, ops::Range};

use jsonschema::json::{Array, JsonText, JsonTextNode, Node, Object};
use serde_json::{Value, json};
use standard_tool_schema::Types;

use crate::rewrite::{Rewritten, plan::Plan, rules::Optional};

/// References and unions in a row. Only a loop takes more.
const MAX_HOPS: usize = 32;

/// The text in the tool's own form, if it needs no repair. Whether it does is for the schema to say.
pub(super) fn decode<'a>(rewritten: &Rewritten, sent: &'a str) -> Option<Cow<'a, str>> {
    let mut walker = Walker {
        rewritten,
        sent,
        edits: Vec::new(),
    };
    if let Some(plan) = rewritten.plans.get("#") {
        walker.walk(plan, JsonText::parse(sent.as_bytes()).ok()?.root())?;
    }
    let (decoded, recipe) = (edited(sent, walker.edits), rewritten.recipe);
    // A repair may drop the null of an optional field, though the schema takes it.
    let may_lose_nulls = recipe.repairs && recipe.rules.optional != Optional::AsNull;
    (!(may_lose_nulls && decoded.contains("null"))).then_some(decoded)
}

enum Edit {
    /// A whole member.
    Remove,
    /// A member's value.
    MakeNull,
}

struct Walker<'a> {
    rewritten: &'a Rewritten,
    sent: &'a str,
    edits: Vec<(Range<usize>, Edit)>,
}

impl<'a> Walker<'a> {
    fn walk(&mut self, mut plan: &'a Plan, value: JsonTextNode<'_>) -> Option<()> {
        let (object, array) = (value.as_object(), value.as_array());
        let kind = match (&object, &array) {
            (Some(_), _) => Types::OBJECT,
            (_, Some(_)) => Types::ARRAY,
            _ if value.is_null() => Types::NULL,
            _ => Types::ANY.without(Types::CONTAINER).without(Types::NULL),
        };
        for hops in 0.. {
            if hops == MAX_HOPS || !plan.only_spells_absence() {
                return None;
            }
            plan = match &plan.reference {
                None if plan.branches.is_empty() => break,
                _ if plan.has_inverse() => return None,
                Some(reference) => self.rewritten.plans.get(reference)?,
                None => self.only_branch(plan, kind)?,
            };
        }
        for (key, field) in object.iter().flat_map(Object::members) {
            if plan.has_inverse() && self.edit(plan, &key, field)? {
                continue;
            }
            if let Some(plan) = plan.field(&key) {
                self.walk(plan, field)?;
            }
        }
        for (index, item) in array.iter().flat_map(Array::elements).enumerate() {
            let Some(plan) = plan.item(index) else { break };
            self.walk(plan, item)?;
        }
        Some(())
    }

    fn only_branch(&self, plan: &'a Plan, kind: Types) -> Option<&'a Plan> {
        let document = &self.rewritten.declared;
        let mut fitting = plan.branches.iter().filter(|branch| {
            let types = || document.shapes(&branch.declared).types();
            branch.types.get_or_init(types).overlaps(kind)
        });
        let (first, second) = (fitting.next()?, fitting.next());
        second.is_none().then_some(&first.plan)
    }

    /// Notes what the plan's inverses do to one member, and says whether that is anything.
    fn edit(&mut self, plan: &Plan, key: &str, field: JsonTextNode<'_>) -> Option<bool> {
        let is_word = field.as_object().is_some_and(|object| {
            object.len() == 1 && object.members().all(|(_, word)| word.as_string().is_some())
        });
        if !field.is_null() && !is_word {
            return Some(false);
        }
        let sent = field.to_value();
        let edit = if sent.is_null() && plan.omits_null(key) {
            Edit::Remove
        } else {
            let mut inverses = plan.up.iter().rev();
            let alone = inverses.try_fold(json!({key: *sent}), |it, inverse| inverse.decode(it));
            match alone.ok()?.get(key) {
                None => Edit::Remove,
                Some(Value::Null) if !sent.is_null() => Edit::MakeNull,
                Some(_) => return Some(false),
            }
        };
        let (start, value) = self.place(key, &sent)?;
        self.edits.push(match edit {
            Edit::Remove => (start..value.end, edit),
            Edit::MakeNull => (value, edit),
        });
        Some(true)
    }

    /// Where a member starts, and where its value is. A key without escapes is a slice of the text.
    fn place(&self, key: &str, value: &Value) -> Option<(usize, Range<usize>)> {
        let start = key.as_ptr().addr().checked_sub(self.sent.as_ptr().addr())?;
        let after_key = self.sent.get(start + key.len()..)?.strip_prefix('"')?;
        let rest = after_key.trim_ascii_start().strip_prefix(':')?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        // A repeated key is met at its first place, with its last value.
        values.next()?.ok().filter(|first| first == value)?;
        let at = self.sent.len() - rest.len();
        Some((start.checked_sub(1)?, at..at + values.byte_offset()))
    }
}

fn edited(sent: &str, mut edits: Vec<(Range<usize>, Edit)>) -> Cow<'_, str> {
    if edits.is_empty() {
        return sent.into();
    }
    edits.sort_by_key(|(place, _)| place.start);
    let (mut kept, mut copied) = (String::with_capacity(sent.len()), 0);
    for (place, edit) in edits {
        kept.push_str(&sent[copied..place.start]);
        let rest = sent[place.end..].trim_ascii_start();
        copied = sent.len() - rest.len();
        if let Edit::MakeNull = edit {
            kept.push_str("null");
        } else if rest.starts_with(',') {
            copied += 1;
        } else if let Some(before) = kept.trim_ascii_end().strip_suffix(',') {
            kept.truncate(before.len());
        }
    }
    (kept + &sent[copied..]).into()
}
