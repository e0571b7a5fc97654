//! A stream may give several stop reasons, as when a gateway adds its own. A later one must not
//! hide why the turn was cut or refused.

use serde_json::Value;

use super::merge::{Object, overlay_fields, text};
use crate::apis::{Meaning, chat::read_reason};

/// 0 for a reason that lets every call run, and more the more calls it may spoil.
pub(super) fn gravity(reason: &Value) -> u8 {
    // No known reason is long, and an earlier one is looked at again for each chunk.
    match read_reason(&format!("{:.64}", text(reason)).into()).meaning {
        Meaning::Done | Meaning::Paused => 0,
        Meaning::Unknown => 1,
        Meaning::Cut => 2,
        _ => 3,
    }
}

/// As [`overlay_fields`], but the reason under `key` gives way only to one that is as grave.
pub(super) fn overlay_ending(reply: &mut Object, later: &Value, key: &str, except: &[&str]) {
    if reply.get(key).map_or(0, gravity) > gravity(&later[key]) {
        overlay_fields(reply, later, &[except, &[key]].concat());
    } else {
        overlay_fields(reply, later, except);
    }
}
