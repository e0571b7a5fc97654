//! A provider, by its name and its settings.

use std::collections::HashSet;

use serde::Deserialize;
use standard_tool_providers::Provider;

use crate::failure::{Failure, read};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Options {
    strict: Option<bool>,
    strict_tools: Option<HashSet<String>>,
    repair: Option<bool>,
    media: Option<bool>,
    tool_limit: Option<usize>,
    skip_refused: Option<bool>,
    defer: Option<HashSet<String>>,
    local_search: Option<bool>,
}

pub(crate) fn provider(name: &str, options: &str) -> Result<Provider, Failure> {
    let mut provider: Provider = name.parse().map_err(Failure::usage)?;
    let options: Options = read("the options", options)?;
    if let Some(strict) = options.strict {
        provider = provider.strict(strict);
    }
    if let Some(names) = options.strict_tools {
        provider = provider.strict_if(move |tool| names.contains(tool.name()));
    }
    if let Some(repair) = options.repair {
        provider = provider.repair(repair);
    }
    if let Some(media) = options.media {
        provider = provider.media(media);
    }
    if let Some(limit) = options.tool_limit {
        provider = provider.tool_limit(limit);
    }
    if let Some(skip) = options.skip_refused {
        provider = provider.skip_refused(skip);
    }
    if let Some(names) = options.defer {
        provider = provider.defer(move |tool| names.contains(tool.name()));
    }
    Ok(options
        .local_search
        .into_iter()
        .fold(provider, Provider::local_search))
}
