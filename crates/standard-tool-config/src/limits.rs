//! How much of a configuration is read.

/// Some clients keep their history in the same file.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;

pub(crate) const MAX_SERVERS: usize = 256;

/// What variables may add to one entry.
pub(crate) const MAX_EXPANDED_BYTES: usize = 1 << 20;

/// Variables within the defaults of others, as in `${A:-${B}}`.
pub(crate) const MAX_NESTED_DEFAULTS: usize = 8;
