//! Every bound on what a document or a server can cost us.

use std::time::Duration;

pub(crate) const MIB: usize = 1 << 20;

/// Levels of objects and arrays in a document.
pub(crate) const NESTING: usize = 100;
/// Nodes that YAML aliases may repeat, in all.
pub(crate) const ALIAS_NODES: usize = 1_000_000;
/// Bytes of text that YAML aliases may add to a document.
pub(crate) const ALIAS_BYTES: usize = 64 * MIB;
/// The text of a document, with all the files that it refers to.
pub(crate) const TEXT_BYTES: usize = 128 * MIB;
/// The files that a document refers to.
pub(crate) const FILES: usize = 20_000;
/// References in a row that lead to no property or item.
pub(crate) const REFERENCE_CHAIN: usize = 32;
/// Subschemas that apply to one and the same value, once references are followed.
pub(crate) const SCHEMAS_PER_VALUE: usize = 10_000;
/// One tool's schema with the definitions that it reaches, as JSON text.
pub(crate) const SCHEMA_BYTES: usize = 8 * MIB;
/// What an import may copy and visit. Operations that share a large component multiply it, so the document's own size
/// is no bound.
pub(crate) const IMPORT_BYTES: usize = 256 * MIB;

pub(crate) const REDIRECTS: usize = 10;
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_RESPONSE_BYTES: usize = 16 * MIB;
/// How much of a failure's body is kept as the error's data.
pub(crate) const FAILURE_BYTES: usize = 64 << 10;
/// How much of a failure's body goes in the error's message.
pub(crate) const FAILURE_CHARS: usize = 2_000;
