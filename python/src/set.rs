//! A set of tools, whose stages are Rust's.

use pyo3::{exceptions::PyValueError, prelude::*};
use standard_tool_bridge as bridge;
use standard_tool_mcp::__private as mcp;

use crate::error::exception;

#[pyclass(module = "standard_tool._native")]
pub(crate) struct Set(pub(crate) bridge::Set);

#[pymethods]
impl Set {
    #[new]
    fn new() -> Self {
        Self(bridge::Set::default())
    }

    fn push(&mut self, tool: &str) -> PyResult<()> {
        self.0.push(tool).map_err(exception)
    }

    fn push_from(&mut self, other: &Self, name: &str) -> PyResult<()> {
        self.0.push_from(&other.0, name).map_err(exception)
    }

    fn change(&self, py: Python<'_>, change: &str) -> PyResult<Self> {
        py.detach(|| self.0.change(change))
            .map(Self)
            .map_err(exception)
    }

    fn fit(&self, py: Python<'_>, provider: &str, options: &str) -> PyResult<Self> {
        py.detach(|| self.0.fit(provider, options))
            .map(Self)
            .map_err(exception)
    }

    fn definitions(&self, with_hidden: bool) -> String {
        self.0.definitions(with_hidden)
    }

    fn schema(&self, name: &str, is_output: bool) -> PyResult<Option<String>> {
        self.0
            .schema(name, is_output, "draft-2020-12")
            .map_err(exception)
    }

    fn search(&self, py: Python<'_>, query: &str, limit: usize) -> String {
        py.detach(|| self.0.search(query, limit))
    }

    fn check(&self, name: &str, arguments: &str) -> PyResult<Option<String>> {
        self.0.check(name, arguments).map_err(exception)
    }

    fn hosted(&self, name: &str) -> PyResult<Hosted> {
        let tool = self
            .0
            .tools()
            .find(name)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        mcp::Hosted::new(tool)
            .map(Hosted)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

/// A tool as an MCP server shows it.
#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Hosted(mcp::Hosted);

#[pymethods]
impl Hosted {
    fn entry(&self) -> String {
        self.0.entry()
    }

    fn result(&self, outcome: &str) -> String {
        self.0.result(bridge::read_outcome(outcome))
    }
}
