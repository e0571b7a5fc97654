//! Rust's errors as the package's exceptions.

use pyo3::prelude::*;
use standard_tool_bridge::Failure;

/// Python has the classes, and picks one by the failure's type.
pub(crate) fn exception(failure: Failure) -> PyErr {
    Python::attach(|py| {
        let made = py
            .import("standard_tool._errors")
            .and_then(|errors| errors.call_method1("from_json", (failure.to_json(),)));
        made.map_or_else(|error| error, PyErr::from_value)
    })
}

#[pyfunction]
pub(crate) fn describe_error(error: &str) -> String {
    standard_tool_bridge::describe_error(error)
}
