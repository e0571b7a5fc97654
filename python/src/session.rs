//! The calls of a set, which stop wherever Python's own code is needed.

use std::process::ExitCode;

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use standard_tool_bridge as bridge;
use standard_tool_commands::{Commands, Source};

use crate::{
    call::{Call, Outcome},
    set::Set,
    source,
};

struct Host(Py<PyAny>);

/// An interpreter that is shutting down is told nothing.
impl bridge::Host for Host {
    fn wake(&self) {
        Python::try_attach(|py| self.0.call_method0(py, "wake").map(drop));
    }

    fn compute(&self, function: u32, context: u32) -> String {
        let computed = Python::try_attach(|py| {
            self.0
                .call_method1(py, "compute", (function, context))?
                .extract(py)
        });
        computed
            .and_then(PyResult::ok)
            .unwrap_or_else(|| r#"{"error":{"kind":"internal"}}"#.to_owned())
    }

    fn progress(&self, report: &str) {
        Python::try_attach(|py| {
            self.0
                .call_method1(py, "progress", (report,))
                .map(drop)
                .map_err(|error| error.write_unraisable(py, None))
        });
    }
}

#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Session(bridge::Session);

/// Another thread may hold a lock of the session's while it waits for the interpreter.
fn step<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| {
        let _imported_tools_need_it = source::started_runtime().map(tokio::runtime::Runtime::enter);
        work()
    })
}

#[pymethods]
impl Session {
    #[new]
    fn new(host: Py<PyAny>) -> Self {
        Self(bridge::Session::new(Host(host)))
    }

    fn start(
        &self,
        set: PyRef<'_, Set>,
        name: &str,
        arguments: &str,
        id: Option<&str>,
        can_ask: bool,
        is_approved: bool,
    ) -> String {
        let tools = &set.0;
        step(set.py(), || {
            self.0
                .start(tools, name, arguments, id, can_ask, is_approved)
        })
    }

    fn start_call(
        &self,
        py: Python<'_>,
        call: &Call,
        can_ask: bool,
        is_approved: bool,
    ) -> PyResult<String> {
        let call = call.0.take()?;
        Ok(step(py, || self.0.start_call(call, can_ask, is_approved)))
    }

    fn answer(&self) -> PyResult<Outcome> {
        self.0
            .answer()
            .map(Outcome::from)
            .ok_or_else(|| PyRuntimeError::new_err("the call has not ended"))
    }

    fn next(
        &self,
        py: Python<'_>,
        id: u32,
        task: u32,
        arguments: Option<&str>,
        context: Option<u32>,
    ) -> String {
        step(py, || self.0.next(id, task, arguments, context))
    }

    fn reply(&self, py: Python<'_>, id: u32, reply: String) -> String {
        step(py, || self.0.reply(id, reply))
    }

    fn progress(
        &self,
        py: Python<'_>,
        id: u32,
        done: f64,
        total: Option<f64>,
        message: Option<&str>,
    ) {
        step(py, || self.0.progress(id, done, total, message));
    }

    fn cancel(&self, py: Python<'_>, task: u32) -> String {
        step(py, || self.0.cancel(task))
    }

    fn poll(&self, py: Python<'_>) -> String {
        step(py, || self.0.poll())
    }

    fn close(&self, py: Python<'_>) {
        step(py, || self.0.close());
    }

    /// Runs a command to its end, and gives its exit status. Another thread takes the session's steps meanwhile.
    fn run_command(
        &self,
        set: PyRef<'_, Set>,
        name: String,
        args: Vec<std::ffi::OsString>,
        can_ask: bool,
    ) -> u8 {
        // With something to do on exit, a command hears Ctrl-C itself, and returns.
        let source = Source::new(set.0.tools().clone())
            .context(self.0.context(can_ask))
            .on_exit(async {});
        let status = set
            .py()
            .detach(|| Commands::new(name).args(args).run(source));
        (0..=u8::MAX)
            .find(|number| ExitCode::from(*number) == status)
            .unwrap_or(1)
    }
}
