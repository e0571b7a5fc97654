//! A name that comes in pieces. Only the tools' own names can tell that from a second call.

use super::call::{Call, Piece, Stage};
use crate::{Bound, stream::fault::Fault};

/// The call's name with the piece's joined to it, or `None` if the piece has no more of it.
pub(super) fn joined(
    call: &Call,
    piece: &Piece<'_>,
    tools: &Bound,
) -> Result<Option<String>, Fault> {
    let is_tool = |name: &str| tools.own_name(name).is_some();
    let is_repeat = piece.name == call.name || piece.name == call.last_name_piece;
    if call.name.is_empty() || piece.name.is_empty() || (is_repeat && is_tool(&call.name)) {
        return Ok(None);
    }
    let begins_a_tool = |name: &str| tools.sent_names().any(|known| known.starts_with(name));
    let both = format!("{}{}", call.name, piece.name);
    let is_snapshot = !is_repeat && piece.name.starts_with(&call.name) && begins_a_tool(piece.name);
    let longer = if begins_a_tool(&both) {
        Some(both.clone())
    } else {
        is_snapshot.then(|| piece.name.to_owned())
    };
    let has_new_id = !piece.id.is_empty() && !call.id.is_empty() && piece.id != call.id;
    let may_begin_a_call = begins_a_tool(piece.name) && (has_new_id || is_tool(&call.name));
    Ok(match longer {
        _ if call.stage == Stage::Whole && piece.opens_object() && !call.is_placeholder() => None,
        Some(longer) if !may_begin_a_call => Some(longer),
        Some(_) if has_new_id || call.stage == Stage::Whole => None,
        Some(_) if call.id.is_empty() && call.stage == Stage::Blank => {
            return Err(Fault::two_readings());
        }
        Some(longer) => Some(longer),
        // A misspelt name is no reason to run the tool that its first piece happens to name.
        None => (!is_repeat && !has_new_id && !begins_a_tool(piece.name)).then_some(both),
    })
}

/// Whether more of a call's name may still come.
pub(super) fn may_grow(call: &Call, tools: &Bound) -> bool {
    let is_longer = |known: &str| known.len() > call.name.len() && known.starts_with(&call.name);
    call.stage == Stage::Blank && tools.sent_names().any(is_longer)
}
