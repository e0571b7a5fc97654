//! JSON Schema: reading it, enforcing it, explaining its verdicts, and writing it in other dialects.

mod convert;
mod derived;
pub(crate) mod document;
pub(crate) mod explain;
pub(crate) mod object_root;
mod plain;
mod raw;
mod references;
pub(crate) mod shape;
pub(crate) mod validator;
pub(crate) mod walk;

pub(crate) use convert::modern;
pub use derived::DerivedSchema;
pub use raw::{RawSchema, SchemaError};
