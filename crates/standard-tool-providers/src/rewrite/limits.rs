use std::fmt;

use standard_tool_schema::budget::PastLimit;

/// Types that refer to one another unfold factorially, and a model reads all of it. Past this many
/// bytes, each cycle is cut at its first turn.
pub(super) const MAX_UNFOLDING: usize = 64 << 10;
/// Copies may add this many bytes to a schema, and three times its own size.
pub(super) const MAX_GROWTH: usize = 256 << 10;
pub(super) const MAX_DEPTH: usize = 100;

/// The schema is past a limit.
pub(crate) struct TooLarge;

impl From<PastLimit> for TooLarge {
    fn from(_: PastLimit) -> Self {
        Self
    }
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "with its references and unions expanded, the schema is too large, or over {MAX_DEPTH} levels deep"
        )
    }
}
