//! What a tool needs of Rust when no provider is involved.

use futures_util::FutureExt;
use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
};
use serde_json::{Map, Value};
use standard_tool::{
    Context, Definition, Error, Json, Meta, Output, RawSchema, StandardTool, Tool,
};
use standard_tool_bridge::{self as bridge, Failure};
use standard_tool_schema::{Document, digits, integers};

use crate::error::exception;

/// A tool that gives back its arguments. So they meet all that they would in Rust: the limits, the
/// reading of absence as `{}`, and the schema.
#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct InputSchema(Tool);

#[pymethods]
impl InputSchema {
    #[new]
    fn new(schema: &str) -> PyResult<Self> {
        let schema = serde_json::from_str(schema).map_err(value_error)?;
        let schema = RawSchema::new(schema).map_err(value_error)?;
        let definition = Definition::new("", "").with_input_schema(schema);
        let echo = |arguments: Json, _| async { Ok(Output::new(arguments)) };
        Ok(Self(Tool::from_definition(definition, echo)))
    }

    fn accept(&self, py: Python<'_>, arguments: &str) -> PyResult<String> {
        let run = || {
            self.0
                .execute(Json::from_text(arguments), Context::new())
                .now_or_never()
        };
        match py.detach(run) {
            Some(Ok(output)) => Ok(output.into_json().into_text()),
            Some(Err(error)) => Err(exception(Failure::from(&error))),
            None => Err(PyRuntimeError::new_err(
                "a JSON Schema gave no verdict at once",
            )),
        }
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Schema(bridge::Schema);

#[pymethods]
impl Schema {
    #[new]
    fn new(schema: &str) -> PyResult<Self> {
        bridge::Schema::new(schema).map(Self).map_err(exception)
    }

    fn check(&self, py: Python<'_>, value: &str) -> PyResult<()> {
        py.detach(|| self.0.check(value)).map_err(exception)
    }
}

/// The schema, with the verdict on formats such as `date-time` left to the type that parses them.
#[pyfunction]
pub(crate) fn with_formats_as_hints(schema: &str) -> PyResult<String> {
    let mut schema: Value = serde_json::from_str(schema).map_err(value_error)?;
    bridge::leave_formats_to_host(&mut schema);
    Ok(schema.to_string())
}

/// Refuses a number that pydantic would read as a float before it makes a `Decimal` of it.
#[pyfunction]
pub(crate) fn check_decimals(schema: &str, arguments: &str) -> PyResult<()> {
    if !digits::has_long_number(arguments) {
        return Ok(());
    }
    let document = Document::take(serde_json::from_str(schema).map_err(value_error)?);
    let refusal = integers::first_rounded(&document, arguments, false)
        .map(|issue| Error::invalid_input([issue]));
    refusal.map_or(Ok(()), |error| Err(exception(Failure::from(&error))))
}

/// The facts as a [`Meta`] keeps them, where each hint is a boolean.
#[pyfunction]
pub(crate) fn meta(facts: &str) -> PyResult<String> {
    let facts: Map<String, Value> = serde_json::from_str(facts).map_err(value_error)?;
    serde_json::to_string(Meta::from(facts).as_map()).map_err(value_error)
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
