//! `--from`.

use serde_json::Value;
use standard_tool_commands::{__private::read_file, Failure, Flags, Source};
use standard_tool_openapi::OpenApi;

use crate::{headers, openapi};

pub(crate) fn load(path: &str, flags: &Flags) -> Result<Source, Failure> {
    let text = read_file(path)?;
    // A saved list is always JSON, so anything else can only be a document in YAML.
    if !text.trim_start().starts_with(['{', '[']) {
        let api = OpenApi::from_text(&text);
        // A fault in a file that calls itself JSON is best told in JSON's terms.
        if api.is_ok() || !path.to_ascii_lowercase().ends_with(".json") {
            return openapi::load(path, api, flags);
        }
    }
    let json: Value = serde_json::from_str(&text)
        .map_err(|error| Failure::usage(format!("{path} is not JSON: {error}")))?;
    if json.get("openapi").or(json.get("swagger")).is_some() {
        return openapi::load(path, OpenApi::from_value(json), flags);
    }
    openapi::refuse_flags(flags)?;
    if !headers::read(flags)?.is_empty() {
        return Err(Failure::usage(
            "--header is for a remote source, and a saved list is never called",
        ));
    }
    saved_list(path, json)
}

fn saved_list(path: &str, json: Value) -> Result<Source, Failure> {
    let list = standard_tool_mcp::list::from_json(json)
        .map_err(|error| Failure::usage(format!("{path}: {error}")))?;
    Ok(list
        .skipped()
        .iter()
        .fold(Source::new(list.tools().clone()), |source, tool| {
            source.skipped(tool.name(), tool.reason())
        }))
}
