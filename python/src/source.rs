//! Tools from MCP servers and OpenAPI documents.

use std::{
    path::PathBuf,
    sync::{Mutex, OnceLock, PoisonError, mpsc},
    time::Duration,
};

use pyo3::{
    exceptions::{PyConnectionError, PyValueError},
    prelude::*,
};
use standard_tool::Skipped;
use standard_tool_config::{Config, ConfigErrorKind, Gateway};
use standard_tool_openapi::OpenApi;
use tokio::{runtime::Runtime, task::AbortHandle};

use crate::set::Set;

static RUNTIME: OnceLock<Runtime> = OnceLock::new();

/// A program that imports nothing starts no thread.
pub(crate) fn started_runtime() -> Option<&'static Runtime> {
    RUNTIME.get()
}

fn runtime() -> PyResult<&'static Runtime> {
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    let built = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;
    Ok(RUNTIME.get_or_init(|| built))
}

fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn warnings(skipped: &[Skipped]) -> Vec<String> {
    skipped
        .iter()
        .map(|tool| format!("skipped {tool}"))
        .collect()
}

/// MCP servers that are being started, or are running.
#[pyclass(frozen, module = "standard_tool._native")]
pub(crate) struct Connection {
    connecting: AbortHandle,
    connected: Mutex<mpsc::Receiver<Gateway>>,
    gateway: OnceLock<Gateway>,
}

impl Connection {
    fn start(config: Config, timeout: Option<f64>) -> PyResult<Self> {
        let timeout = timeout
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(invalid)?;
        let (config, (sender, connected)) = (
            timeout.into_iter().fold(config, Config::timeout),
            mpsc::channel(),
        );
        let connecting = runtime()?
            .spawn(async move { sender.send(config.connect().await) })
            .abort_handle();
        Ok(Self {
            connecting,
            connected: Mutex::new(connected),
            gateway: OnceLock::new(),
        })
    }
}

#[pymethods]
impl Connection {
    #[staticmethod]
    fn of_command(program: String, arguments: Vec<String>, timeout: Option<f64>) -> PyResult<Self> {
        Self::start(Config::from_command(program, arguments), timeout)
    }

    #[staticmethod]
    fn of_url(url: String, headers: Vec<(String, String)>, timeout: Option<f64>) -> PyResult<Self> {
        Self::start(Config::from_url(url, headers), timeout)
    }

    #[staticmethod]
    fn of_file(
        path: PathBuf,
        servers: Option<Vec<String>>,
        timeout: Option<f64>,
    ) -> PyResult<Self> {
        let config = Config::from_file(path).map_err(invalid)?;
        if let Some(unknown) = servers
            .iter()
            .flatten()
            .find(|name| config.servers().iter().all(|entry| entry.name() != *name))
        {
            return Err(invalid(format!("the file has no server `{unknown}`")));
        }
        Self::start(
            config.filter(|entry| {
                servers
                    .as_ref()
                    .is_none_or(|names| names.iter().any(|name| name == entry.name()))
            }),
            timeout,
        )
    }

    /// The tools, and a line on each server or tool that is missing, unless the time has passed first.
    fn wait(&self, py: Python<'_>, seconds: f64) -> PyResult<Option<(Set, Vec<String>)>> {
        let time = Duration::try_from_secs_f64(seconds).map_err(invalid)?;
        let gateway = match py.detach(|| {
            self.connected
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv_timeout(time)
        }) {
            Ok(gateway) => self.gateway.get_or_init(|| gateway),
            Err(mpsc::RecvTimeoutError::Timeout) => return Ok(None),
            Err(_) => return Err(PyConnectionError::new_err("the connection was closed")),
        };
        let (tools, failures) = (gateway.tools(), gateway.failures());
        let mut lines = Vec::from_iter(failures.iter().map(ToString::to_string));
        if tools.is_empty() && !failures.is_empty() {
            let is_mistake = failures
                .iter()
                .all(|failure| failure.kind() == ConfigErrorKind::Invalid);
            return Err(if is_mistake {
                invalid(lines.join("\n"))
            } else {
                PyConnectionError::new_err(lines.join("\n"))
            });
        }
        lines.extend(warnings(&gateway.skipped()));
        Ok(Some((Set(tools.into()), lines)))
    }

    /// Ends the servers, and waits for that.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.connecting.abort();
        let runtime = runtime()?;
        py.detach(|| {
            let late = self
                .connected
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv()
                .ok();
            if let Some(gateway) = late.as_ref().or(self.gateway.get()) {
                runtime.block_on(gateway.shutdown());
            }
        });
        Ok(())
    }
}

/// Without a `path`, `text` is the document itself.
#[pyfunction]
pub(crate) fn import_openapi(
    py: Python<'_>,
    path: Option<PathBuf>,
    text: &str,
    base_url: Option<String>,
    headers: Vec<(String, String)>,
    timeout: Option<f64>,
) -> PyResult<(Set, Vec<String>)> {
    let (timeout, runtime) = (
        timeout
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(invalid)?,
        runtime()?,
    );
    let import = py.detach(|| {
        let _entered = runtime.enter();
        let mut api = path.map_or_else(|| OpenApi::from_text(text), OpenApi::from_file)?;
        api = base_url.into_iter().fold(api, OpenApi::base_url);
        api = headers
            .iter()
            .fold(api, |api, (name, value)| api.header(name, value));
        timeout.into_iter().fold(api, OpenApi::timeout).import()
    });
    let import = import.map_err(invalid)?;
    let lines = warnings(import.skipped());
    Ok((Set(import.into_tools().into()), lines))
}
