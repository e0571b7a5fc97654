//! Closing each object that declares fields and is silent on others.
//!
//! `additionalProperties` sees only the `properties` beside it, so adding it everywhere would
//! refuse a field that another member of an `allOf` declares. Instead a survey finds, for each
//! place in a value, every name that any schema declares there. The [`Plan`] refuses the other
//! names. [`declare`] says so in the schema, wherever that refuses nothing more.

mod declare;
mod gather;
mod plan;
mod survey;

pub use declare::declare;
pub use plan::{Plan, Refuse};
pub(crate) use survey::plan;
