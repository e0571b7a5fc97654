//! `standard_tool._native`: the classes of `standard-tool-bridge`, for Python.
//!
//! JSON text goes in and out, and Python runs its own handlers and layers. What may take long lets go of
//! the interpreter, so other threads run meanwhile. `_native.pyi` has the types.

mod bound;
mod call;
mod error;
mod once;
mod schema;
mod session;
mod set;
mod source;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        bound::{Bound, Fitted, Stream, StructuredOutput},
        call::{Call, Outcome},
        error::describe_error,
        schema::{InputSchema, Schema, check_decimals, meta, with_formats_as_hints},
        session::Session,
        set::{Hosted, Set},
        source::{Connection, import_openapi},
    };
}
