//! `--from` with an OpenAPI document.

use standard_tool_mcp::__private::Snapshot;
use standard_tool_openapi::{ImportError, OpenApi};

use super::headers;
use crate::{Failure, Flags, Source, variables::expand};

/// Another source would ignore these.
pub(crate) fn refuse_flags(flags: &Flags) -> Result<(), Failure> {
    match ["base-url", "check-output", "reference-root"]
        .into_iter()
        .find(|flag| flags.is_set(flag))
    {
        Some(flag) => Err(Failure::usage(format!(
            "--{flag} is for an OpenAPI document"
        ))),
        None => Ok(()),
    }
}

pub(crate) fn load(
    path: &str,
    api: Result<OpenApi, ImportError>,
    flags: &Flags,
) -> Result<Source, Failure> {
    let refused = |error| Failure::usage(format!("{path}: {error}"));
    let mut api = api
        .map_err(refused)?
        .check_output(flags.is_set("check-output"));
    if let Some(url) = flags.get("base-url") {
        api = api.base_url(
            expand(url).map_err(|problem| Failure::usage(format!("--base-url: {problem}")))?,
        );
    }
    if let Some(folder) = flags.get("reference-root") {
        api = api.reference_root(folder);
    }
    api = headers::as_text(flags)?
        .iter()
        .fold(api, |api, (name, value)| api.header(name, value));
    api = flags
        .pinned
        .iter()
        .fold(api, |api, name| api.expect_pin(name));
    api = super::timeout(flags)?
        .into_iter()
        .fold(api, OpenApi::timeout);
    let import = api.import().map_err(refused)?;
    Ok(Source::of(Snapshot {
        skipped: import.skipped().to_vec(),
        tools: import.into_tools(),
        raw: Vec::new(),
    }))
}
