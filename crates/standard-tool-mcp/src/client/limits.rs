//! How much is read from a server.

/// The largest message that is read from a server.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// The most pages of one list of tools.
pub(super) const MAX_PAGES: usize = 10_000;

/// The most that the pages of one list add up to.
pub(super) const MAX_LIST_BYTES: usize = 32 << 20;
