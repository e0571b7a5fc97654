//! What is put to a provider: bound tools, fitted tools and a schema for output.

use pyo3::prelude::*;
use standard_tool_bridge as bridge;

use crate::{
    call::{Call, Outcome},
    error::exception,
    once::Once,
};

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Bound(bridge::Bound);

#[pymethods]
impl Bound {
    #[new]
    fn new(py: Python<'_>, provider: &str, options: &str, tools: &str) -> PyResult<Self> {
        let bound = py.detach(|| bridge::Bound::new(provider, options, tools));
        bound.map(Self).map_err(exception)
    }

    #[staticmethod]
    fn of_set(
        py: Python<'_>,
        provider: &str,
        options: &str,
        set: &crate::set::Set,
    ) -> PyResult<Self> {
        py.detach(|| bridge::Bound::of_set(provider, options, &set.0))
            .map(Self)
            .map_err(exception)
    }

    fn declarations(&self) -> String {
        self.0.declarations()
    }

    fn declaration(&self, tool: &str) -> Option<String> {
        self.0.declaration(tool)
    }

    fn report(&self) -> String {
        self.0.report()
    }

    fn ending(&self, response: &str) -> PyResult<String> {
        self.0.ending(response).map_err(exception)
    }

    fn calls(&self, py: Python<'_>, response: &str) -> PyResult<Vec<Call>> {
        let calls = py.detach(|| self.0.calls(response)).map_err(exception)?;
        Ok(calls.into_iter().map(Call::from).collect())
    }

    fn call(&self, py: Python<'_>, id: Option<&str>, name: &str, arguments: &str) -> Call {
        py.detach(|| self.0.call(id, name, arguments)).into()
    }

    fn results(&self, outcomes: Vec<Py<Outcome>>) -> PyResult<String> {
        // One that is used up must not cost the others theirs.
        for outcome in &outcomes {
            outcome.get().0.with(|_| ())?;
        }
        let taken = outcomes.iter().map(|outcome| outcome.get().0.take());
        Ok(self.0.results(taken.collect::<PyResult<Vec<_>>>()?))
    }

    fn replay(&self, response: &str) -> PyResult<String> {
        self.0.replay(response).map_err(exception)
    }

    fn tool_choice(&self, choice: &str) -> PyResult<String> {
        self.0.tool_choice(choice).map_err(exception)
    }

    fn stream(&self, size_limit: Option<usize>) -> Stream {
        Stream(Once::new(
            self.0.stream(size_limit),
            "this stream has been finished",
        ))
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Stream(Once<bridge::Stream>);

#[pymethods]
impl Stream {
    fn feed(&self, bytes: &[u8]) -> PyResult<String> {
        self.0.with(|stream| stream.feed(bytes))?.map_err(exception)
    }

    fn push(&self, event: &str) -> PyResult<String> {
        self.0.with(|stream| stream.push(event))?.map_err(exception)
    }

    fn finish(&self) -> PyResult<String> {
        self.0.take()?.finish().map_err(exception)
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Fitted(bridge::Fitted);

#[pymethods]
impl Fitted {
    #[new]
    fn new(py: Python<'_>, provider: &str, options: &str, tools: &str) -> PyResult<Self> {
        let fitted = py.detach(|| bridge::Fitted::new(provider, options, tools));
        fitted.map(Self).map_err(exception)
    }

    fn definitions(&self) -> String {
        self.0.definitions()
    }

    fn input_schema(&self, name: &str) -> PyResult<String> {
        self.0
            .input_schema(name, "draft-2020-12")
            .map_err(exception)
    }

    fn call(&self, py: Python<'_>, name: &str, arguments: &str) -> PyResult<Call> {
        let call = py.detach(|| self.0.call(name, arguments));
        call.map(Call::from).map_err(exception)
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct StructuredOutput(bridge::StructuredOutput);

#[pymethods]
impl StructuredOutput {
    #[new]
    fn new(py: Python<'_>, provider: &str, options: &str, schema: &str) -> PyResult<Self> {
        let output = py.detach(|| bridge::StructuredOutput::new(provider, options, schema));
        output.map(Self).map_err(exception)
    }

    fn apply(&self, request: &str) -> PyResult<String> {
        self.0.apply(request).map_err(exception)
    }

    fn report(&self) -> String {
        self.0.report()
    }

    fn parse(&self, py: Python<'_>, response: &str) -> PyResult<String> {
        py.detach(|| self.0.parse(response)).map_err(exception)
    }

    fn explain(&self, response: &str, error: &str) -> String {
        self.0.explain(response, error).to_json()
    }
}
