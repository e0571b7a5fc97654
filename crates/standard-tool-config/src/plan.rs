//! What an entry asks for, in one form for every dialect. It holds secrets, and so has no `Debug`.

use std::{path::PathBuf, time::Duration};

use serde_json::Value;
use standard_tool::__private::Selection;

use crate::program::Program;

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) endpoint: Endpoint,
    pub(crate) connect_timeout: Option<Duration>,
    pub(crate) call_timeout: Option<Duration>,
    pub(crate) rules: Rules,
    /// The values that were taken from the environment.
    pub(crate) variables: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Endpoint {
    Command {
        program: Program,
        folder: Option<PathBuf>,
    },
    Url {
        url: String,
        headers: Vec<(String, String)>,
    },
    OpenApi {
        document: PathBuf,
        base_url: Option<String>,
        headers: Vec<(String, String)>,
    },
}

/// How a server's tools are reshaped.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// The client's own list of the only tools to keep. It has whole names, as `denied` does.
    pub(crate) allowed: Option<Vec<String>>,
    pub(crate) denied: Vec<String>,
    pub(crate) selection: Selection,
    pub(crate) pins: Vec<Pin>,
    /// Unless it is given, it is true.
    pub(crate) is_closed: Option<bool>,
    pub(crate) output_limit: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Pin {
    pub(crate) name: String,
    /// It may have stand-ins for long numbers.
    pub(crate) value: Value,
    pub(crate) is_from_environment: bool,
}
