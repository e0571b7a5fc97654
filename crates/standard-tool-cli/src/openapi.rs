//! `--from` with an OpenAPI document.

use serde_json::Value;
use standard_tool_commands::{Failure, Flags, Source};
use standard_tool_openapi::{ImportError, OpenApi};

use crate::{headers, mcp};

/// Another source would ignore these, and a pin that is ignored leaves its argument open.
pub(crate) fn refuse_flags(flags: &Flags) -> Result<(), Failure> {
    match ["base-url", "pin", "check-output"]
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
            headers::expand(url)
                .map_err(|problem| Failure::usage(format!("--base-url: {problem}")))?,
        );
    }
    for (name, value) in &headers::read(flags)? {
        api = api.header(name, String::from_utf8_lossy(value.as_bytes()));
    }
    for field in flags.get_all("pin") {
        let (name, value) =
            pin(field).map_err(|problem| Failure::usage(format!("--pin: {problem}")))?;
        api = api.pin(name, value);
    }
    api = mcp::timeout(flags)?.into_iter().fold(api, OpenApi::timeout);

    let import = api.import().map_err(refused)?;
    let source = Source::new(import.tools().clone());
    Ok(import.skipped().iter().fold(source, |source, operation| {
        source.skipped(operation.name(), operation.reason())
    }))
}

/// The value may be a secret, so no message repeats it.
fn pin(field: &str) -> Result<(&str, Value), String> {
    let (name, value) = field
        .split_once('=')
        .ok_or("write name=value or name:=JSON")?;
    let value = headers::expand(value)?;
    match name.strip_suffix(':') {
        Some(name) => Ok((
            name,
            serde_json::from_str(&value).map_err(|_| format!("the value of {name} is not JSON"))?,
        )),
        None => Ok((name, value.into())),
    }
}
