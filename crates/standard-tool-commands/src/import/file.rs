//! `--from`.

use std::path::Path;

use serde_json::Value;
use standard_tool_mcp::__private::{RawList, Snapshot};
use standard_tool_openapi::{ImportError, OpenApi};

use super::{fetch, headers, openapi, stdin};
use crate::{Failure, Flags, Source, files::read_file};

enum Content {
    Document(Box<Result<OpenApi, ImportError>>),
    SavedList(Value),
}

pub(crate) async fn load(from: &str, flags: &Flags) -> Result<Source, Failure> {
    let (name, text, url) = if from == "-" {
        (stdin::NAME.to_owned(), stdin::read()?, None)
    } else if fetch::is_url(from) {
        let fetched = fetch::fetch(from, flags).await?;
        (fetched.name, fetched.text, Some(fetched.url))
    } else {
        (from.to_owned(), read_file(from)?, None)
    };
    match recognise(&name, &text)? {
        Content::Document(api) => {
            let api = api.map(|api| match url {
                Some(url) => api.document_url(url),
                None if from == "-" => api,
                None => api.read_from(Path::new(from), text.len()),
            });
            openapi::load(&name, api, flags)
        }
        Content::SavedList(json) => {
            openapi::refuse_flags(flags)?;
            if url.is_none() && !headers::read(flags)?.is_empty() {
                return Err(Failure::usage(
                    "--header is for a remote source, and a saved list is never called",
                ));
            }
            let list = standard_tool_mcp::list::from_json(json)
                .map_err(|error| Failure::usage(format!("{name}: {error}")))?;
            Ok(Source::of(Snapshot {
                tools: list.tools().clone(),
                skipped: list.skipped().to_vec(),
                raw: vec![RawList::new(text)],
            }))
        }
    }
}

fn recognise(name: &str, text: &str) -> Result<Content, Failure> {
    // A saved list is always JSON, so anything else can only be a document in YAML.
    if !text.trim_start().starts_with(['{', '[']) {
        let api = OpenApi::from_text(text);
        // A fault in a file that calls itself JSON is best told in JSON's terms.
        if api.is_ok() || !name.to_ascii_lowercase().ends_with(".json") {
            return Ok(Content::Document(Box::new(api)));
        }
    }
    let json: Value = serde_json::from_str(text)
        .map_err(|error| Failure::usage(format!("{name} is not JSON: {error}")))?;
    if json.get("openapi").or(json.get("swagger")).is_some() {
        return Ok(Content::Document(Box::new(OpenApi::from_value(json))));
    }
    Ok(Content::SavedList(json))
}
