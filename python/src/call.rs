//! One call, and how it ended.

use pyo3::{prelude::*, types::PyString};
use standard_tool_bridge as bridge;

use crate::{error::exception, once::Once};

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Call(pub(crate) Once<bridge::Call>);

impl From<bridge::Call> for Call {
    fn from(call: bridge::Call) -> Self {
        Self(Once::new(
            call,
            "this call has been used up; a call is answered once",
        ))
    }
}

#[pymethods]
impl Call {
    /// The id, the tool's name, and whether there is such a tool.
    fn identity(&self) -> PyResult<(Option<String>, String, bool)> {
        self.0.with(|call| {
            (
                call.id().map(str::to_owned),
                call.tool().to_owned(),
                call.is_known(),
            )
        })
    }

    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        let text = self
            .0
            .with(|call| call.arguments().map(|it| PyString::new(py, &it)))?;
        text.map_err(exception)
    }

    fn explain(&self, error: &str) -> PyResult<String> {
        self.0.with(|call| call.explain(error).to_json())
    }

    /// Moves the call to a new object, so that nobody else can answer it while its tool runs.
    fn claim(&self) -> PyResult<Self> {
        Ok(self.0.take()?.into())
    }

    fn with_arguments(&self, arguments: &str) -> PyResult<Self> {
        Ok(self.0.take()?.with_arguments(arguments).into())
    }

    fn succeed(&self, value: &str, extras: &str) -> PyResult<Outcome> {
        Ok(self.0.take()?.succeed(value, extras).into())
    }

    fn fail(&self, error: &str) -> PyResult<Outcome> {
        Ok(self.0.take()?.fail(error).into())
    }

    fn deny(&self, reason: &str) -> PyResult<Outcome> {
        Ok(self.0.take()?.deny(reason).into())
    }

    fn reject(&self) -> PyResult<Outcome> {
        Ok(self.0.take()?.reject().into())
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Outcome(pub(crate) Once<bridge::Outcome>);

impl From<bridge::Outcome> for Outcome {
    fn from(outcome: bridge::Outcome) -> Self {
        Self(Once::new(
            outcome,
            "this outcome has been passed to `results` already",
        ))
    }
}

#[pymethods]
impl Outcome {
    fn failure(&self) -> PyResult<Option<String>> {
        self.0
            .with(|outcome| outcome.failure().map(|failure| failure.to_json()))
    }
}
