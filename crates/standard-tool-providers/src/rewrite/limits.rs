use std::fmt;

/// How many bytes inlining and merging may add to one schema.
pub(super) const MAX_GROWTH: usize = 4 << 20;
/// What a merge copies counts this many times, since each union around it keeps a copy for decoding.
pub(super) const MERGE_WEIGHT: usize = 32;

/// Types that refer to one another unfold factorially. Past this many bytes, each cycle is cut at
/// its first turn.
pub(super) const MAX_UNFOLDING: usize = 64 << 10;
pub(super) const MAX_DEPTH: usize = 100;

/// The schema is past a limit.
pub(crate) struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mebibytes = MAX_GROWTH >> 20;
        write!(
            f,
            "with its references expanded, the schema grows by over {mebibytes} MiB or past \
             {MAX_DEPTH} levels"
        )
    }
}
